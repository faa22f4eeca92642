//go:build unix

package main

import (
	"context"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

const patience = 3 * time.Minute

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func newGame(t *testing.T, name string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "index.html"), []byte(`<body onkeydown="document.body.append('o')">`+name), 0o600))
	return folder
}

// processes lists this one's children, and whatever else names dir, as a
// browser names its profile.
func processes(t *testing.T, dir string) (found []string) {
	t.Helper()
	out, err := exec.Command("ps", "-A", "-ww", "-o", "ppid=,args=").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, dir) || strings.Fields(line)[0] == strconv.Itoa(os.Getpid()) && !strings.Contains(line, "ppid=") {
			found = append(found, line)
		}
	}
	return found
}

func TestSeveralProjectsAtOnceLeaveNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t)
	folders := []string{newGame(t, "one"), newGame(t, "two"), newGame(t, "three")}
	playedBefore(t, folders[0])
	temp, err := os.MkdirTemp("", "host") // short, since a browser keeps a socket in it
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(temp)) })
	t.Setenv("TMPDIR", temp)

	// Each session waits in its second turn, so all three are playing at once.
	var waiting atomic.Int32
	held, release := context.WithCancel(t.Context())
	defer release()
	model := &backendtest.Model{Answer: func(m backend.Message) (backend.Reply, error) {
		if m.Kind == backend.AskTurn && m.Turn.Picture == 2 {
			waiting.Add(1)
			<-held.Done()
		}
		return backend.Reply{Text: map[backend.MessageKind]string{
			backend.AskTurn: "TAP: Space", backend.AskSaw: "SAW 2: An o.", backend.AskChange: "WORSE: nothing",
			backend.AskPlan: "BUG 2: The o is stray.\nIDEA 1: Add a title.", backend.AskMemory: "Keys add an o.",
		}[m.Kind]}, nil
	}}
	var out transcript
	stop, pressStop := context.WithCancel(t.Context())
	defer pressStop()
	ended := make(chan error, 1)
	s := &studio{folders: folders, model: model, browser: os.Getenv("CHROMIUM_PATH"), log: log.New(&out, "", 0)}
	go func() { ended <- run(stop, s) }()

	require.Eventually(t, func() bool { return waiting.Load() == 3 || len(ended) > 0 }, patience, 10*time.Millisecond)
	require.NotEmpty(t, processes(t, temp), "the search for processes finds none while they run")
	assert.Contains(t, out.String(), `two, picture 1: input "tap Space"`)
	address, _, _ := strings.Cut(out.String(), "\n")
	post(t, address, "handoff", url.Values{"session": {"1"}, "item": {"s1-p0"}})
	assert.Contains(t, out.String(), "Work for one:\nPlease work on")
	assert.Contains(t, out.String(), "The name is small.")
	assert.NotContains(t, out.String(), "Add a title.", "it was not ticked")

	pressStop()
	release()
	require.NoError(t, <-ended)
	for _, folder := range folders {
		r, err := report.Load(t.Context(), filestore.New(folder), 0)
		require.NoError(t, err)
		assert.Equal(t, store.EndedUser, r.Stopped)
		assert.Len(t, r.Plan, 2, "it is still asked after Stop")
	}
	assert.Contains(t, out.String(), "three, session 1 (user): first session")
	assert.Contains(t, out.String(), "one, session 1 (done): first session")

	assert.Zero(t, model.Unclosed())
	assert.Empty(t, processes(t, temp))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// playedBefore leaves a session in folder that has a plan to tick.
func playedBefore(t *testing.T, folder string) {
	t.Helper()
	model := &backendtest.Model{Script: backendtest.Script{
		backend.AskTurn: {"DONE"}, backend.AskPlan: {"BUG 1: The name is small.\nIDEA 1: Add a title."},
	}}
	_, err := tester.New(&adaptertest.Fake{}, model, filestore.New(folder), tester.Options{}).Run(t.Context())
	require.NoError(t, err)
}

// post sends a form as the page at address would.
func post(t *testing.T, address, action string, form url.Values) {
	t.Helper()
	base, token, _ := strings.Cut(address, "?token=")
	form.Set("token", token)
	defer http.DefaultClient.CloseIdleConnections()
	res, err := http.PostForm(base+action, form)
	require.NoError(t, err)
	require.NoError(t, res.Body.Close())
	require.Equal(t, http.StatusOK, res.StatusCode)
}
