package report_test

import (
	"bytes"
	"encoding/base64"
	"html"
	"image"
	"image/png"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

const markup = `</p><script>alert(1)</script><img src="x">`

// illustrated has four pictures: the first two alike, and the last damaged.
func illustrated(t *testing.T) (*report.Report, fstest.MapFS) {
	t.Helper()
	files := fstest.MapFS{store.FrameFile(4): {Data: []byte("<svg/>")}}
	for name, width := range map[string]int{store.FrameFile(1): 10, store.FrameFile(2): 10, store.FrameFile(3): 20, "before.png": 20, "after.png": 30} {
		var b bytes.Buffer
		require.NoError(t, png.Encode(&b, image.NewGray(image.Rect(0, 0, width, 5))))
		files[name] = &fstest.MapFile{Data: b.Bytes()}
	}
	n := &store.Note{
		Stopped: store.EndedDone, Steps: 4, Frames: 4, PlacedFrom: 3, Regression: markup,
		OnTheChange:  store.OnTheChange{Verdict: honesty.Better, Why: "it is \u202ebrighter"},
		Observations: []honesty.Observation{{Frame: 1, Frames: []int{1, 3}, Text: markup}},
		Proposals:    []honesty.Proposal{{Kind: honesty.Bug, Text: markup, Evidence: []int{3, 4}}},
	}
	n.Turns = []store.Turn{{Picture: 1, Played: markup}, {Picture: 99}}
	n.Measured = []store.Fact{{Frame: 99, Text: markup}}
	n.Comparison = store.Replay{Available: true, Session: 1, Pictures: 2, Differing: []int{1, 2}, Pairs: []store.Pair{
		{Picture: 1, Before: "before.png", After: "after.png"},
		{Picture: 2, Before: "../0001/frames/0001.png", After: "after.png"},
	}}
	return report.New(store.Entry{ID: 2, State: store.Finished}, n), files
}

func htmlFile(t *testing.T, r *report.Report, files fs.FS) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, r.WriteHTML(&b, files))
	return b.String()
}

func TestHTMLSaysAllThatTheTextSays(t *testing.T) {
	r, files := illustrated(t)
	file := htmlFile(t, r, files)
	letters := func(s string) string { return regexp.MustCompile(`\W|s2-p0`).ReplaceAllString(s, "") }
	words := letters(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(file, "")))
	for line := range strings.Lines(strings.ReplaceAll(r.Text(), "(after.png)", "")) {
		assert.True(t, strings.Contains(words, letters(line)), line)
	}
	for _, forbidden := range []string{"<script", "<img", "\u202e", "<input", "://"} {
		assert.NotContains(t, file, forbidden)
	}
}

func TestHTMLInlinesEachPictureOnce(t *testing.T) {
	r, files := illustrated(t)
	file := htmlFile(t, r, files)
	assert.Equal(t, 3, strings.Count(file, "data:image/png;base64,"))
	for _, name := range []string{store.FrameFile(1), store.FrameFile(3), "after.png"} {
		assert.Contains(t, file, base64.StdEncoding.EncodeToString(files[name].Data), name)
	}
	for _, reference := range regexp.MustCompile(`(?:href="#|popovertarget=")([^"]+)"`).FindAllStringSubmatch(file, -1) {
		assert.Equal(t, 1, strings.Count(file, ` id="`+reference[1]+`"`), reference[0])
	}
	assert.Contains(t, file, "Picture 4 (placed) cannot be read")
	assert.Contains(t, file, "Before, at picture 2 cannot be read", "a name that leads out of the session")
	assert.Contains(t, htmlFile(t, r, nil), "Picture 1 cannot be read")
}

func TestHTMLFragmentLinksPicturesAndTicksOnlyWithControls(t *testing.T) {
	r, files := illustrated(t)
	link := func(name string) string { return "/files/" + name }
	fragment, err := r.HTMLFragment(files, report.FragmentOptions{URL: link, Controls: "<button>Go</button>"})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)<input type="checkbox" name="item" value="s2-p0".*src="/files/frames/0003.png".*<button>Go</button>`, fragment)
	assert.NotContains(t, fragment, "base64")

	fragment, err = r.HTMLFragment(files, report.FragmentOptions{URL: link})
	require.NoError(t, err)
	assert.NotContains(t, fragment, "<input")
}
