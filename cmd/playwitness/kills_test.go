//go:build drills && linux

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	_ "image/gif"
	_ "image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/sweep"
)

// victim is a project whose commands are harmed at random moments.
type victim struct {
	*project
	tmp    string
	random *rand.Rand
	// span is how long a command took when it was last left alone.
	span  time.Duration
	files map[string]fs.FileInfo
	// exits counts the exit codes, of which -1 is a kill.
	exits map[int]int
}

func newVictim(p *project) *victim {
	p.Parallel()
	v := &victim{project: p, tmp: p.ownTemp(), random: rand.New(rand.NewPCG(1, 1)), files: map[string]fs.FileInfo{}, exits: map[int]int{}}
	p.Cleanup(func() { p.Logf("exit codes of the harmed commands: %v", v.exits) })
	return v
}

// A harm is done to a command that has started. Ended is closed once it has ended.
type harm func(cmd *exec.Cmd, ended <-chan struct{})

func (v *victim) atRandom(do func(*exec.Cmd)) harm {
	return func(cmd *exec.Cmd, ended <-chan struct{}) {
		select {
		case <-ended:
		case <-time.After(time.Duration(v.random.Float64() * float64(v.span))):
			do(cmd)
		}
	}
}

func kill(cmd *exec.Cmd) { _ = cmd.Process.Kill() } // it may have just ended

func (v *victim) killBrowser(*exec.Cmd) {
	for pid, args := range v.descendants(v.tmp) {
		if strings.Contains(args, "--user-data-dir") && !strings.Contains(args, "--type=") {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
		}
	}
}

// whileWriting kills just after a folder has changed, which a random moment would seldom hit.
func (v *victim) whileWriting(folder string) harm {
	changed := func() time.Time {
		info, err := os.Stat(filepath.Join(v.dir, folder))
		require.NoError(v, err)
		return info.ModTime()
	}
	return func(cmd *exec.Cmd, ended <-chan struct{}) {
		for before := changed(); changed().Equal(before); {
			select {
			case <-ended:
				return
			case <-time.After(time.Millisecond):
			}
		}
		time.Sleep(time.Duration(v.random.IntN(5000)) * time.Microsecond)
		kill(cmd)
	}
}

// suffer waits for a started command while it is harmed, which a nil harm does not do.
// It must end with its usual exit code or with the tool's failure, and leave every
// file whole. Its output is returned only if it ended by itself.
func (v *victim) suffer(cmd *exec.Cmd, usual int, do harm) string {
	v.Helper()
	start, ended := time.Now(), make(chan struct{})
	go func() {
		_ = cmd.Wait() // the exit code says it all
		close(ended)
	}()
	allowed := []int{usual}
	if do != nil {
		do(cmd, ended)
		allowed = append(allowed, -1, 3)
	}
	<-ended
	code := cmd.ProcessState.ExitCode()
	require.Contains(v, allowed, code, "%s\n%s", cmd.Stdout, cmd.Stderr)
	if do == nil {
		v.span = time.Since(start)
	} else {
		v.exits[code]++
	}
	v.requireNothingRuns(v.tmp)
	v.requireWholeFiles()
	v.run(0, "history", "--runs")
	if code == -1 {
		return ""
	}
	return cmd.Stdout.(*bytes.Buffer).String()
}

func (v *victim) start(args ...string) *exec.Cmd {
	cmd := v.command(args...)
	require.NoError(v, cmd.Start())
	return cmd
}

// rounds calls round n times with each harm in turn. Now and then it adds a round
// with none, which shows that the job still works and measures its span again.
func rounds(n int, round func(harm), harms ...harm) {
	for i := range n {
		if i%25 == 0 {
			round(nil)
		}
		round(harms[i%len(harms)])
	}
	round(nil)
}

// requireWholeFiles decodes each file that is new or has changed, and requires that no result has gone.
func (v *victim) requireWholeFiles() {
	v.Helper()
	seen, root := map[string]fs.FileInfo{}, os.DirFS(v.dir)
	require.NoError(v, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".tmp-") {
			return err
		}
		if seen[name], err = entry.Info(); err != nil || v.files[name] != nil && v.files[name].ModTime().Equal(seen[name].ModTime()) {
			return err
		}
		data, err := fs.ReadFile(root, name)
		require.NoError(v, err)
		switch path.Ext(name) {
		case ".json":
			require.True(v, json.Valid(data), "%s is half written", name)
		case ".png", ".gif":
			_, _, err := image.Decode(bytes.NewReader(data))
			require.NoError(v, err, name)
		}
		return nil
	}))
	for name := range v.files {
		if strings.HasPrefix(name, ".hearth/") && !strings.HasPrefix(name, ".hearth/recordings/") {
			require.Contains(v, seen, name, "it has gone")
		}
	}
	v.files = seen
}

// committed returns a digest of the files that the project's owner commits.
func (v *victim) committed() string {
	digest, root := sha256.New(), os.DirFS(v.dir)
	require.NoError(v, fs.WalkDir(root, "playwitness", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".tmp-") {
			return err
		}
		data, err := fs.ReadFile(root, name)
		digest.Write(append([]byte(name), data...))
		return err
	}))
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// The drills below harm 1,000 commands in all.

func TestDrillKillPlay(t *testing.T) {
	v, notes := newVictim(newProject(t)), ledger{}
	var server *mockapi.Server
	rounds(240, func(do harm) {
		server = steadyModel()
		defer server.Close()
		out := v.suffer(v.start(append(playArgs(server), "--turns", "4", "--call-timeout", "2s")...), 0, do)
		if rows := notes.audit(v.project); out != "" {
			rep := decode[report.Report](t, out)
			require.Equal(t, rep.Session, rows[0].Session)
			require.Equal(t, store.Finished, rows[0].State)
			require.True(t, rep.Failure == nil || rep.Failure.Cause != store.CauseGame, "the game was blamed: %v", rep.Failure)
			require.Empty(t, rep.Measured, "the game was blamed")
			require.Empty(t, append(rep.Repeat.Differing, rep.Comparison.Differing...), "the game was blamed")
		}
	}, v.atRandom(kill), v.atRandom(v.killBrowser), v.atRandom(func(*exec.Cmd) { server.Close() }))
}

func TestDrillKillSweep(t *testing.T) {
	v := newVictim(newProject(t))
	v.write("playwitness.yaml", "actions: {cast: x, right: ArrowRight}")
	rounds(160, func(do harm) {
		out := v.suffer(v.start("sweep", ".", "--json", "--bots", "mash", "--seeds", "1", "--steps", "20", "--conditions", "none", "--workers", "1"), 1, do)
		if out != "" {
			for _, finding := range decode[sweep.Report](t, out).Findings {
				require.Contains(t, finding.Title, "no such spell", "the game was blamed")
			}
		}
	}, v.atRandom(kill), v.atRandom(v.killBrowser))
}

// accepting harms a command that accepts a change of colour. What is committed must
// then be as it was for one colour or the other, and never a mixture.
func (v *victim) accepting(n int, folder string, args ...string) {
	var whole []string
	paint := func(turn int) {
		v.write("index.html", strings.Replace(walk, "gold", []string{"pink", "gold"}[turn%2], 1))
	}
	for turn := range 2 {
		paint(turn)
		v.run(0, args...)
		whole = append(whole, v.committed())
	}
	require.NotEqual(v, whole[0], whole[1])
	now := whole[1]
	rounds(n, func(do harm) {
		paint(map[string]int{whole[0]: 1, whole[1]: 0}[now])
		v.suffer(v.start(args...), 0, do)
		v.run(0, "route", "list")
		now = v.committed()
		require.Contains(v, whole, now)
	}, v.atRandom(kill), v.atRandom(v.killBrowser), v.whileWriting(folder))
}

func TestDrillKillCheck(t *testing.T) {
	v := newVictim(newProject(t))
	v.write("index.html", walk)
	v.write("playwitness.yaml", "{game: ., checks: [{steps: [{tap: ArrowRight}, {expect: {text: Find the mark}}, {picture: start}]}]}")
	v.accepting(120, "playwitness/pictures", "check", "--accept")
	rounds(120, func(do harm) { v.suffer(v.start("check"), 0, do) }, v.atRandom(kill), v.atRandom(v.killBrowser))
}

func TestDrillKillRoute(t *testing.T) {
	v := newVictim(newProject(t))
	v.write("index.html", walk)
	v.run(0, append(v.model(say("HOLD: ArrowRight for 1s\nTHEN TAP: Enter")), "--until", "You win")...)
	v.run(0, "route", "keep", "mark", "--from", "1")
	v.accepting(180, "playwitness/routes/mark", "route", "run", "--accept")
	v.write("index.html", strings.Replace(walk, "speed = 2", "speed = 1.7", 1))
	rounds(120, func(do harm) { v.suffer(v.start("route", "run", "--repair-for", "10m"), 0, do) }, v.atRandom(kill), v.atRandom(v.killBrowser))
}

// The person plays until the game has been saved once after their Enter, and then
// presses Ctrl-C. However the command ends, that must be a route or become one.
func TestDrillKillRecord(t *testing.T) {
	d := newDesk(t)
	v := newVictim(d.project)
	recordings := filepath.Join(v.dir, ".hearth", "recordings")
	rounds(60, func(do harm) {
		require.NoError(t, os.RemoveAll(recordings))
		require.NoError(t, os.RemoveAll(filepath.Join(v.dir, "playwitness", "routes", "sum.json")))
		cmd, _ := d.record("sum", ".", "--until", "Sum")
		d.finish("keydown keyup")
		tape := filepath.Join(recordings, "0001", "sum.json")
		require.Eventually(t, func() bool {
			data, _ := os.ReadFile(tape) // it is missing at first
			return bytes.Count(data, []byte(`"Enter"`)) >= 2
		}, time.Minute, 20*time.Millisecond)
		if do == nil || v.random.IntN(2) == 0 {
			require.NoError(t, cmd.Process.Signal(os.Interrupt))
		} else {
			defer time.AfterFunc(v.span, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop() // it may have ended
		}
		v.suffer(cmd, 0, do)
		if !strings.Contains(v.run(0, "route", "list"), "sum:1") {
			v.run(0, "route", "keep", "sum", "--from", tape, "--until", "Sum")
		}
	}, v.atRandom(kill), v.atRandom(v.killBrowser))
}
