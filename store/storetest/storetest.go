// Package storetest checks that a [store.SessionStore] keeps the port's rules,
// and names each rule that it breaks.
//
//	func TestStore(t *testing.T) {
//		storetest.Run(t, func() store.SessionStore { return mystore.New(t.TempDir()) })
//	}
//
// The checks run in one process. A store that several processes share needs
// tests of its own for what happens between them, and when one is killed.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/playwitness/playwitness/store"
)

// patience is how long a rule may take, which is ample for a store on a network.
const patience = time.Minute

// Run fails the test for each rule that the store breaks. Every call of
// newStore must return an empty store, for a project of its own.
func Run(tb testing.TB, newStore func() store.SessionStore) {
	tb.Helper()
	if err := Check(tb.Context(), newStore); err != nil {
		tb.Error(err)
	}
}

// Check is [Run] outside a test. Its error has a line for each broken rule. It
// closes every recorder that it opens, unless a call never returns.
func Check(ctx context.Context, newStore func() store.SessionStore) error {
	var broken []error
	for _, r := range rules() {
		err := try(ctx, newStore(), r.check)
		if ctx.Err() != nil {
			return errors.Join(append(broken, ctx.Err())...)
		}
		if err != nil {
			broken = append(broken, fmt.Errorf("rule %q (%s) is broken: %w", r.name, r.demand, err))
		}
	}
	return errors.Join(broken...)
}

// try runs one check, and outlives a store that panics or blocks.
func try(ctx context.Context, s store.SessionStore, check func(*trial)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("a call was still waiting after %v", patience))
	defer cancel()
	t := &trial{ctx: ctx, store: s}
	done := make(chan struct{})
	go func() {
		defer close(done)
		t.together(func() { check(t) })
		for _, r := range t.recorders {
			t.together(func() { t.ok("Close", r.Close()) })
		}
	}()
	select {
	case <-done:
		return t.failure
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A trial is one rule's use of one store. Its methods end the calling goroutine
// at a failure, as testing.T's Fatal does.
type trial struct {
	ctx   context.Context
	store store.SessionStore

	mu        sync.Mutex
	failure   error // the first
	recorders []store.Recorder
}

// together runs the tasks at once, and waits for them.
func (t *trial) together(tasks ...func()) {
	var wg sync.WaitGroup
	start := make(chan struct{})
	for _, task := range tasks {
		wg.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					t.note(fmt.Errorf("it panicked: %v", p))
				}
			}()
			<-start
			task()
		})
	}
	close(start)
	wg.Wait()
}

func (t *trial) note(failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failure == nil {
		t.failure = failure
	}
}

func (t *trial) require(kept bool, format string, args ...any) {
	if !kept {
		t.note(fmt.Errorf(format, args...))
		runtime.Goexit()
	}
}

func (t *trial) ok(call string, err error) {
	t.require(err == nil, "%s failed: %w", call, err)
}

func (t *trial) fails(call string, err, want error) {
	t.require(errors.Is(err, want), "%s returned %v, not %q", call, err, want)
}

func (t *trial) tryBegin() (store.Recorder, error) {
	r, err := t.store.Begin(t.ctx)
	if err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.recorders = append(t.recorders, r)
	}
	return r, err
}

func (t *trial) begin() store.Recorder {
	r, err := t.tryBegin()
	t.ok("Begin", err)
	return r
}

func (t *trial) put(r store.Recorder, name, content string) {
	t.ok("Put of "+name, r.Put(t.ctx, name, []byte(content)))
}

func (t *trial) finish(r store.Recorder, note string) {
	t.ok("Commit", r.Commit(t.ctx, []byte(note)))
	t.ok("Close", r.Close())
}

func (t *trial) sessions() []store.Entry {
	entries, err := t.store.Sessions(t.ctx)
	t.ok("Sessions", err)
	return entries
}

func (t *trial) wantStates(want ...store.State) {
	var got []store.State
	for _, e := range t.sessions() {
		got = append(got, e.State)
	}
	t.require(slices.Equal(got, want), "Sessions lists %v, not %v", got, want)
}

func (t *trial) files(r store.Recorder) fs.FS {
	files, err := t.store.Files(t.ctx, r.Entry().ID)
	t.ok("Files", err)
	return files
}

func (t *trial) read(files fs.FS, name string) string {
	data, err := fs.ReadFile(files, name)
	t.ok("reading "+name, err)
	return string(data)
}

func (t *trial) wantFile(r store.Recorder, name, want string) {
	got := t.read(t.files(r), name)
	t.require(got == want, "%s holds %.60q, not %.60q", name, got, want)
}

func (t *trial) memory() string {
	memory, err := t.store.Memory(t.ctx)
	t.ok("Memory", err)
	return memory
}

func (t *trial) wantMemory(want string) {
	got := t.memory()
	t.require(got == want, "Memory returned %.60q, not %.60q", got, want)
}

// while calls look over and over for as long as work runs, and once after it.
func (t *trial) while(work, look func()) {
	ctx, stop := context.WithCancel(t.ctx)
	defer stop()
	t.together(func() {
		defer stop()
		work()
	}, func() {
		for ; ctx.Err() == nil; runtime.Gosched() {
			look()
		}
		look()
	})
}
