package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/sweep"
)

// These tests open the files that an earlier release wrote.
const (
	released      = "testdata/a5d9b4a"
	releasedRepro = ".hearth/sweeps/0001/01-crash.json"
	releasedCrash = "907d660e-d12f"
)

func releasedProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.dir = t.TempDir()
	require.NoError(t, os.CopyFS(p.dir, os.DirFS(filepath.Join(released, "project"))))
	return p
}

func readFile(tb testing.TB, path ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(tb, err)
	return string(data)
}

// assertKeeps asserts that value, as JSON, has everything that the stored JSON
// has. Its objects may have more members, since formats gain fields.
func assertKeeps(t *testing.T, stored string, value any) {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	want := decode[any](t, stored)
	assert.Equal(t, want, withoutNewMembers(decode[any](t, string(data)), want))
}

func withoutNewMembers(now, was any) any {
	switch now := now.(type) {
	case map[string]any:
		old, _ := was.(map[string]any)
		for name := range now {
			if member, ok := old[name]; ok {
				now[name] = withoutNewMembers(now[name], member)
			} else {
				delete(now, name)
			}
		}
	case []any:
		old, _ := was.([]any)
		for i := range min(len(now), len(old)) {
			now[i] = withoutNewMembers(now[i], old[i])
		}
	}
	return now
}

func TestReleasedSessionsOpenWhole(t *testing.T) {
	t.Parallel()
	p := releasedProject(t)
	sessions := filestore.New(p.dir)
	for session := 1; session <= 3; session++ {
		printed := readFile(t, released, fmt.Sprintf("printed/report-%d.json", session))
		assertKeeps(t, printed, decode[any](t, p.run(0, "report", fmt.Sprint(session), "--json")))
		loaded, err := report.Load(t.Context(), sessions, session)
		require.NoError(t, err)
		assertKeeps(t, printed, loaded)

		stored := readFile(t, p.dir, fmt.Sprintf(".hearth/tester/sessions/%04d/tape.json", session))
		tape, err := adapter.ReadTape(strings.NewReader(stored))
		require.NoError(t, err)
		assertKeeps(t, stored, tape)
	}
	assertKeeps(t, readFile(t, released, "printed/history.json"), decode[any](t, p.run(0, "history", "--json")))
	assert.Regexp(t, `(?s)SESSION.*RUN.*check 1 .*the game failed`, p.run(0, "history"))
	assert.Contains(t, p.run(0, "history", "--runs", "--json"), `"folder": ".hearth/sweeps/0001"`)
	for _, format := range []string{"text", "markdown", "html"} {
		text := p.run(0, "report", "--format", format)
		for _, words := range []string{"longer strides", "it crosses the field sooner", "casting shows nothing", "no such spell"} {
			assert.Contains(t, text, words, format)
		}
	}
	memory, err := sessions.Memory(t.Context())
	require.NoError(t, err)
	assert.Contains(t, memory, "Right moves it.")
}

func TestAReleasedTapeReplays(t *testing.T) {
	t.Parallel()
	p := releasedProject(t)
	tape, err := adapter.ReadTape(strings.NewReader(readFile(t, p.dir, ".hearth/tester/sessions/0003/tape.json")))
	require.NoError(t, err)
	game, err := web.New(filepath.Join(p.dir, "game"), web.Options{})
	require.NoError(t, err)
	var last adapter.Observation
	run, err := adapter.Replay(t.Context(), game, tape, adapter.ReplayOptions{
		Senses: adapter.SenseText,
		OnStep: func(_ int, obs adapter.Observation) error { last = obs; return nil },
	})
	require.NoError(t, err)
	require.NoError(t, run.Close())
	require.NoError(t, game.Close())
	assert.ElementsMatch(t, []string{"Ann", "Metres 20"}, last.Text)

	// Only the browser that drew the stored pictures can be held to them.
	if run.Tape().Renderer != tape.Renderer {
		assert.False(t, decode[store.Replay](t, p.run(3, "replay", "3", "--json")).Available)
		return
	}
	assert.Contains(t, p.run(0, "replay", "3"), "3 pictures, all identical")
	assert.Equal(t, []int{2, 3}, decode[store.Replay](t, p.run(1, "replay", "2", "--json")).Differing)
}

func TestAReleasedSweepIsTheNextOnesBaseline(t *testing.T) {
	t.Parallel()
	p := releasedProject(t)
	stored := readFile(t, p.dir, ".hearth/sweeps/0001/report.json")
	loaded, err := sweep.ReadReport(strings.NewReader(stored))
	require.NoError(t, err)
	assertKeeps(t, stored, loaded)
	assert.Contains(t, loaded.Text(), "hold cast for 0.1 s")
	assert.Contains(t, p.run(1, "verify", releasedRepro), "still there")

	p.write("game/index.html", strings.Replace(readFile(t, p.dir, "game/index.html"), `throw new Error("no such spell")`, "x = 10", 1))
	assert.Contains(t, p.run(0, "verify", releasedRepro), "fixed")
	next := p.sweep(0, "game", "--bots", "mash", "--steps", "20")
	require.NotNil(t, next.Since)
	assert.Equal(t, ".hearth/sweeps/0001", next.Since.Dir)
	require.Len(t, next.Since.Earlier, 1)
	assert.Equal(t, releasedCrash, next.Since.Earlier[0].ID)
	assert.Equal(t, sweep.Gone, next.Since.Earlier[0].Status)
}

func TestReleasedShardsMerge(t *testing.T) {
	t.Parallel()
	p := releasedProject(t)
	merged := decode[sweep.Report](t, p.run(1, "merge", "shard-1.json", "shard-2.json", "--json"))
	assert.Equal(t, 40, merged.Steps)
	assert.Equal(t, 2, merged.Coverage.Runs)
	require.Len(t, merged.Findings, 1)
	crash := merged.Findings[0]
	assert.Equal(t, releasedCrash, crash.ID)
	assert.Equal(t, sweep.StillThere, crash.Status)
	assert.Equal(t, []string{"hold left and right for 0.1 s", "hold cast for 0.1 s"}, crash.Repro.Words)
	assertKeeps(t, readFile(t, p.dir, releasedRepro), decode[any](t, readFile(t, p.dir, crash.Repro.Tape)))
	assert.FileExists(t, filepath.Join(p.dir, crash.Picture))
}

func TestAReleasedCheckOpensWholeAndRunsAgain(t *testing.T) {
	t.Parallel()
	p := releasedProject(t)
	stored := readFile(t, p.dir, ".test-report.json")
	was := decode[check.Report](t, stored)
	assertKeeps(t, stored, was)
	assert.Contains(t, was.Text(), "scored 4 of 5")

	now := decode[check.Report](t, p.run(1, "check", "--json", "--backend", "scout"))
	assert.Equal(t, ".hearth/checks/0002", now.Folder)
	assert.Equal(t, was.Functional, now.Functional)
	assert.Equal(t, was.Errors, now.Errors)
	assert.Equal(t, stored, readFile(t, p.dir, ".hearth/checks/0001/report.json"))
}
