//go:build unix

package launch_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/launch"
)

// server is still starting for its first two requests, and exits on /quit.
const server = `let asked = 0;
require("http").createServer((req, res) => {
  if (req.url === "/quit") { console.error("out of coins"); res.end(() => process.exit(4)); return; }
  res.statusCode = ++asked < 3 ? 503 : 200;
  res.end(require("fs").readFileSync("built"));
}).listen(process.env.PORT, "127.0.0.1");`

func project(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "server.js"), []byte(server), 0o644))
	return dir
}

func get(url string) (string, error) {
	resp, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return resp.Status + " " + string(body), err
}

func TestInstallsStartsAndEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, err := launch.Start(ctx, launch.Options{Dir: project(t), Install: "printf game >built", Start: "node server.js & wait"})
	require.NoError(t, err)
	cancel()

	body, err := get(s.URL)
	require.NoError(t, err)
	assert.Equal(t, "200 OK game", body)
	require.NoError(t, s.Err())

	require.NoError(t, s.Close())
	_, err = get(s.URL)
	assert.Error(t, err, "the grandchild still serves")
}

func TestErrTellsOfALaterExit(t *testing.T) {
	s, err := launch.Start(t.Context(), launch.Options{Dir: project(t), Install: "touch built", Start: "node server.js"})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	_, err = get(s.URL + "/quit")
	require.NoError(t, err)
	require.Eventually(t, func() bool { return s.Err() != nil }, 30*time.Second, 10*time.Millisecond)
	assert.EqualError(t, s.Err(), "the start command `node server.js` exited (exit status 4). Its output ended:\n  out of coins")
}

func TestFailures(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	for name, tc := range map[string]struct {
		opts launch.Options
		kind launch.ErrorKind
		text string
	}{
		"install":          {launch.Options{Install: "seq 100; exit 1", Start: "true"}, launch.ErrorInstall, "ended:\n  81\n"},
		"crash":            {launch.Options{Start: "echo boom >&2; exit 1"}, launch.ErrorExited, "boom"},
		"clean exit":       {launch.Options{Start: "true"}, launch.ErrorExited, "foreground"},
		"no program":       {launch.Options{Start: "no-such-program"}, launch.ErrorNotFound, "no-such-program"},
		"no script":        {launch.Options{Dir: project(t), Start: "echo {} >package.json; npm --offline --no-update-notifier run dev"}, launch.ErrorCommand, "Missing script"},
		"not executable":   {launch.Options{Dir: project(t), Start: "./server.js"}, launch.ErrorCommand, "make it executable"},
		"detached":         {launch.Options{Start: "sleep 60 &"}, launch.ErrorCommand, "background"},
		"other port taken": {launch.Options{Start: "echo Port 5173 is already in use; exit 1"}, launch.ErrorPortTaken, "5173"},
		"no answer":        {launch.Options{Start: "sleep 60", Timeout: 200 * time.Millisecond}, launch.ErrorTimeout, "did not answer"},
		"port taken":       {launch.Options{Install: "exit 1", Start: "sleep 60", URL: other.URL}, launch.ErrorPortTaken, other.URL},
		"install only":     {launch.Options{Install: "exit 2"}, launch.ErrorInstall, "exit status 2"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := launch.Start(t.Context(), tc.opts)
			var failed *launch.Error
			require.ErrorAs(t, err, &failed)
			assert.Equal(t, tc.kind, failed.Kind)
			assert.ErrorContains(t, err, tc.text)
			assert.Equal(t, tc.kind == launch.ErrorExited, errors.As(err, new(*adapter.Fault)))
		})
	}
}

func TestALogShowsNoKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-not-a-real-key")
	_, err := launch.Start(t.Context(), launch.Options{Start: "env | grep OPENAI_API_KEY; exit 1"})
	assert.ErrorContains(t, err, "OPENAI_API_KEY=[secret]")
}

func TestCancelIsNoLaunchFailure(t *testing.T) {
	for _, opts := range []launch.Options{{Install: "sleep 60"}, {Start: "sleep 60"}} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := launch.Start(ctx, opts)
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func TestValuesStayText(t *testing.T) {
	const value = `a b'; touch made; "$(touch made)" * ${port} \` + "`touch made`\n"
	dir := t.TempDir()
	_, err := launch.Start(t.Context(), launch.Options{
		Dir:     dir,
		Install: `printf '<%s>' ${v} "x${v}" 'y${v}' \"${v} >out`,
		Vars:    map[string]string{"v": value},
	})
	require.NoError(t, err)
	out, err := os.ReadFile(filepath.Join(dir, "out"))
	require.NoError(t, err)
	assert.Equal(t, "<"+value+"><x"+value+"><y"+value+`><"`+value+">", string(out))
	assert.NoFileExists(t, filepath.Join(dir, "made"))
}
