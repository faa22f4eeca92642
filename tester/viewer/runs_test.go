package viewer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
	"github.com/playwitness/playwitness/tester/viewer"
)

// builds of the fake game: the first, one that looks different, and one that throws at a step to the left.
func firstBuild() *adaptertest.Fake { return &adaptertest.Fake{} }
func redBuild() *adaptertest.Fake   { return &adaptertest.Fake{Color: color.RGBA{R: 255, A: 255}} }
func brokenBuild() *adaptertest.Fake {
	return &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		for _, in := range s.Inputs {
			if in.Kind == adapter.InputAction && in.Name == "left" {
				obs.Incidents = append(obs.Incidents, adapter.Incident{Kind: adapter.IncidentError, Text: "no way back " + hostile})
			}
		}
		return nil
	}}
}

var checklist = []check.Check{
	{Name: "it starts", Steps: []check.Step{check.Expect{Locator: check.Locator{Text: "Coins: 0"}}}},
	{Name: "it looks right", Steps: []check.Step{check.Picture{Name: "start"}}},
}

// withJobs has the studio's project do every task, for real, on the studio's build.
func withJobs(s *studio) {
	s.build.Store(firstBuild())
	s.projects[0].Dir, s.projects[0].Do, s.projects[0].Goals = s.dir, s.doTask, true
}

func (s *studio) doTask(ctx context.Context, task viewer.Task) (viewer.TaskResult, error) {
	game, routes := s.build.Load(), route.Options{Project: s.dir, RepairTries: 5}
	switch task.Kind {
	case viewer.TaskSweep:
		r, err := sweep.Run(ctx, game, sweep.Options{
			Project: s.dir, Seeds: 1, Steps: 30, Bots: []string{"mash"}, Conditions: []string{"none"}, NoRoutes: true, Clips: true, Progress: task.Progress,
		})
		return viewer.TaskResult{Folder: r.Dir}, err
	case viewer.TaskCheck:
		r, err := check.Run(ctx, game, checklist, check.Options{Project: s.dir, Only: task.Names, Accept: task.Accept, Clips: true})
		return viewer.TaskResult{Folder: r.Folder}, err
	case viewer.TaskRoutes:
		r, err := route.Run(ctx, game, route.RunOptions{Options: routes, Names: task.Names, Accept: task.Accept})
		if err != nil {
			return viewer.TaskResult{}, err
		}
		return viewer.TaskResult{Folder: r.Folder}, nil
	case viewer.TaskVerify:
		tape, err := os.ReadFile(filepath.Join(s.dir, task.Tape))
		v, verifyErr := sweep.Verify(ctx, game, bytes.NewReader(tape), sweep.VerifyOptions{})
		return viewer.TaskResult{Text: "It is " + string(v.Status)}, errors.Join(err, verifyErr)
	}
	return viewer.TaskResult{Text: fmt.Sprintf("kept|%d:%d|%s|%s", task.Session, task.Picture, task.Route, task.Until)}, nil
}

// task presses a button, and returns the page that it leads to in the end.
func (s *studio) task(pairs ...string) (page response) {
	s.t.Helper()
	page = s.post("task", pairs...)
	require.Eventually(s.t, func() bool {
		if strings.Contains(page.body, "data-follow") {
			page = s.get(page.url.String())
		}
		return !strings.Contains(page.body, "data-follow")
	}, soon, poll)
	return page
}

// ranEveryJob leaves a sweep with a crash, a route run with a changed route, and
// two checks, of which the second finds a changed picture.
func (s *studio) ranEveryJob() *studio {
	tape := &adapter.Tape{Tick: time.Second / 60, Steps: []adapter.Step{{Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: "right", Down: true}}, Ticks: 300}}}
	_, err := route.Keep(s.t.Context(), firstBuild(), "coin", tape, route.KeepOptions{Options: route.Options{Project: s.dir}, Until: "Coins: 1"})
	require.NoError(s.t, err)
	run := func(build *adaptertest.Fake, task viewer.Task) {
		s.build.Store(build)
		_, err := s.doTask(s.t.Context(), task)
		require.NoError(s.t, err)
	}
	run(firstBuild(), viewer.Task{Kind: viewer.TaskCheck, Accept: true})
	run(brokenBuild(), viewer.Task{Kind: viewer.TaskSweep})
	run(redBuild(), viewer.Task{Kind: viewer.TaskRoutes})
	run(redBuild(), viewer.Task{Kind: viewer.TaskCheck})
	return s
}

const (
	sweepPage = "run?job=sweep&run=1&token=" + token
	routePage = "run?job=route&run=1&token=" + token
	checkPage = "run?job=check&run=2&token=" + token
)

func (r response) items() []string { return r.all(`name="item" value="([^"]+)"`) }

func TestEveryJobIsInTheHistory(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs).played().ranEveryJob()
	for name, data := range map[string]string{"sweeps/0002/report.json": `{"version": 99}`, "checks/0003/report.json": "{}", "routes/0002/tape.json": ""} {
		file := filepath.Join(s.dir, ".hearth", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(data), 0o600))
	}
	runs, err := viewer.Runs(t.Context(), s.dir)
	require.NoError(t, err)
	got := map[string]string{}
	for _, r := range runs {
		got[r.Folder] = string(r.Outcome) + ": " + r.Summary
	}
	assert.Equal(t, map[string]string{
		".hearth/checks/0001": "passed: 2 of 2 checks passed", ".hearth/checks/0002": "failed: the game failed: 1 of 2 checks passed",
		".hearth/checks/0003": "inconclusive: unreadable",
		".hearth/routes/0001": "noteworthy: 1 changed", ".hearth/routes/0002": "inconclusive: no report",
		".hearth/sweeps/0001": "failed: 1 finding", ".hearth/sweeps/0002": "inconclusive: unreadable",
	}, got)

	page := s.get("history")
	assert.Contains(t, page.text, "1 session, 2 sweeps, 2 route runs and 3 checks in 1 project")
	rows := page.all(`<b>Squares, ([^<]*)</b>`)
	require.Len(t, rows, 8)
	assert.Equal(t, "session 1", rows[7], "the oldest")
	assert.Equal(t, []string{"sweep 2", "sweep 1"}, s.get("history?only=sweep").all(`<b>Squares, ([^<]*)</b>`))
	assert.Contains(t, s.get("run?job=sweep&run=2").text, "upgrade it")
	assert.Contains(t, s.get("run?job=route&run=2").text, "still running, or it was interrupted")
	for _, address := range []string{
		"run?job=sweep&run=9", "run?job=tester&run=1", "run?job=sweep&run=x", "file?job=sweep&run=1&name=report.html",
		"file?job=sweep&run=1&name=../../checks/0002/clip-2.gif", "file?job=sweep&run=1&name=01-crash.gif&frame=999", "steps?job=sweep&run=1&item=x",
	} {
		assert.Equal(t, http.StatusNotFound, s.get(address).status, address)
	}
}

func TestANewerReportAsksForAnUpgrade(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs)
	for _, job := range []string{"sweep", "check", "route"} {
		dir := filepath.Join(s.dir, ".hearth", job+"s", "0001")
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "report.json"), []byte(`{"version": 2, "verdict": "pass", "routes": {}}`), 0o600))
		assert.Contains(t, s.get("run?run=1&job="+job).text, "format version 2 and this Playwitness reads up to 1: upgrade it", job)
	}
}

func TestEachSavedPageNamesTheGame(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs).ranEveryJob()
	game := filepath.Base(s.dir) + " (fake)"
	for folder, name := range map[string]string{"checks/0002": game, "routes/0001": game, "sweeps/0001": "fake"} {
		page, err := os.ReadFile(filepath.Join(s.dir, ".hearth", folder, "report.html"))
		require.NoError(t, err)
		assert.Regexp(t, `<title>[^<]*`+regexp.QuoteMeta(name), string(page), folder)
	}
	assert.Contains(t, s.get(routePage).text, "Routes on "+game)
}

func TestAFindingIsSteppedThroughVerifiedAndHandedOff(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs)
	s.build.Store(brokenBuild())
	page := s.task("kind", "sweep")
	require.Contains(t, page.text, "Sweep of fake: 1 finding")
	assert.Equal(t, "image/gif", s.get(page.all(`src="([^"]+\.gif[^"]*)"`)[0]).header.Get("Content-Type"))
	key := page.items()[0]

	steps := s.get(page.all(`href="(./steps[^"]+)"`)[0])
	assert.Regexp(t, `(?i)<kbd>[^<]*left`, steps.body)
	frames := steps.all(`data-picture="([^"]+)"`)
	last, err := png.Decode(strings.NewReader(s.get(frames[len(frames)-1]).body))
	require.NoError(t, err)
	assert.True(t, last.(*image.RGBA).Opaque(), "a frame is shown over those before it")

	verify := []string{"job", "sweep", "run", "1", "verify", key}
	assert.Contains(t, s.task(verify...).text, "It is still-there")
	s.build.Store(firstBuild())
	page = s.task(verify...)
	assert.Contains(t, page.text, "It is gone")
	assert.NotContains(t, page.text, "It is still-there")
	assert.Equal(t, http.StatusBadRequest, s.post("task", "job", "sweep", "run", "1", "verify", ".hearth/sweeps/0001/01-crash.json").status)
	assert.Equal(t, http.StatusBadRequest, s.post("task", "job", "sweep", "run", "1", "accept", key).status)

	message := s.post("handoff", "job", "sweep", "run", "1", "item", key).all(`(?s)<pre id="message"[^>]*>(.*?)</pre>`)[0]
	for _, want := range []string{"no way back", "Tape: .hearth/sweeps/0001/01-crash.json", s.dir, "playwitness verify"} {
		assert.Contains(t, message, want)
	}
	assert.NotContains(t, message, "Coverage")
	assert.Equal(t, http.StatusBadRequest, s.post("handoff", "job", "sweep", "run", "1", "item", key, "item", "other").status)
}

func TestAcceptMakesTheNextRunPass(t *testing.T) {
	t.Parallel()
	handed := make(chan viewer.Work, 1)
	s := newStudio(t, withJobs, func(s *studio) {
		s.projects[0].Handoff = func(_ context.Context, work viewer.Work) (string, error) { handed <- work; return "", nil }
	}).ranEveryJob()
	for _, c := range []struct{ page, job, run, says, then string }{
		{routePage, "route", "1", "changed  coin", "1 same"},
		{checkPage, "check", "2", "Clip: .hearth/checks/0002/", "2 of 2 checks passed"},
	} {
		keys := s.get(c.page).all(`name="accept" value="([^"]+)"`)
		require.Len(t, keys, 1, c.job)
		s.post("handoff", "job", c.job, "run", c.run, "item", keys[0])
		work := <-handed
		assert.Contains(t, work.Message, c.says)
		assert.Equal(t, ".hearth/"+c.job+"s/000"+c.run, work.Folder)

		assert.NotContains(t, s.task("job", c.job, "run", c.run, "accept", keys[0]).body, `name="accept"`)
		assert.Equal(t, []string{c.then}, s.task("kind", c.job).all(`<span class="badge passed">([^<]*)`))
	}
}

func TestATaskShowsProgressHasTheGameToItselfAndStops(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs, func(s *studio) {
		s.projects[0].Do = func(ctx context.Context, task viewer.Task) (viewer.TaskResult, error) {
			if task.Kind != viewer.TaskSweep {
				panic("no checks today")
			}
			task.Progress("half way " + hostile)
			<-ctx.Done()
			return viewer.TaskResult{}, ctx.Err()
		}
	})
	address := s.post("task", "kind", "sweep").url
	require.Eventually(t, func() bool { return strings.Contains(s.get(address.String()).body, "half way &lt;/textarea") }, soon, poll)
	assert.Contains(t, s.get("history").text, "Running: Sweep")
	for _, refused := range []response{s.post("task", "kind", "check"), s.post("play")} {
		assert.Equal(t, http.StatusConflict, refused.status)
		assert.Contains(t, refused.text, `"Sweep" is still running`)
	}
	s.post("stop", "id", address.Query().Get("id"))
	require.Eventually(t, func() bool { return strings.Contains(s.get(address.String()).text, "It was stopped") }, soon, poll)

	assert.Contains(t, s.task("kind", "check").text, "no checks today")
	assert.Equal(t, http.StatusBadRequest, s.post("task", "kind", "verify").status)
	s.post("task", "kind", "sweep")
	assert.NoError(t, s.viewer.Shutdown(t.Context()), "it stops the sweep")
}

func TestAGoalReachesTheHostAndASessionIsKept(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs).ranEveryJob()
	assert.Equal(t, []string{"coin"}, s.get("").all(`<option value="([^"]+)"`))
	s.post("play", "goal", "Get rich", "until", "Coins: 2", "from", "coin")
	r := s.finished()
	assert.Equal(t, []string{"Get rich", "Coins: 2", "coin"}, []string{r.Goal.Text, r.Goal.Until, r.From.Route})
	assert.Contains(t, s.shows("Not playing").body, `value="Get rich"`)

	assert.Contains(t, s.get("report?session=1").text, "Keep as a route")
	assert.Contains(t, s.task("session", "1", "route", "gem", "until", " Level 2", "picture", "2").text, "kept|1:2|gem|Level 2")
	for _, picture := range []string{"0", "99", "last"} {
		assert.Contains(t, s.task("session", "1", "route", "gem", "picture", picture).text, "Session 1 has no picture")
	}

	older := newStudio(t).played()
	assert.NotContains(t, older.get("").body, `name="goal"`, "a host that would drop it")
	assert.NotContains(t, older.get("report?session=1").text, "Keep as a route")
}

// prune leaves every session and run with its marker, and with no picture.
func (s *studio) prune() {
	require.NoError(s.t, filepath.WalkDir(s.dir+"/.hearth", func(file string, _ fs.DirEntry, err error) error {
		switch name := filepath.Base(file); {
		case name == "report.json" || name == store.NoteFile:
			return os.WriteFile(filepath.Join(filepath.Dir(file), store.PrunedFile), nil, 0o600)
		case strings.HasSuffix(name, ".png") || strings.HasSuffix(name, ".gif"):
			return os.Remove(file)
		}
		return err
	}))
}

func TestAPrunedRunSaysSoAndShowsNoPicture(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs).played().ranEveryJob()
	s.prune()
	for _, address := range []string{"report?session=1", sweepPage, routePage, checkPage} {
		page := s.get(address)
		assert.Contains(t, page.text, "were pruned", address)
		assert.NotRegexp(t, `src="./file|cannot be read|href="./steps`, page.body, address)
	}
	assert.Len(t, s.get(sweepPage).all(`name="(verify)"`), 1, "its tape is still there")
	for _, page := range []string{"history", "jobs"} {
		for _, still := range s.get(page).all(`src="(./file[^"]+)"`) {
			assert.Equal(t, http.StatusOK, s.get(still).status, still)
		}
	}

	r, err := report.Load(t.Context(), s.store(), 1)
	require.NoError(t, err)
	assert.True(t, r.Pruned)
	var file strings.Builder
	require.NoError(t, r.WriteHTML(&file, nil))
	message, err := r.Handoff("s1-p0")
	require.NoError(t, err)
	for _, text := range []string{r.Text(), r.Markdown(), file.String(), message} {
		assert.Contains(t, text, "were pruned")
		assert.NotRegexp(t, `frames/|cannot be read`, text)
	}
}
