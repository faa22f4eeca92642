package storetest

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing/fstest"

	"github.com/playwitness/playwitness/store"
)

const (
	racers = 8  // goroutines in a race
	rounds = 20 // repeats of what a reader might catch half done
)

type rule struct {
	name, demand string
	check        func(*trial)
}

func rules() []rule {
	return []rule{
		{"empty", "a new store has no sessions and no memory", startsEmpty},
		{"numbering", "sessions count up from 1 and are listed oldest first", numbersSessions},
		{"states", "a session is running, then finished or interrupted", derivesStates},
		{"one-at-a-time", "Begin returns ErrBusy until the recorder is closed", allowsOneSession},
		{"close-twice", "closing again does nothing", closesOnce},
		{"looking", "listing sessions disturbs none, and misjudges none", looksQuietly},
		{"put", "Put replaces a file", puts},
		{"append", "Append adds to a file, creating it if need be", appends},
		{"no-aliasing", "a recorder does not keep the caller's data", copiesData},
		{"whole-files", "a reader never sees part of a Put or a Commit", writesWholeFiles},
		{"note-once", "a note is never replaced", commitsOnce},
		{"sealed", "after Commit or Close, every write fails", seals},
		{"files", "Files is an fs.FS of what was written", servesFiles},
		{"unknown-session", "an unknown id is fs.ErrNotExist", refusesUnknownIDs},
		{"confined", "Files leads to nothing outside its session", confines},
		{"memory", "Memory returns what SetMemory was given", remembers},
		{"conflict", "SetMemory changes nothing unless old is current", detectsConflicts},
		{"memory-race", "racing writers lose no update, and readers see no part of one", swapsAtomically},
	}
}

func startsEmpty(t *trial) {
	t.wantStates()
	t.wantMemory("")
}

func numbersSessions(t *trial) {
	var want []store.Entry
	last := 0
	for i := range 12 { // past 9, where names and numbers sort differently
		r := t.begin()
		entry := r.Entry()
		t.require(i > 0 || entry.ID == 1, "the first session is number %d", entry.ID)
		t.require(entry.ID > last, "session %d came after session %d", entry.ID, last)
		t.require(entry.Location != "", "session %d has no location", entry.ID)
		t.ok("Close", r.Close())
		last = entry.ID
		want = append(want, entry)
	}
	got := t.sessions()
	same := func(a, b store.Entry) bool { return a.ID == b.ID && a.Location == b.Location }
	t.require(slices.EqualFunc(got, want, same), "Sessions lists %v, but the recorders were %v", got, want)
}

func derivesStates(t *trial) {
	r := t.begin()
	t.require(r.Entry().State == store.Running, "a new recorder's entry is %q", r.Entry().State)
	t.wantStates(store.Running)
	t.ok("Close", r.Close())
	t.wantStates(store.Interrupted)

	r = t.begin()
	t.wantStates(store.Interrupted, store.Running)
	t.ok("Commit", r.Commit(t.ctx, nil)) // readable or not, it is a note
	t.wantStates(store.Interrupted, store.Finished)
	t.ok("Close", r.Close())
	t.wantStates(store.Interrupted, store.Finished)
}

func allowsOneSession(t *trial) {
	begun := make(chan store.Recorder, racers)
	t.together(slices.Repeat([]func(){func() {
		r, err := t.tryBegin()
		if err == nil {
			begun <- r
			return
		}
		t.fails("a refused Begin", err, store.ErrBusy)
	}}, racers)...)
	t.require(len(begun) == 1, "%d of %d racing calls of Begin succeeded", len(begun), racers)
	t.require(len(t.sessions()) == 1, "a refused Begin left a session behind")

	r := <-begun
	t.ok("Commit", r.Commit(t.ctx, []byte("{}")))
	_, err := t.tryBegin()
	t.fails("Begin between Commit and Close", err, store.ErrBusy)
	t.ok("Close", r.Close())
	t.begin()
}

func closesOnce(t *trial) {
	first := t.begin()
	t.ok("Close", first.Close())
	t.begin()
	t.ok("a second Close", first.Close())
	_, err := t.tryBegin()
	t.fails("Begin after an earlier recorder was closed again", err, store.ErrBusy)
}

func looksQuietly(t *trial) {
	t.while(func() {
		for range rounds {
			t.finish(t.begin(), "{}")
		}
	}, func() {
		for _, e := range t.sessions() {
			t.require(e.State != store.Interrupted, "session %d, which went on to finish, was listed as interrupted", e.ID)
		}
	})
}

func puts(t *trial) {
	r := t.begin()
	for _, content := range []string{"\x89PNG\r\n\x00\xff", "short", ""} {
		t.put(r, store.FrameFile(1), content)
		t.wantFile(r, store.FrameFile(1), content)
	}
}

func appends(t *trial) {
	r := t.begin()
	for _, name := range []string{store.EventsFile, "logs/game.txt"} {
		t.ok("Append", r.Append(t.ctx, name, []byte("one\n")))
		t.wantFile(r, name, "one\n")
		t.ok("Append", r.Append(t.ctx, name, []byte("two\n")))
		t.wantFile(r, name, "one\ntwo\n")
	}
}

func copiesData(t *trial) {
	r := t.begin()
	data := []byte("kept")
	t.ok("Put", r.Put(t.ctx, store.TapeFile, data))
	t.ok("Append", r.Append(t.ctx, store.EventsFile, data))
	t.ok("Commit", r.Commit(t.ctx, data))
	copy(data, "lost")
	for _, name := range []string{store.TapeFile, store.EventsFile, store.NoteFile} {
		t.wantFile(r, name, "kept")
	}
}

func writesWholeFiles(t *trial) {
	versions := []string{strings.Repeat("a", 1<<16), strings.Repeat("b", 1<<17)}
	r := t.begin()
	id := r.Entry().ID
	t.while(func() {
		for i := range rounds {
			t.put(r, store.FrameFile(1), versions[i%2])
		}
		t.finish(r, versions[0])
	}, func() {
		files, err := t.store.Files(t.ctx, id)
		t.ok("Files", err)
		for _, name := range []string{store.FrameFile(1), store.NoteFile} {
			if data, err := fs.ReadFile(files, name); !errors.Is(err, fs.ErrNotExist) {
				t.ok("reading "+name, err)
				t.require(slices.Contains(versions, string(data)), "a reader saw %d bytes of %s", len(data), name)
			}
		}
	})
}

func commitsOnce(t *trial) {
	r := t.begin()
	t.ok("Commit", r.Commit(t.ctx, []byte("first")))
	t.require(r.Commit(t.ctx, []byte("second")) != nil, "a second Commit succeeded")
	t.ok("Close", r.Close())
	t.finish(t.begin(), "another session's")
	t.wantFile(r, store.NoteFile, "first")
}

func seals(t *trial) {
	for _, after := range []string{"Commit", "Close"} {
		r := t.begin()
		t.put(r, store.TranscriptFile, "kept")
		if after == "Commit" {
			t.ok(after, r.Commit(t.ctx, []byte("{}")))
		} else {
			t.ok(after, r.Close())
			t.require(r.Commit(t.ctx, []byte("{}")) != nil, "Commit succeeded after Close")
		}
		t.require(r.Put(t.ctx, store.TranscriptFile, []byte("late")) != nil, "Put succeeded after %s", after)
		t.require(r.Append(t.ctx, store.TranscriptFile, []byte("late")) != nil, "Append succeeded after %s", after)
		t.ok("Close", r.Close())
		t.wantFile(r, store.TranscriptFile, "kept")
	}
}

func servesFiles(t *trial) {
	r := t.begin()
	t.put(r, store.FrameFile(1), "one")
	t.put(r, store.FrameFile(2), "two")
	_, err := fs.ReadFile(t.files(r), store.NoteFile)
	t.fails("reading a note that is not written yet", err, fs.ErrNotExist)
	t.finish(r, "{}")
	t.ok("fstest.TestFS", fstest.TestFS(t.files(r), store.FrameFile(1), store.FrameFile(2), store.NoteFile))
}

func refusesUnknownIDs(t *trial) {
	r := t.begin()
	for _, id := range []int{-1, 0, r.Entry().ID + 1} {
		_, err := t.store.Files(t.ctx, id)
		t.fails("Files of an unknown session", err, fs.ErrNotExist)
	}
}

func confines(t *trial) {
	t.ok("SetMemory", t.store.SetMemory(t.ctx, "", "private"))
	first := t.begin()
	t.put(first, store.TapeFile, "the first session's")
	t.finish(first, "{}")
	files := t.files(t.begin())
	for _, name := range []string{store.TapeFile, "..", "../0001/note.json", "../1/note.json", "../../memory.md", "/"} {
		f, err := files.Open(name)
		if err == nil {
			t.ok("closing "+name, f.Close())
		}
		t.require(err != nil, "an empty session opened %q", name)
	}
}

func remembers(t *trial) {
	old := ""
	for _, next := range []string{"# Controls\n\n- ← → move, 跳 jumps\n", "  short, with no line end ", ""} {
		t.ok("SetMemory", t.store.SetMemory(t.ctx, old, next))
		t.wantMemory(next)
		r := t.begin() // the project's lock does not cover the memory
		t.ok("SetMemory during a session", t.store.SetMemory(t.ctx, next, next))
		t.finish(r, "{}")
		t.wantMemory(next)
		old = next
	}
}

func detectsConflicts(t *trial) {
	t.fails("SetMemory over no memory", t.store.SetMemory(t.ctx, "imagined", "lost"), store.ErrConflict)
	t.wantMemory("")
	t.ok("SetMemory", t.store.SetMemory(t.ctx, "", "edited"))
	for _, stale := range []string{"", "edit", "edited\n"} {
		t.fails("SetMemory with a stale old", t.store.SetMemory(t.ctx, stale, "lost"), store.ErrConflict)
		t.wantMemory("edited")
	}
}

func swapsAtomically(t *trial) {
	const line = "a line\n"
	var accepted atomic.Int64
	write := func() {
		for range rounds / 4 {
			old := t.memory()
			if err := t.store.SetMemory(t.ctx, old, old+line); !errors.Is(err, store.ErrConflict) {
				t.ok("SetMemory", err)
				accepted.Add(1)
			}
		}
	}
	t.while(func() { t.together(slices.Repeat([]func(){write}, racers)...) }, func() {
		atLeast := int(accepted.Load())
		memory := t.memory()
		lines := strings.Count(memory, line)
		t.require(lines >= atLeast && len(memory) == lines*len(line),
			"after %d updates that each added a line, Memory returned %d lines in %d bytes", atLeast, lines, len(memory))
	})
	t.require(accepted.Load() > 0, "every racing SetMemory was refused")
}
