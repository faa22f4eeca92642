package love

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/wire"
	"github.com/playwitness/playwitness/internal/proc"
	"github.com/playwitness/playwitness/internal/testenv"
)

func TestMain(m *testing.M) {
	if _, err := exec.LookPath("Xvfb"); err != nil || runtime.GOOS != "linux" {
		os.Exit(m.Run()) // each test then says what it lacks
	}
	screen, err := startScreen()
	if err != nil {
		fmt.Fprintln(os.Stderr, "start a virtual display:", err)
		os.Exit(1)
	}
	code := m.Run()
	if err := screen.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// startScreen starts a virtual display and makes it this process's.
func startScreen() (*proc.Process, error) {
	number, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer number.Close() //nolint:errcheck // it is only read
	cmd := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24")
	cmd.Stdout = w
	screen, err := proc.Start(context.Background(), cmd)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(number).ReadString('\n')
	if err != nil {
		return nil, errors.Join(fmt.Errorf("no display came up: %w", err), screen.Close())
	}
	return screen, os.Setenv("DISPLAY", ":"+strings.TrimSpace(line))
}

// engine is LÖVE running a game.
type engine struct {
	*proc.Process
	port   string
	output proc.Tail
}

// launch runs love with an empty home. With no port, the drop-in is not asked for.
func launch(tb testing.TB, home, port string, args ...string) *engine {
	tb.Helper()
	testenv.Linux(tb, "a virtual display")
	testenv.Programs(tb, "love", "Xvfb")
	e := &engine{port: port}
	cmd := exec.Command("love", args...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "DISPLAY=" + os.Getenv("DISPLAY"), "HOME=" + home, "XDG_RUNTIME_DIR=" + home,
		"ALSOFT_DRIVERS=null", "PLAYWITNESS_PORT=" + port,
	}
	cmd.Stdout, cmd.Stderr = &e.output, &e.output
	var err error
	e.Process, err = proc.Start(context.Background(), cmd)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		require.NoError(tb, e.Close())
		if tb.Failed() {
			tb.Log(e.output.Lines(30))
		}
	})
	return e
}

// patient allows for a loaded machine.
var patient = wire.Options{Wait: time.Minute, Timeout: time.Minute}

func (e *engine) adapter(opts wire.Options) *wire.Adapter { return wire.New("127.0.0.1:"+e.port, opts) }

func start(tb testing.TB, args ...string) *wire.Adapter {
	tb.Helper()
	return launch(tb, tb.TempDir(), freePort(tb), args...).adapter(patient)
}

// portsTried keeps two tests from taking the same port.
var portsTried atomic.Int32

// freePort looks below the range that the system hands out, since the game
// gives its port up for the length of each run.
func freePort(tb testing.TB) string {
	tb.Helper()
	for range 100 {
		port := strconv.Itoa(12000 + os.Getpid()%190*100 + int(portsTried.Add(1)))
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(tb, l.Close())
			return port
		}
	}
	tb.Fatal("no port is free")
	return ""
}

// writeGame returns the folder of a game whose code follows the drop-in's line.
func writeGame(t *testing.T, code string) string {
	t.Helper()
	dropIn, err := os.ReadFile("playwitness.lua")
	require.NoError(t, err)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"playwitness.lua": string(dropIn),
		"main.lua":        `local playwitness = require("playwitness")` + code,
		"conf.lua":        `function love.conf(t) t.identity, t.window.width, t.window.height = "trial", 64, 48 end`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}
