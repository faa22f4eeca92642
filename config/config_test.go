package config

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/sweep"
)

// project writes the files into a new folder, and returns the folder.
func project(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, content := t.TempDir(), fstest.MapFS{}
	for name, data := range files {
		content[name] = &fstest.MapFile{Data: []byte(data)}
	}
	require.NoError(t, os.CopyFS(dir, content))
	return dir
}

func open(t *testing.T, dir string, vars map[string]string, opts GameOptions) *Game {
	t.Helper()
	cfg, err := Load(dir, Options{Vars: vars})
	require.NoError(t, err)
	game, err := cfg.Open(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, game.Close()) })
	return game
}

func TestEachJobGetsItsOptions(t *testing.T) {
	game := open(t, "testdata/project", nil, GameOptions{})
	dir, err := filepath.Abs("testdata/project")
	require.NoError(t, err)
	ignore := []string{"ResizeObserver"}

	play := game.PlayOptions()
	assert.Equal(t, []any{ignore, 60, true, 20 * time.Second, true}, []any{play.Ignore, play.MaxCalls, play.Grid, play.MeasureFor, play.ReplayWrites})
	assert.NotNil(t, play.Setup)

	bots := game.SweepOptions()
	assert.Equal(t, []any{ignore, 60, dir, true, true}, []any{bots.Ignore, bots.MaxCalls, bots.Project, bots.AllowRemote, bots.ReplayWrites})
	assert.Equal(t, map[string]sweep.Range{"gold": {Min: "0"}}, bots.Profile.Stats)
	assert.NotNil(t, bots.Setup)

	gate := game.CheckOptions()
	assert.Equal(t, []any{ignore, 60, dir, 4 * time.Second}, []any{gate.Ignore, gate.MaxCalls, gate.Project, gate.Timeout})
}

func TestAMisnamedFileIsNamed(t *testing.T) {
	for _, name := range []string{"Playwitness.yaml", "playwitness.yaml.txt", "PLAYWITNESS.YML", "playwitness.yaml.yaml"} {
		cfg, err := Load(project(t, map[string]string{name: "handoff: [tool]"}), Options{})
		if err == nil { // the file system ignores letter case
			assert.Equal(t, []string{"tool"}, cfg.Handoff, name)
			continue
		}
		require.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, name+" is not read: rename it to playwitness.yaml")
	}
	_, err := Load(project(t, map[string]string{"playwitness.ci.yaml": "", "playwitness.yaml.bak": "", "playwitness": ""}), Options{})
	assert.NoError(t, err, "these are meant to be other files")
}

func TestAGameThatIsNotThereNamesTheCause(t *testing.T) {
	cases := map[string]string{"": "no game was given", "game: web.zip": "it is an archive. Unpack it", "launch: {start: x, dir: nowhere}": "no such folder"}
	if filepath.Separator == '/' {
		cases[`game: dist\web`] = "A backslash separates folders only on Windows"
		cases[`launch: {start: x, dir: dist\web}`] = "A backslash separates folders only on Windows"
	}
	for text, want := range cases {
		cfg, err := Load(project(t, map[string]string{FileName: text, "web.zip": "PK", "dist/web/index.html": ""}), Options{})
		require.NoError(t, err)
		assert.ErrorContains(t, cfg.Probe(GameOptions{}), want, text)
	}
}

func TestAStaleBuildIsWarnedOf(t *testing.T) {
	for _, tc := range []struct {
		config, edited string
		stale          bool
	}{
		{"game: dist", "src/main.js", true},
		{"game: dist", "public/hero.png", true},
		{"game: dist/index.html", "main.ts", true},
		{"game: build/web", "scenes/boss.gd", true},
		{"game: .", "src/main.js", true},
		{"game: dist", "dist/index.html", false},
		{"game: dist", "README.md", false},
		{"game: dist", "results.json", false},
		{"game: dist", "src/main.test.js", false},
		{"game: dist", "node_modules/a/index.js", false},
		{"game: dist", ".hearth/x.js", false},
		{"game: site", "src/main.js", false},
		{"game: dist\nlaunch: {install: exit 0}", "src/main.js", false},
	} {
		dir := project(t, map[string]string{FileName: tc.config, "dist/index.html": "", "build/web/index.html": "", "site/index.html": "", tc.edited: ""})
		later := time.Now().Add(time.Hour)
		require.NoError(t, os.Chtimes(filepath.Join(dir, tc.edited), later, later))
		warning := open(t, dir, nil, GameOptions{}).Traits().Warning
		if tc.stale {
			assert.Contains(t, warning, "may be stale: "+tc.edited, tc)
		} else {
			assert.Empty(t, warning, tc)
		}
	}
}

func TestEveryReportWarnsOfAStaleBuild(t *testing.T) {
	dir := project(t, map[string]string{FileName: "game: dist", "dist/index.html": "", "src/main.js": ""})
	earlier := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(dir, "dist/index.html"), earlier, earlier))
	game := open(t, dir, nil, GameOptions{})
	game.game = &adaptertest.Fake{} // in place of the browser

	playOpts, sweepOpts := game.PlayOptions(), game.SweepOptions()
	playOpts.Turns, sweepOpts.Seeds, sweepOpts.Steps = 1, 1, 5
	played, err := tester.New(game, scout.New(), memstore.New(), playOpts).Run(t.Context())
	require.NoError(t, err)
	swept, err := sweep.Run(t.Context(), game, sweepOpts)
	require.NoError(t, err)
	checks := []check.Check{{Name: "boots", Steps: []check.Step{check.Wait{For: time.Second}}}}
	checked, err := check.Run(t.Context(), game, checks, game.CheckOptions())
	require.NoError(t, err)

	const warning = "The build in dist may be stale: src/main.js"
	for job, report := range map[string]interface{ Text() string }{"play": played, "sweep": swept, "check": checked} {
		data, err := json.Marshal(report)
		require.NoError(t, err)
		assert.Contains(t, string(data), warning, job)
		assert.Contains(t, strings.Join(strings.Fields(report.Text()), " "), warning, job)
	}
}

func TestHangAfterBoundsAWireGame(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	go func() { // a game that listens and never answers
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	dir := project(t, map[string]string{FileName: "hang_after: 30ms\ngame: tcp://" + l.Addr().String()})
	for given, want := range map[time.Duration]string{0: "30ms", 45 * time.Millisecond: "45ms"} {
		_, err := open(t, dir, nil, GameOptions{HangAfter: given}).Open(t.Context(), adapter.OpenOptions{})
		assert.ErrorContains(t, err, want)
	}
}

var servePort = flag.Int("serve", 0, "serve the dungeon on this port, and run no test")

func TestMain(m *testing.M) {
	flag.Parse()
	if *servePort == 0 {
		os.Exit(m.Run())
	}
	l, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(*servePort))
	if err == nil {
		err = dungeon.Serve(context.Background(), l, dungeon.Config{}, 1)
	}
	panic(err)
}

func TestLaunchStartsAWireGame(t *testing.T) {
	dir := project(t, map[string]string{FileName: `launch: {start: "${self} -serve ${port}", url: "tcp://127.0.0.1:${port}"}`})
	game := open(t, dir, map[string]string{"self": os.Args[0]}, GameOptions{})
	assert.Equal(t, launched, game.Traits().Location)

	run, err := game.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	assert.NotEmpty(t, run.Capabilities().Actions)
	require.NoError(t, run.Close())

	require.NoError(t, game.Close())
	_, err = net.Dial("tcp", "127.0.0.1:"+game.CheckOptions().Vars["port"])
	assert.Error(t, err, "the game has ended")
}

func TestTheMachineIsTheDefaultOfNewRuns(t *testing.T) {
	dir := project(t, map[string]string{FileName: "game: tcp://127.0.0.1:1\ndevice: Phone\ngamepad: true\nrefresh_rate: 144"})
	game := open(t, dir, nil, GameOptions{Machine: adapter.Machine{RefreshRate: 30}})
	game.game = &adaptertest.Fake{}
	assert.Equal(t, adapter.Machine{Device: adapter.DevicePhone, Gamepad: true, RefreshRate: 30}, game.Traits().Machine)
	for settled, want := range map[bool]adapter.Device{false: adapter.DevicePhone, true: ""} {
		run, err := game.Open(t.Context(), adapter.OpenOptions{Settled: settled})
		require.NoError(t, err)
		assert.Equal(t, want, run.Capabilities().Device)
		require.NoError(t, run.Close())
	}
	for line, want := range map[string]string{"device: tablet": "desktop or phone", "refresh_rate: 5": "10 to 1000"} {
		_, err := Load(project(t, map[string]string{FileName: line}), Options{})
		require.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}
