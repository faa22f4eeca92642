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

// Imports point one way: honesty and keys <- ports <- tester <- the command.
func TestImportDirections(t *testing.T) {
	const (
		drivers = `(adapter|backend|store)/\w+(/launch)?$` // not a port's internal packages
		top     = `cmd/|(internal/)?config$`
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
		`examples/rules`: `(adapter|backend|store|tester|keys|internal|.*\.)`,
	}
	out, err := exec.Command("go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Deps " "}}{{end}}`, module+"...").Output()
	require.NoError(t, err)
	deps := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		deps[paths[0]] = paths[1:]
	}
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
