package filestore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

const (
	maxChanges     = 40
	maxChangeRunes = 400
)

// Changes returns the source of what the project in projectDir recorded: the
// commands in Hearth's journal, and the owner's messages in Hearth's chats.
// Where those show no change it gives the subjects of the git commits that
// touch the project, except for a zero since, which is a first session.
//
// It returns the newest 40 entries, each on one line of at most 400
// characters. A command that failed says so. Of each log it reads the last
// 64 MiB, in lines of up to 8 MiB. A last line that is still being written is
// passed over; any other that may hold a change and cannot be read is an
// error, returned beside the rest.
func Changes(projectDir string) store.ChangeSource {
	dir := absolute(projectDir)
	return func(ctx context.Context, since time.Time) ([]store.Change, error) {
		found := &recent{since: since}
		err := errors.Join(
			readLog(ctx, filepath.Join(dir, ".hearth", "log", "commands.jsonl"), logLine.command, found),
			readChats(ctx, filepath.Join(dir, ".hearth", "chats"), found),
		)
		if !found.anyEffect && !since.IsZero() {
			err = errors.Join(err, readCommits(ctx, dir, found))
		}
		return found.changes(), err
	}
}

func readChats(ctx context.Context, dir string, found *recent) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	errs := []error{err}
	for _, file := range files {
		// A leading dot marks the sidecar files that macOS leaves on other disks.
		if name := file.Name(); strings.EqualFold(filepath.Ext(name), ".jsonl") && name[0] != '.' && !file.IsDir() {
			errs = append(errs, readLog(ctx, filepath.Join(dir, name), logLine.request, found))
		}
	}
	return errors.Join(errs...)
}

// An entry is a change and when it was made.
type entry struct {
	kind   store.ChangeKind
	text   string
	at     time.Time
	failed bool
}

// recent keeps the newest entries after since, oldest first.
type recent struct {
	since     time.Time
	entries   []entry
	anyEffect bool // some entry did not fail
}

func (r *recent) add(e entry) {
	if !e.at.After(r.since) {
		return
	}
	e.text = plain.Line(e.text)
	if e.text == "" {
		return
	}
	if e.failed {
		e.text = "(failed, and changed nothing) " + e.text // in front, where no cut can reach it
	} else {
		r.anyEffect = true
	}
	e.text = plain.Clip(e.text, maxChangeRunes)

	i := len(r.entries)
	for i > 0 && r.entries[i-1].at.After(e.at) {
		i--
	}
	r.entries = slices.Insert(r.entries, i, e)
	r.entries = r.entries[max(0, len(r.entries)-maxChanges):]
}

func (r *recent) changes() []store.Change {
	var changes []store.Change
	for _, e := range r.entries {
		changes = append(changes, store.Change{Kind: e.kind, Text: e.text})
	}
	return changes
}
