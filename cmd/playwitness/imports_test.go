package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/playwitness/playwitness/"

// importGraph maps each package that the module needs, other than the standard
// library's, to all that it depends on.
func importGraph(t *testing.T) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Deps " "}}{{end}}`, module+"...").Output()
	require.NoError(t, err)
	deps := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		deps[paths[0]] = paths[1:]
	}
	return deps
}

// A top-level folder imports only from the folders of a lower layer.
func TestFoldersImportOneWay(t *testing.T) {
	layers := map[string]int{
		"honesty": 1, "keys": 1, "internal": 1,
		"adapter": 2, "backend": 2,
		"store":    3,
		"tester":   4,
		"config":   5,
		"examples": 6,
		"cmd":      7,
	}
	folder := func(path string) string {
		rest, ours := strings.CutPrefix(path, module)
		if !ours {
			return ""
		}
		top, _, _ := strings.Cut(rest, "/")
		return top
	}
	for path, deps := range importGraph(t) {
		from := folder(path)
		if from == "" {
			continue
		}
		assert.Contains(t, layers, from, "give the new folder a layer")
		for _, dep := range deps {
			to := folder(dep)
			assert.True(t, to == from || layers[to] < layers[from], "%s depends on %s", path, dep)
		}
	}
}

// A host links only the drivers and the SDKs that it names.
func TestImportDirections(t *testing.T) {
	const (
		drivers = `(adapter|backend|store)/\w+(/launch)?$` // not a port's internal packages
		top     = `cmd/|config`
		sdks    = `github.com/(mxschmitt|sashabaranov|anthropics|modelcontextprotocol|spf13)/`
	)
	// What each kind of package may not depend on, however indirectly.
	forbidden := map[string]string{
		`(honesty|keys)$`:          `.`,
		`(adapter|backend|store)$`: `tester|` + drivers + `|` + top + `|` + sdks,
		drivers:                    `tester|` + top,
		`backend/(openai|anthropic|claudecode|codex|scout|backendtest)$`: `backend/(openai|anthropic|claudecode|codex|auto)$|adapter/`,
		`tester`:         drivers + `|` + top + `|` + sdks,
		`tester/report$`: `tester($|/sweep|/check|/viewer)`,
		`config`:         `backend/\w+$|github.com/(sashabaranov|anthropics|modelcontextprotocol|spf13)/`,
		`examples/rules`: `(adapter|backend|store|tester|keys|internal|.*\.)`,
	}
	deps := importGraph(t)
	matches := func(pattern, path string) bool {
		_, outsideStd := deps[path]
		return outsideStd && regexp.MustCompile("^("+pattern+")").MatchString(strings.TrimPrefix(path, module))
	}
	for from, to := range forbidden {
		checked := 0
		for path := range deps {
			if !matches(from, path) {
				continue
			}
			checked++
			for _, dep := range deps[path] {
				assert.False(t, matches(to, dep), "%s depends on %s", path, dep)
			}
		}
		assert.Positive(t, checked, "no package matches %s", from)
	}
}
