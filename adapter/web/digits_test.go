package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDigitsAreOneNumberOnlyWithNoGap(t *testing.T) {
	const canvas = `<canvas id=view></canvas><script>const pen = view.getContext("2d"); pen.font = "20px monospace";
		const draw = (text, x, step) => [...text].forEach((glyph, i) => pen.fillText(glyph, x + i * step, 40));`
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"tiles on a canvas":    {canvas + `draw("24", 10, 40)</script>`, []string{"2", "4"}},
		"glyphs on a canvas":   {canvas + `draw("1,024", 10, 13); draw("7", 100, 0)</script>`, []string{"1,024", "7"}},
		"drawn from the right": {canvas + `pen.scale(2, 2); pen.textAlign = "center"; draw("42", 90, -12)</script>`, []string{"24"}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, play(t, c.body).step(0).Text) })
	}
	for style, c := range map[string]struct {
		pieces []string
		whole  string
	}{
		"padding: 12px":                      {[]string{"2", "4"}, "2 4"},
		"display: inline-block; width: 40px": {[]string{"2", "4"}, "2 4"},
		"display: block":                     {[]string{"2", "4"}, "2 4"},
		"color: red":                         {[]string{"24"}, "24"},
		"display: inline-block":              {[]string{"24"}, "24"},
	} {
		t.Run(style, func(t *testing.T) {
			obs := play(t, `<style>span { `+style+` }</style><div data-testid=row><span>2</span><span>4</span></div>`).step(0)
			assert.Equal(t, c.pieces, obs.Text)
			assert.Equal(t, c.whole, obs.Page.Elements[0].Text)
		})
	}
}
