package check_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/check"
)

func TestFreshPagesAndPicturesInChromium(t *testing.T) {
	t.Parallel()
	s, project := newSite(t), t.TempDir()
	walker := func(colour string) string {
		return `<p id=out></p><div id=hero style="width:20px;height:20px;background:` + colour + `"></div><script>
			out.textContent = "Visit " + (localStorage.visits = Number(localStorage.visits ?? 0) + 1);
			let x = 0, down = false; onkeydown = () => down = true; onkeyup = () => down = false;
			(function frame() { if (down) hero.style.marginLeft = ++x + "px"; if (x > 30) out.textContent = "Boss"; requestAnimationFrame(frame) })()</script>`
	}
	toBoss := check.Check{Fresh: true, Steps: steps{see("Visit 1"), check.Hold{Inputs: []string{"ArrowRight"}, For: 2 * time.Second, Until: new(see("Boss"))}, check.Picture{Name: "boss"}}}

	s.html.Store(walker("red"))
	report := runChecks(t, s, check.Options{Project: project, Accept: true}, toBoss, toBoss)
	require.Equal(t, check.Pass, report.Verdict, report.Text())
	assert.Len(t, report.Accepted, 1)

	s.html.Store(walker("blue"))
	report = runChecks(t, s, check.Options{Project: project}, toBoss)
	assert.Equal(t, check.CauseGame, report.Cause)
	assert.Contains(t, report.Text(), "0.174% of the pixels differ")
}
