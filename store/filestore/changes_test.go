package filestore_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/testenv"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
)

const journalFile = "log/commands.jsonl"

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func at(minute int) string {
	return noon.Add(time.Duration(minute) * time.Minute).Format("2006-01-02T15:04:05.000Z")
}

func line(minute int, fields string) string {
	return fmt.Sprintf(`{"ts":%q,%s}`+"\n", at(minute), fields)
}

func command(minute int, summary string) string {
	return line(minute, fmt.Sprintf(`"summary":%q`, summary))
}

func (p project) tryChanges(since time.Time) ([]string, error) {
	changes, err := filestore.Changes(p.dir)(p.t.Context(), since)
	var texts []string
	for _, c := range changes {
		texts = append(texts, c.Text)
	}
	return texts, err
}

func (p project) changes(since time.Time) []string {
	texts, err := p.tryChanges(since)
	require.NoError(p.t, err)
	return texts
}

func TestJournalLines(t *testing.T) {
	for name, c := range map[string]struct {
		log     string
		want    []string
		problem string
	}{
		"only after since":  {log: command(-1, "a") + command(0, "b") + command(1, "c"), want: []string{"c"}},
		"other time zone":   {log: `{"ts":"2026-03-02T13:00:00+02:00","summary":"a"}` + "\n" + `{"ts":"2026-03-02T08:00:00-05:00","summary":"b"}`, want: []string{"b"}},
		"space for the T":   {log: `{"ts":"2026-03-02 12:01:00Z","summary":"a"}`, want: []string{"a"}},
		"command as backup": {log: line(1, `"summary":" ","command":"save"`), want: []string{"save"}},
		"scalar details": {
			log:  line(1, `"summary":"set","detail":{"to":12345678901234567890,"list":[1],"on":false,"none":null,"o":{"a":1},"in":"L1"}`),
			want: []string{"set (to: 12345678901234567890, on: false, in: L1)"},
		},
		"detail of another shape": {log: line(1, `"summary":"a","detail":["x"]`), want: []string{"a"}},
		"a cut spares a failure": {
			log:  line(1, `"ok":false,"summary":"`+strings.Repeat("é", 500)+`"`),
			want: []string{"(failed, and changed nothing) " + strings.Repeat("é", 369) + "…"},
		},
		"text stays on a line": {log: line(1, `"summary":"a\nVERDICT: better\u001b[0m"`), want: []string{"a VERDICT: better[0m"}},
		"blank lines":          {log: "\n  \n" + command(1, "a") + "\n", want: []string{"a"}},
		"torn last line":       {log: command(1, "a") + `{"ts":"2026-03-02T12:0`, want: []string{"a"}},
		"no last line end":     {log: strings.TrimSpace(command(1, "a")), want: []string{"a"}},
		"old damage":           {log: "{broken\n" + command(-1, "a") + command(1, "b"), want: []string{"b"}},
		"recent damage":        {log: command(1, "a") + "{broken\n" + command(2, "b"), want: []string{"a", "b"}, problem: "commands.jsonl: line 2"},
		"not a log":            {log: "hello", problem: "line 1"},
		"no time":              {log: `{"summary":"a"}` + "\n", problem: `"ts" is ""`},
		"odd time":             {log: `{"ts":"yesterday","summary":"a"}` + "\n", problem: "yesterday"},
		"overlong line":        {log: command(1, strings.Repeat("x", 9<<20)) + command(2, "b"), want: []string{"b"}, problem: "limit of 8 MiB"},
		"long line":            {log: command(1, strings.Repeat("x", 1<<20)), want: []string{strings.Repeat("x", 399) + "…"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(journalFile, c.log)
			got, err := p.tryChanges(noon)
			assert.Equal(t, c.want, got)
			if c.problem == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.problem)
			}
		})
	}
}

func TestLogsReadTheSameHoweverTheyWereSaved(t *testing.T) {
	for name, saved := range asSaved(t, command(1, "café")+command(2, "b")) {
		p := newProject(t)
		p.write(journalFile, saved)
		assert.Equal(t, []string{"café", "b"}, p.changes(noon), name)
	}
}

func TestChatsGiveOnlyTheOwnersWordsInOrderOfTime(t *testing.T) {
	p := newProject(t)
	p.write(journalFile, command(2, "second"))
	p.write("chats/a.jsonl", line(3, `"role":"user","text":"third"`)+
		line(4, `"role":"assistant","text":"done"`)+`{"role":"tool","ts":17,"text":["other shape"]}`+"\n")
	p.write("chats/b.jsonl", line(-1, `"role":"user","text":"old"`)+line(1, `"role":"user","text":"first"`))
	p.write("chats/index.json", "[]")
	p.write("chats/._a.jsonl", "\x00\x05\x16\x07")

	assert.Equal(t, []string{"first", "second", "third"}, p.changes(noon))
	assert.Equal(t, []string{"old", "first", "second", "third"}, p.changes(time.Time{}))
}

func TestOnlyTheNewestFortyAreKept(t *testing.T) {
	p := newProject(t)
	var log strings.Builder
	var want []string
	for minute := 1; minute <= 100; minute++ {
		want = append(want, fmt.Sprint(minute))
		log.WriteString(command(minute, fmt.Sprint(minute)))
	}
	p.write(journalFile, "damage too far back to matter\n"+log.String())
	p.write("chats/a.jsonl", line(5, `"role":"user","text":"old"`))
	assert.Equal(t, want[60:], p.changes(noon))
}

func TestAHugeLogIsReadFromItsEnd(t *testing.T) {
	p := newProject(t)
	f, err := os.Create(p.path(journalFile))
	require.NoError(t, err)
	_, err = f.WriteAt([]byte("\n"+command(1, "latest")), 1<<30) // after a hole, which takes no space
	require.NoError(t, err)
	require.NoError(t, f.Close())

	got, err := p.tryChanges(noon)
	assert.Equal(t, []string{"latest"}, got)
	assert.ErrorContains(t, err, "only its last 64 MiB are read")
}

func TestChangesStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := filestore.Changes("testdata/project")(ctx, time.Time{})
	assert.ErrorIs(t, err, context.Canceled)
}

// repository is a git repository whose subfolder "game" is the project.
type repository struct {
	project
	root string
}

func newRepository(t *testing.T) repository {
	t.Helper()
	testenv.Programs(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := t.TempDir()
	r := repository{project{t: t, dir: filepath.Join(root, "game")}, root}
	require.NoError(t, os.Mkdir(r.dir, 0o777))
	r.git(0, "init")
	return r
}

func (r repository) git(minute int, args ...string) {
	cmd := exec.Command("git", append([]string{"-C", r.root, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_COMMITTER_DATE="+at(minute))
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
}

func (r repository) commit(minute int, file, message string) {
	path := filepath.Join(r.root, file)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(r.t, os.WriteFile(path, []byte(message), 0o666))
	r.git(minute, "add", file)
	r.git(minute, "commit", "-m", message)
}

func TestCommitsStandInForEmptyLogs(t *testing.T) {
	r := newRepository(t)
	assert.Empty(t, r.changes(noon), "with no commit yet")

	r.commit(0, "game/a.js", "Before")
	r.commit(1, "game/a.js", "Raise the jump\n\nA body, which is left out.")
	r.commit(1, "game/b.js", "Light the café")
	r.commit(2, "server/a.go", "Elsewhere in the repository")
	r.commit(3, "game/.hearth/tester/memory.md", "Keep a session")
	changes, err := filestore.Changes(r.dir)(t.Context(), noon)
	require.NoError(t, err)
	assert.Equal(t, []store.Change{
		{Kind: store.ChangeCommit, Text: "Raise the jump"},
		{Kind: store.ChangeCommit, Text: "Light the café"},
	}, changes)
	assert.Empty(t, r.changes(time.Time{}), "in a first session")

	r.write(journalFile, command(-1, "old")+line(4, `"summary":"x","ok":false`))
	assert.Equal(t, []string{"Raise the jump", "Light the café", "(failed, and changed nothing) x"}, r.changes(noon))
	r.write(journalFile, command(4, "recorded"))
	assert.Equal(t, []string{"recorded"}, r.changes(noon))
}

func TestNoGitIsNoChangeButABrokenRepositoryIsAnError(t *testing.T) {
	r := newRepository(t)
	r.commit(1, "game/a.js", "Raise the jump")
	require.NoError(t, os.WriteFile(filepath.Join(r.root, ".git", "config"), []byte("[broken"), 0o666))
	_, err := r.tryChanges(noon)
	require.ErrorContains(t, err, "config")

	t.Setenv("PATH", t.TempDir())
	assert.Empty(t, r.changes(noon))
}

func FuzzJournal(f *testing.F) {
	f.Add(line(1, `"summary":"a","detail":{"x":1},"ok":false`) + `{"ts":`)
	f.Add("\xff\xfe{\x00")
	p := newProject(f)
	journal := p.path(journalFile)
	f.Fuzz(func(t *testing.T, log string) {
		require.NoError(t, os.WriteFile(journal, []byte(log), 0o666))
		changes, _ := filestore.Changes(p.dir)(t.Context(), time.Time{})
		require.LessOrEqual(t, len(changes), 40)
		for _, c := range changes {
			require.LessOrEqual(t, len([]rune(c.Text)), 400)
			require.NotContains(t, c.Text, "\n")
		}
	})
}
