package check_test

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/check"
)

const startFile = "playwitness/pictures/start.png"

var (
	start = check.Picture{Name: "start"}
	// red is a build whose square, 8 pixels wide at 40, 60, has another colour.
	red = &adaptertest.Fake{Color: color.RGBA{R: 255, A: 255}}
)

// accepted returns a project that has the picture of the fake's start.
func accepted(t *testing.T) string {
	t.Helper()
	project := t.TempDir()
	report := runFake(t, check.Options{Project: project, Accept: true}, start)
	require.Equal(t, check.Pass, report.Verdict, report.Text())
	require.Equal(t, []string{startFile}, report.Accepted)
	require.Contains(t, report.Text(), "so it was not compared")
	return project
}

func TestAPictureIsHeldToTheAcceptedOne(t *testing.T) {
	project := accepted(t)
	var same adapter.GameAdapter = &adaptertest.Fake{}
	drawnBy := func(renderer string) adapter.GameAdapter {
		return altered{red, func(c *adapter.Capabilities) { c.Renderer = renderer }}
	}
	mask := func(x0, y0, x1, y1 int) check.Step {
		return check.Picture{Name: "start", Masks: []image.Rectangle{image.Rect(x0, y0, x1, y1)}}
	}
	for name, tc := range map[string]struct {
		game  adapter.GameAdapter
		steps steps
		cause check.Cause
		says  string
	}{
		"the same":             {same, steps{start}, "", ""},
		"another colour":       {red, steps{start}, check.CauseGame, "0.444% of the pixels differ from " + startFile + ", within x 40 to 48 and y 60 to 68"},
		"masked":               {red, steps{mask(40, 60, 48, 68)}, "", ""},
		"nearly masked":        {red, steps{mask(40, 60, 47, 68)}, check.CauseGame, "within x 47 to 48"},
		"tolerated":            {red, steps{check.Picture{Name: "start", Tolerance: 0.0045}}, "", ""},
		"nearly tolerated":     {red, steps{check.Picture{Name: "start", Tolerance: 0.0044}}, check.CauseGame, "the tolerance is 0.44%"},
		"all masked":           {red, steps{mask(0, 0, 999, 999)}, check.CauseTest, "cannot fail"},
		"never accepted":       {same, steps{check.Picture{Name: "boss"}}, check.CauseTest, "there is no playwitness/pictures/boss.png"},
		"another renderer":     {drawnBy("other"), steps{start}, check.CauseTest, `another renderer ("fake", and now "other")`},
		"another size":         {same, steps{check.Resize{Width: 200, Height: 90}, start}, check.CauseTest, "160x90, and the window is now 200x90"},
		"a game in real time":  {altered{red, func(c *adapter.Capabilities) { c.RealTime = true }}, steps{start}, check.CauseTest, "keeps real time"},
		"a game with no image": {altered{red, func(c *adapter.Capabilities) { c.Pictures = false }}, steps{start}, check.CauseTest, "no pictures"},
	} {
		report := runOn(t, tc.game, check.Options{Project: project}, tc.steps...)
		assert.Equal(t, tc.cause, report.Cause, "%s\n%s", name, report.Text())
		assert.Contains(t, report.Text(), tc.says, name)
	}
	assert.NoFileExists(t, filepath.Join(project, "playwitness/pictures/boss.png"))
	assert.Contains(t, runFake(t, check.Options{Project: project, Seed: 5}, start).Text(), "the seed 0, and this run has 5")
	assert.Equal(t, check.CauseTest, runFake(t, check.Options{}, start).Cause)
}

func TestADifferenceShowsThePairMarked(t *testing.T) {
	project := accepted(t)
	report := runOn(t, red, check.Options{Project: project}, start, coins)
	require.Len(t, report.Findings, 1)
	require.Len(t, report.Checks[0].Steps, 2, "the check goes on")
	f := report.Findings[0]
	for marked, unmarked := range map[string]string{f.Expected: startFile, f.Picture: report.Checks[0].Steps[0].Picture} {
		box, err := picture.Compare([]byte(read(t, project, marked)), []byte(read(t, project, unmarked)))
		require.NoError(t, err)
		assert.True(t, image.Rect(40, 60, 48, 68).In(box.Region), box.Region)
		assert.Less(t, box.Share, 0.1)
		for _, text := range []string{report.Text(), report.Markdown(), junit(t, report)} {
			assert.Contains(t, text, "pictures/"+filepath.Base(marked))
		}
	}
	assert.Contains(t, read(t, project, report.Folder, "report.html"), "The accepted picture")
}

func TestWhatIsAccepted(t *testing.T) {
	project := accepted(t)
	white, accept := read(t, project, startFile), check.Options{Project: project, Accept: true}
	assert.Empty(t, runOn(t, red, accept, check.Picture{Name: "start", Tolerance: 0.01}).Accepted, "one that passes stays")
	assert.Contains(t, runOn(t, having([]adapter.Incident{typeError}), accept, left, start).Text(), "was not accepted")
	assert.Contains(t, runChecks(t, red, accept, check.Check{Steps: steps{see("Done")}}, check.Check{Steps: steps{start}}).Text(), "was not accepted")
	assert.Equal(t, white, read(t, project, startFile))

	assert.Equal(t, check.CauseGame, runOn(t, red, accept, start, left, start).Cause, "a name is accepted once")
	assert.Equal(t, check.Pass, runOn(t, red, check.Options{Project: project}, start).Verdict)
	assert.Contains(t, runFake(t, accept, coins).Text(), "nothing to accept")
}

func TestAPicturesFilesAsTheyComeFromAClone(t *testing.T) {
	const note = "playwitness/pictures/start.json"
	for _, tc := range []struct{ file, content, says string }{
		{note, "\ufeff{\r\n\"version\": 1, \"renderer\": \"fake\"}\r\n", "PASS"},
		{note, "<<<<<<< HEAD", "start.json is damaged"},
		{note, `{"version": 2}`, "format version 2"},
		{startFile, "version https://git-lfs.github.com/spec/v1", "Git LFS pointer"},
	} {
		project := accepted(t)
		require.NoError(t, os.WriteFile(filepath.Join(project, tc.file), []byte(tc.content), 0o666))
		report := runFake(t, check.Options{Project: project}, start)
		assert.Contains(t, report.Text(), tc.says)
		assert.NotEqual(t, check.CauseGame, report.Cause)
	}

	_, err := check.Run(t.Context(), red, []check.Check{{Steps: steps{check.Picture{Name: "${n}"}}}}, check.Options{Vars: map[string]string{"n": "../x"}})
	assert.ErrorContains(t, err, "with no folder")
}
