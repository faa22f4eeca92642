package web_test

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

// shared serves most tests, one after another, since a browser takes seconds to start.
var shared struct {
	*web.Adapter
	dir string
}

func TestMain(m *testing.M) {
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	if shared.dir, err = os.MkdirTemp("", "web-test-"); err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(shared.dir)) }()
	if err := os.WriteFile(filepath.Join(shared.dir, "index.html"), nil, 0o644); err != nil {
		return 0, err
	}
	if shared.Adapter, err = web.New(shared.dir, options(web.Options{Offline: true, Viewport: small})); err != nil {
		return 0, err
	}
	code = m.Run()
	if err := shared.Close(); err != nil {
		return 0, err
	}
	return code, goleak.Find()
}

var small = adapter.Size{Width: 320, Height: 240}

func options(opts web.Options) web.Options {
	opts.BrowserPath = cmp.Or(opts.BrowserPath, os.Getenv("CHROMIUM_PATH"))
	return opts
}

// files are a game's files by name.
type files map[string]string

func (f files) write(tb testing.TB, dir string) string {
	tb.Helper()
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(tb, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

// preamble gives a test page log(), whose lines come back as the shim's events.
const preamble = `<!doctype html><meta charset=utf-8><style>body{margin:0}</style><script>
const lines = [], log = (...words) => void lines.push(words.join(" "));
window.__hearthProbe = {version: 1, drainEvents: () => lines.splice(0)};
</script><body>`

// onShared puts a game in place of the shared adapter's.
func onShared(tb testing.TB, f files) *web.Adapter {
	tb.Helper()
	entries, err := os.ReadDir(shared.dir)
	require.NoError(tb, err)
	for _, entry := range entries {
		require.NoError(tb, os.RemoveAll(filepath.Join(shared.dir, entry.Name())))
	}
	f.write(tb, shared.dir)
	return shared.Adapter
}

func newAdapter(tb testing.TB, location string, opts web.Options) *web.Adapter {
	tb.Helper()
	a, err := web.New(location, options(opts))
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, a.Close()) })
	return a
}

// serve starts a server that pages of any origin may use.
func serve(tb testing.TB, handler http.HandlerFunc) string {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		if r.Method != http.MethodOptions {
			handler(w, r)
		}
	}))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// run is a game whose calls must succeed.
type run struct {
	adapter.Game
	tb testing.TB
}

func open(tb testing.TB, a adapter.GameAdapter, opts adapter.OpenOptions) run {
	tb.Helper()
	g, err := a.Open(tb.Context(), opts)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, g.Close()) })
	return run{g, tb}
}

// play opens a page, after the preamble, on the shared adapter.
func play(tb testing.TB, body string) run {
	tb.Helper()
	return open(tb, onShared(tb, files{"index.html": preamble + body}), adapter.OpenOptions{})
}

const allSenses = ^adapter.Sense(0)

func (r run) step(ticks int, inputs ...adapter.Input) adapter.Observation {
	r.tb.Helper()
	return r.steps(adapter.Step{Inputs: inputs, Ticks: ticks})
}

// steps returns the last observation, with the events and incidents of all.
func (r run) steps(steps ...adapter.Step) (all adapter.Observation) {
	r.tb.Helper()
	for _, s := range steps {
		s.Senses = allSenses
		obs, err := r.Step(r.tb.Context(), s)
		require.NoError(r.tb, err)
		obs.Events = slices.Concat(all.Events, obs.Events)
		obs.Incidents = slices.Concat(all.Incidents, obs.Incidents)
		obs.Undelivered = slices.Concat(all.Undelivered, obs.Undelivered)
		all = obs
	}
	return all
}

// until looks, with no game time passing, for something that keeps real time.
func (r run) until(done func(adapter.Observation) bool) adapter.Observation {
	r.tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if obs := r.step(0); done(obs) {
			return obs
		}
		require.True(r.tb, time.Now().Before(deadline), "it never happened")
	}
}

// patience bounds a wait for what should happen at once, on any machine.
const patience = time.Minute

func hasEvents(obs adapter.Observation) bool { return len(obs.Events) > 0 }

func (r run) tap(name string) adapter.Observation {
	r.tb.Helper()
	return r.steps(r.Capabilities().Tap([]adapter.Input{key(name, true)}, 3)...)
}

func (r run) click(x, y int) adapter.Observation {
	r.tb.Helper()
	return r.steps(r.Capabilities().Click(adapter.ButtonLeft, x, y, 4)...)
}

func (r run) picture() []byte {
	r.tb.Helper()
	data, err := r.Picture(r.tb.Context())
	require.NoError(r.tb, err)
	return data
}

// pixel returns a point's colour, as in "#ff0000".
func (r run) pixel(x, y int) string {
	r.tb.Helper()
	img, err := png.Decode(bytes.NewReader(r.picture()))
	require.NoError(r.tb, err)
	c := color.RGBAModel.Convert(img.At(x, y)).(color.RGBA)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

func key(name string, down bool) adapter.Input {
	return adapter.Input{Kind: adapter.InputKey, Name: name, Down: down}
}

// summary gives each incident on a line, without its stack.
func summary(incidents []adapter.Incident) []string {
	var lines []string
	for _, in := range incidents {
		line := fmt.Sprintf("%s: %s @%s %s", in.Kind, in.Text, in.Source, in.Resource)
		if line = strings.TrimRight(line, " @"); in.Foreign {
			line += " (foreign)"
		}
		lines = append(lines, line)
	}
	return lines
}

const redSquare = `<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><rect width="50" height="50" fill="red"/></svg>`

func read(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return string(data)
}
