package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/tester/sweep"
)

// serve starts the bundled dungeon with these flags, and returns its address.
func (p *project) serve(flags ...string) string {
	p.Helper()
	cmd := p.command(append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...)
	cmd.Stdout = nil
	out, err := cmd.StdoutPipe()
	require.NoError(p, err)
	require.NoError(p, cmd.Start())
	p.Cleanup(func() {
		assert.NoError(p, cmd.Process.Signal(os.Interrupt))
		assert.NoError(p, cmd.Wait())
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(p, err)
	return strings.TrimSpace(line)
}

// sweep runs a short sweep with these further flags.
func (p *project) sweep(code int, game string, flags ...string) sweep.Report {
	p.Helper()
	args := append([]string{"sweep", game, "--json", "--seeds", "1", "--steps", "60", "--run-time", "1h"}, flags...)
	return decode[sweep.Report](p, p.run(code, args...))
}

func TestSweepFixVerify(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	broken, fixed := p.serve("--bug", "key_overflow_crash", "--bug", "potion_no_consume_check"), p.serve()

	out := p.run(1, "sweep", broken, "--json", "--seeds", "1", "--steps", "60", "--run-time", "1h", "--out", "sweep.md")
	// These names are promised to scripts.
	for _, name := range strings.Fields("outcome steps totalSteps gameSeconds wallSeconds findings kind severity title foundAtStep repro tape reproduced tries skipped check reason") {
		assert.Contains(t, decodedNames(decode[any](t, out)), name)
	}
	rep := decode[sweep.Report](t, out)
	require.Len(t, rep.Findings, 2)
	crash, potion := rep.Findings[0].Repro.Tape, rep.Findings[1].Repro.Tape
	assert.Equal(t, ".hearth/sweeps/0001/01-crash.json", crash)
	assert.FileExists(t, filepath.Join(p.dir, "sweep.md"))

	assert.Contains(t, p.run(1, "verify", crash), "still there")
	results := decode[[]map[string]any](t, p.run(1, "verify", "--json", crash, "missing.json", potion))
	require.Len(t, results, 3)
	assert.Contains(t, results[1]["error"], "missing.json")
	assert.Equal(t, "still-there", results[2]["status"])
	assert.Equal(t, 2, strings.Count(p.run(0, "verify", crash, potion, "--game", fixed), "fixed "))
	// With other enemies the walk takes other damage.
	assert.Contains(t, p.run(3, "verify", crash, "--game", p.serve("--seed", "1"), "--json"), `"status": "not-reached"`)

	assert.Contains(t, p.run(0, "sweep", fixed, "--seeds", "1", "--steps", "60", "--run-time", "1h"), "0 new, 0 still there and 2 gone")
}

// decodedNames returns the names of the members of a JSON value, at any depth.
func decodedNames(v any) (names []string) {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			names = append(append(names, name), decodedNames(member)...)
		}
	case []any:
		for _, item := range v {
			names = append(names, decodedNames(item)...)
		}
	}
	return names
}

func TestSweepsExitCodes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	wasteful := p.serve("--bug", "potion_no_consume_check")
	assert.Equal(t, sweep.Inconclusive, p.sweep(3, wasteful, "--bots", "idle").Outcome)
	assert.Equal(t, sweep.HasFindings, p.sweep(0, wasteful, "--bots", "reckless").Outcome)
	p.sweep(1, wasteful, "--bots", "reckless", "--fail-on", "medium", "--out", "sweep.html")
	assert.Contains(t, readFile(t, p.dir, "sweep.html"), "<title>Sweep of ")

	p.write("playwitness.yaml", "profile: {stats: {hp: {max: 5}}}")
	assert.Equal(t, sweep.Invariant, p.sweep(1, wasteful, "--bots", "reckless").Findings[0].Kind)
}

func TestShardsAreMerged(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	game := p.serve("--bug", "key_overflow_crash")
	var files []string
	for i := range 2 {
		// Each is a project of its own, as on another machine.
		files = append(files, fmt.Sprintf("shard-%d.json", i))
		cmd := p.command("sweep", game, "--seeds", "1", "--steps", "60", "--run-time", "1h",
			"--project", t.TempDir(), "--shard", fmt.Sprintf("%d/2", i), "--out", files[i])
		_ = cmd.Run() // which shard meets the crash is no concern here
	}
	merged := decode[sweep.Report](t, p.run(1, "merge", "--json", files[0], files[1]))
	whole := p.sweep(1, game, "--project", t.TempDir())
	assert.Equal(t, whole.Findings, merged.Findings)
	p.run(1, "verify", merged.Findings[0].Repro.Tape)

	assert.Contains(t, p.run(3, "merge", files[0]), "1 of the 2 shards are missing: 1")
	p.run(3, "merge", files[0], "never-written.json")
	p.run(2, "merge", files[0], files[0])
}

func TestASweepCallsAModelOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	calls := make(chan struct{}, 100)
	server := mockapi.Start(func(mockapi.Request) mockapi.Response {
		calls <- struct{}{}
		return mockapi.Say("FINDING 1: the ring has two slots")
	})
	defer server.Close()
	game := p.serve("--bug", "key_overflow_crash")
	p.write("playwitness.yaml", "model: {backend: openai, name: mock, base_url: "+server.URL+"/v1}")
	assert.Nil(t, p.sweep(1, game).Advice)
	assert.Empty(t, calls)

	rep := p.sweep(1, game, "--backend", "openai", "--max-calls", "1")
	assert.Len(t, calls, 1)
	assert.Equal(t, []sweep.Hypothesis{{Finding: rep.Findings[0].ID, Text: "the ring has two slots"}}, rep.Advice.Ranking)
}

func TestEvalOfTheDungeon(t *testing.T) {
	t.Parallel()
	result := decode[eval.Result](t, newProject(t).run(0, "eval", "--game", "dungeon", "--seeds", "1", "--json"))
	assert.True(t, result.Passed)
	assert.Len(t, result.Games[0].Bugs, 8)
	assert.Less(t, result.Games[0].Baseline.Recall, result.Recall)
}

func TestTheSweepsTools(t *testing.T) {
	a := newAgent(t)
	const tape = ".hearth/sweeps/0001/01-wasted-resource.json"
	assert.Contains(t, a.call("sweep", arguments{"game": a.serve("--bug", "potion_no_consume_check"), "bots": []string{"reckless"}}), tape)
	assert.Contains(t, a.call("verify", arguments{"tape": tape}), "still there")
	assert.Contains(t, a.call("verify", arguments{"tape": tape, "game": a.serve()}), "fixed")
	assert.Contains(t, a.call("sweep", arguments{"game": ".", "bots": []string{"genius"}}), `no bot "genius"`)
	assert.Contains(t, a.call("eval", arguments{"game": "dungeon", "seeds": 1}), "Passed")
}

func TestTheDungeonByHand(t *testing.T) {
	a := newAgent(t)
	assert.Contains(t, a.call("list_bugs", nil), "potion_no_consume_check (wasted-resource)")
	assert.Contains(t, a.call("dungeon_view", nil), "call dungeon_reset")
	assert.Contains(t, a.call("dungeon_reset", arguments{"bugs": []string{"moths"}}), `no bug "moths"`)
	assert.Contains(t, a.call("dungeon_reset", arguments{"bugs": []string{"potion_no_consume_check"}}), `"potions":1`)
	assert.Contains(t, a.call("dungeon_step", arguments{"action": "fly"}), "choose from up")
	after := a.call("dungeon_step", arguments{"action": "use_potion"})
	assert.Contains(t, after, `"potions":0`)
	assert.Equal(t, after, a.call("dungeon_view", nil))
}
