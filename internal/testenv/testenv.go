// Package testenv skips a test on a machine that lacks what it needs, and says
// why. In CI, where the variable CI is set, the test fails instead.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

const fix = ": run go run ./cmd/dev setup"

// Linux requires Linux. The reason completes "it needs Linux for".
func Linux(tb testing.TB, reason string) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("it needs Linux for " + reason)
	}
}

// Unix requires Linux, macOS or their kin. The reason completes "it needs Unix for".
func Unix(tb testing.TB, reason string) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("it needs Unix for " + reason)
	}
}

// Programs requires each program to be on the PATH.
func Programs(tb testing.TB, names ...string) {
	tb.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			lack(tb, name+" is not installed"+fix)
		}
	}
}

// Module returns the path of what a pattern matches in the clone's node_modules.
func Module(tb testing.TB, pattern string) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found, _ := filepath.Glob(filepath.Join(dir, "node_modules", pattern)); len(found) > 0 { // a bad pattern matches nothing
			return found[0]
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	lack(tb, "node_modules/"+pattern+" is missing"+fix)
	return ""
}

func lack(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatal(what)
	}
	tb.Skip(what)
}
