// Package agenttest runs the real claude and codex in tests, where they can
// reach nothing but loopback and see nothing of whoever runs the tests.
package agenttest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/testenv"
)

// marker tells the test binary that it has been started again.
const marker = "PLAYWITNESS_TEST_ISOLATED"

// Tests is what TestMain runs.
type Tests interface{ Run() int }

// Isolated returns tests that run in a network namespace of their own, with an
// empty environment.
func Isolated(m Tests) Tests { return isolated{m} }

type isolated struct{ tests Tests }

func (i isolated) Run() int {
	if runtime.GOOS != "linux" {
		return i.tests.Run() // those of the real programs skip
	}
	if os.Getenv(marker) == "" {
		return restart()
	}
	if err := raiseLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "bring up loopback:", err)
		return 1
	}
	return i.tests.Run()
}

func restart() int {
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = []string{marker + "=1", "PATH=/usr/bin:/bin", "TMPDIR=" + os.TempDir(), "CI=" + os.Getenv("CI")}
	isolate(cmd)
	var exit *exec.ExitError
	switch err := cmd.Run(); {
	case errors.As(err, &exit):
		return exit.ExitCode()
	case err != nil:
		fmt.Fprintf(os.Stderr, "these tests need a network namespace (%v): allow user namespaces, or run them as root\n", err)
		return 1
	}
	return 0
}

// Claude returns the path of the real claude.
func Claude(tb testing.TB) string {
	tb.Helper()
	return binary(tb, "@anthropic-ai/claude-code-linux-*/claude")
}

// Codex returns the path of the real codex.
func Codex(tb testing.TB) string {
	tb.Helper()
	return binary(tb, "@openai/codex-linux-*/vendor/*/bin/codex")
}

// binary hands out a program only where there is nothing but loopback.
func binary(tb testing.TB, pattern string) string {
	tb.Helper()
	testenv.Linux(tb, "a network namespace, outside which the real programs are not run")
	interfaces, err := net.Interfaces()
	require.NoError(tb, err)
	outside := slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp })
	require.True(tb, os.Getenv(marker) != "" && !outside, "TestMain must run agenttest.Isolated")
	return testenv.Module(tb, pattern)
}

// Home returns a new folder with the given files in it.
func Home(tb testing.TB, files map[string]string) string {
	tb.Helper()
	home := tb.TempDir()
	Plant(tb, home, files)
	return home
}

// Plant writes files under dir, by their paths with slashes.
func Plant(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	}
}

// AssertNone asserts that no file matches any of the patterns.
func AssertNone(tb testing.TB, patterns ...string) {
	tb.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(pattern)
		require.NoError(tb, err)
		assert.Empty(tb, found)
	}
}

// Script returns the path of a shell script that stands in for a program, for
// what the real one cannot be made to do.
func Script(tb testing.TB, body string) string {
	tb.Helper()
	testenv.Unix(tb, "a shell")
	path := filepath.Join(tb.TempDir(), "program")
	// A child writes it: a file that this process had open for writing could be
	// inherited by a parallel test's fork, and would then be too busy to run.
	out, err := exec.Command("/bin/sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod 700 "$0"`, path, body).CombinedOutput()
	require.NoError(tb, err, "%s", out)
	return path
}
