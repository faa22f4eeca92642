package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

func TestPlayChangePlayAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("playwitness.yaml", "measure_for: 10m")
	first := decode[report.Report](t, p.run(0, p.model(say("TAP: right"), say("TAP: x"))...))
	assert.Equal(t, honesty.FirstSession, first.Verdict)
	assert.True(t, first.Repeat.Identical())
	assert.Positive(t, first.Tokens.Input)
	require.Len(t, first.Measured, 1)
	assert.Equal(t, 3, first.Measured[0].Frame)
	assert.Contains(t, first.Measured[0].Text, "no such spell")
	assert.Equal(t, store.EffectChanged, first.Effects[0].Outcome)
	assert.Equal(t, store.EffectNone, first.Effects[1].Outcome)

	// The project is moved, and its tape still finds the game.
	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.CopyFS(moved, os.DirFS(p.dir)))
	p.dir = moved
	assert.Contains(t, p.run(0, "replay", "1"), "3 pictures, all identical")
	elsewhere := newProject(t)
	assert.Contains(t, p.run(0, "replay", "1", "--game", elsewhere.dir), "all identical")
	p.write("index.html", strings.Replace(page, "+= 40", "+= 90", 1))
	assert.Equal(t, []int{2, 3}, decode[store.Replay](t, p.run(1, "replay", "0001", "--json")).Differing)

	printed := p.run(0, append(p.model(), "--change", "longer strides", "--from", "1:2")...)
	second := decode[report.Report](t, printed)
	assert.Equal(t, honesty.Worse, second.Verdict)
	assert.Equal(t, 1, second.Baseline)
	assert.Equal(t, &store.From{Session: 1, Picture: 2}, second.From)
	assert.Equal(t, []int{2, 3}, second.Comparison.Differing)
	assert.Equal(t, []string{"index.html"}, second.Comparison.ChangedFiles)
	assert.Equal(t, second.Plan, decode[report.Report](t, p.run(0, "report", "--format", "json")).Plan)
	assert.Contains(t, p.run(0, "report", "2", "--format", "html"), "data:image/png;base64,")
	assert.Len(t, decode[[]report.Row](t, p.run(0, "history", "--all", "--json")), 3)
}

func TestAHangEndsTheSessionWithANote(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	rep := decode[report.Report](t, p.run(3, p.model(say("TAP: h"))...))
	assert.Equal(t, store.CauseGame, rep.Failure.Cause)
	assert.Equal(t, "hang", rep.Measured[0].Kind)
}

func TestARejectedKeyIsWrittenNowhere(t *testing.T) {
	t.Parallel()
	const key = "sk-made-up-0123456789abcdef"
	p := newProject(t)
	p.env = append(p.env, "OPENAI_API_KEY="+key)
	server := mockapi.Start(mockapi.Script(mockapi.Say("Is "+key+" a cheat code?\nWAIT"), mockapi.Fail(401, "invalid_api_key", "Incorrect API key: "+key)))
	defer server.Close()

	cmd := p.command(playArgs(server)...)
	require.NoError(t, cmd.Start())
	assert.Equal(t, store.CauseModel, decode[report.Report](t, p.wait(cmd, 3)).Failure.Cause)
	assert.NotContains(t, fmt.Sprint(cmd.Stdout, cmd.Stderr), key)
	require.NoError(t, filepath.WalkDir(p.dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			assert.NotContains(t, string(data), key, path)
		}
		return err
	}))
}
