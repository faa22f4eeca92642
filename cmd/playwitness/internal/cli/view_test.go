//go:build unix

package cli

import (
	"bufio"
	"context"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/projects"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

// viewing is a `playwitness view` that is running.
type viewing struct {
	t           *testing.T
	base, token string
	interrupts  *interrupts
	exit        chan int
}

func environment(home string) func(name string) string {
	return func(name string) string {
		return map[string]string{"PLAYWITNESS_HOME": home, "CHROMIUM_PATH": os.Getenv("CHROMIUM_PATH")}[name]
	}
}

func startView(t *testing.T, home string, args ...string) *viewing {
	t.Helper()
	v := &viewing{t: t, interrupts: &interrupts{}, exit: make(chan int, 1)}
	out, stdout := io.Pipe()
	a := &app{stdout: stdout, stderr: t.Output(), interrupts: v.interrupts}
	a.where.Progress, a.where.Getenv = a.progress, environment(home)
	go func() {
		v.exit <- a.run(t.Context(), append([]string{"view", "--backend", "scout"}, args...))
		close(v.exit)
		_ = stdout.Close()
	}()
	t.Cleanup(func() {
		<-v.exit // it ends with the test's context
	})
	first, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/\?token=\w+\n$`, first)
	v.base, v.token, _ = strings.Cut(strings.TrimSpace(first), "?token=")
	return v
}

func (v *viewing) read(res *http.Response, err error) string {
	v.t.Helper()
	require.NoError(v.t, err)
	body, err := io.ReadAll(res.Body)
	require.NoError(v.t, err)
	require.NoError(v.t, res.Body.Close())
	return html.UnescapeString(string(body))
}

func (v *viewing) get(page string) string { return v.read(http.Get(v.base + page)) }

func (v *viewing) post(page string, form url.Values) string {
	form.Set("token", v.token)
	return v.read(http.PostForm(v.base+page, form))
}

func (v *viewing) shows(page, text string) {
	v.t.Helper()
	for giveUp := time.Now().Add(2 * time.Minute); !strings.Contains(v.get(page), text); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(giveUp) {
			require.Contains(v.t, v.get(page), text)
		}
	}
}

// plannedProject has the config, and a session whose bug a shell would run.
func plannedProject(t *testing.T, config string) (dir string, r *report.Report) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "playwitness.yaml"), []byte(config), 0o600))
	model := &backendtest.Model{Script: backendtest.Script{backend.AskTurn: {"DONE"}, backend.AskPlan: {`BUG 1: It says "$(touch ran)"; touch ran.`}}}
	r, err := tester.New(&adaptertest.Fake{}, model, filestore.New(dir), tester.Options{}).Run(t.Context())
	require.NoError(t, err)
	return dir, r
}

func TestViewListensOnlyOnLoopback(t *testing.T) {
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0", "studio.example:0", "127.0.0.1", ""} {
		var stderr strings.Builder
		a := &app{stdout: io.Discard, stderr: &stderr, interrupts: &interrupts{}}
		ended, end := context.WithCancel(t.Context())
		end()
		assert.Equal(t, int(exitWrongCall), a.run(ended, []string{"view", "--backend", "scout", "--project", t.TempDir(), "--addr", addr}), addr)
		assert.Contains(t, stderr.String(), "is not a loopback address", addr)
	}
	startView(t, t.TempDir(), "--project", t.TempDir(), "--addr", "localhost:0")
}

func TestViewHandsOffAsOneArgumentAndOnlyForItsOwnProject(t *testing.T) {
	const config = `handoff: [sh, -c, 'printf %s "$1" > handed', sh]`
	dir, r := plannedProject(t, config)
	other, _ := plannedProject(t, config)
	home, gone := t.TempDir(), filepath.Join(t.TempDir(), "gone")
	for _, known := range []string{dir, other, gone} {
		require.NoError(t, projects.Add(home, known))
	}
	v := startView(t, home, "--project", dir)
	history := v.get("history")
	assert.Contains(t, history, "2 sessions in 2 projects")
	assert.Contains(t, history, "gone is no longer at")

	otherKey := regexp.MustCompile(`report\?project=(\w+)`).FindStringSubmatch(history)[1] // it played last
	assert.Contains(t, v.post("handoff", url.Values{"project": {otherKey}, "session": {"1"}, "item": {"s1-p0"}}), "Nothing has been sent")
	assert.NoFileExists(t, filepath.Join(other, "handed"))
	assert.NoFileExists(t, filepath.Join(dir, "handed"))

	v.post("handoff", url.Values{"session": {"1"}, "item": {"s1-p0"}})
	v.stop()
	want, err := r.Handoff("s1-p0")
	require.NoError(t, err)
	handed, err := os.ReadFile(filepath.Join(dir, "handed"))
	require.NoError(t, err)
	assert.Equal(t, want, string(handed))
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

// stop is the first Ctrl-C.
func (v *viewing) stop() {
	v.t.Helper()
	(*v.interrupts.first.Load())()
	require.Zero(v.t, <-v.exit)
}

func TestViewShowsHowAHandoffFailed(t *testing.T) {
	dir, _ := plannedProject(t, "handoff: [echo]")
	v := startView(t, t.TempDir(), "--project", dir, "--handoff", "sh", "--handoff", "-c", "--handoff", "echo no agent, sorry >&2; exit 7")
	res, err := http.PostForm(v.base+"handoff", url.Values{"token": {v.token}, "session": {"1"}, "item": {"s1-p0"}})
	v.read(res, err)
	v.shows(res.Request.URL.RequestURI()[1:], "exit status 7")
	v.shows(res.Request.URL.RequestURI()[1:], ">no agent, sorry<")
}

func TestViewLeavesAloneWhatAHandoffLeftRunning(t *testing.T) {
	dir, _ := plannedProject(t, `handoff: [sh, -c, '(until [ -e go ]; do sleep 0.05; done; echo working; touch worked) &']`)
	v := startView(t, t.TempDir(), "--project", dir)
	v.post("handoff", url.Values{"session": {"1"}, "item": {"s1-p0"}})
	v.stop()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(dir, "worked")); return err == nil }, time.Minute, 10*time.Millisecond)
}

func TestViewRefusesAGameThatIsNotThere(t *testing.T) {
	a := &app{stdout: io.Discard, stderr: io.Discard, interrupts: &interrupts{}}
	assert.Equal(t, int(exitWrongCall), a.run(t.Context(), []string{"view", filepath.Join(t.TempDir(), "typo"), "--backend", "scout"}))
}

func TestViewPlaysOnceTheConfigNamesAGame(t *testing.T) {
	dir := t.TempDir()
	v := startView(t, t.TempDir(), "--project", dir)
	assert.Contains(t, v.get(""), "no model is called")
	v.post("play", url.Values{})
	v.shows("", "no game was given")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte("A game"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "playwitness.yaml"), []byte("game: index.html"), 0o600))
	v.post("play", url.Values{"change": {"a title"}})
	v.shows("", "Picture 1")
	v.stop()
	r, err := report.Load(t.Context(), filestore.New(dir), 1)
	require.NoError(t, err)
	assert.Equal(t, store.Finished, r.State)
	assert.Nil(t, r.Failure)
	assert.Equal(t, "a title", r.Changes[0].Text)
}

var taskID = regexp.MustCompile(`name="id" value="(\w+)"`)

// task presses a button, and returns the page that it leads to in the end.
func (v *viewing) task(query string) string {
	v.t.Helper()
	form, err := url.ParseQuery(query)
	require.NoError(v.t, err)
	page := v.post("task", form)
	id := taskID.FindStringSubmatch(page)
	for giveUp := time.Now().Add(2 * time.Minute); strings.Contains(page, "data-follow"); page = v.get("task?id=" + id[1]) {
		require.True(v.t, time.Now().Before(giveUp), page)
		time.Sleep(50 * time.Millisecond)
	}
	return page
}

func TestViewDoesEveryTaskOnTheGameAsItIsNow(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	build := func(page string) {
		page = `<p id="p">Press a key</p><script>onkeydown = () => { p.textContent = "Won" }</script>` + page
		require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(page), 0o600))
	}
	build("")
	const config = "game: index.html\nchecks: [{name: it looks right, steps: [{picture: {name: start}}]}]"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "playwitness.yaml"), []byte(config), 0o600))
	v := startView(t, t.TempDir(), "--project", dir, "--turns", "3")

	v.post("play", url.Values{"goal": {"Win"}, "until": {"Won"}})
	v.shows("", "Not playing")
	assert.Contains(t, v.task("session=1&route=win&until=Won&picture=2"), "It could not be done", "it has not won by then")
	assert.Contains(t, v.task("session=1&route=win"), "Kept playwitness/routes/win.json")
	assert.Contains(t, v.task("session=1&route=win"), "It could not be done", "it would replace a route")

	assert.Contains(t, v.task("kind=check"), `name="accept" value="1"`)
	assert.Contains(t, v.task("job=check&run=1&accept=1"), "1 of 1 check passed")
	assert.FileExists(t, filepath.Join(dir, "playwitness/pictures/start.png"))

	build("<style>body { background: gold }</style>")
	assert.Contains(t, v.task("kind=route"), "1 changed")
	assert.Contains(t, v.task("job=route&run=1&accept=win"), "1 changed (accepted)")

	build("<script>throw new Error('no world')</script>")
	a := &app{stdout: io.Discard, stderr: io.Discard, interrupts: &interrupts{}}
	a.where.Progress, a.where.Getenv = a.progress, environment(t.TempDir())
	a.run(t.Context(), []string{"sweep", "--project", dir, "--seeds=1", "--bots=idle", "--steps=1", "--conditions=none", "--no-routes", "--no-clips"})
	verify := regexp.MustCompile(`name="verify" value="([^"]+)"`).FindStringSubmatch(v.get("run?job=sweep&run=1"))
	require.NotNil(t, verify)
	query := "job=sweep&run=1&verify=" + url.QueryEscape(verify[1])
	assert.Contains(t, v.task(query), "<b>Still there")
	build("")
	assert.Contains(t, v.task(query), "<b>Fixed")

	id := taskID.FindStringSubmatch(v.post("task", url.Values{"kind": {"sweep"}}))[1]
	v.post("stop", url.Values{"id": {id}}) // a whole one takes too long
	v.shows("task?id="+id, "It was stopped")
}
