package storetest_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// flawed is a memstore with one flaw, named after the rule that must catch it.
type flawed struct {
	store.SessionStore
	flaw string

	mu      sync.Mutex
	latest  store.Recorder
	aliased sync.Map // file name to the caller's own slice
	looks   atomic.Int64
}

func (s *flawed) Begin(ctx context.Context) (store.Recorder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flaw == "one-at-a-time" && s.latest != nil {
		_ = s.latest.Close()
	}
	r, err := s.SessionStore.Begin(ctx)
	if err != nil {
		return nil, err
	}
	s.latest = r
	if s.flaw == "looking" {
		s.awaitLook()
	}
	return &flawedRecorder{r, s}, nil
}

// awaitLook holds a bad moment open until a reader has been in it, so that the
// test does not depend on the scheduler. Most rules have no reader.
func (s *flawed) awaitLook() {
	for seen, waits := s.looks.Load(), 0; s.looks.Load() < seen+2 && waits < 5; waits++ {
		time.Sleep(time.Millisecond)
	}
}

func (s *flawed) Sessions(ctx context.Context) ([]store.Entry, error) {
	defer s.looks.Add(1)
	entries, err := s.SessionStore.Sessions(ctx)
	switch s.flaw {
	case "numbering":
		slices.Reverse(entries)
	case "states":
		entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return e.State == store.Interrupted })
	case "looking": // a session is listed before it counts as running
		if !s.mu.TryLock() {
			return append(entries, store.Entry{State: store.Interrupted}), err
		}
		s.mu.Unlock()
	}
	return entries, err
}

func (s *flawed) Files(ctx context.Context, id int) (fs.FS, error) {
	defer s.looks.Add(1)
	files, err := s.SessionStore.Files(ctx, id)
	switch {
	case s.flaw == "unknown-session" && err != nil:
		return fstest.MapFS{}, nil
	case s.flaw == "confined":
		return s.SessionStore.Files(ctx, 1)
	case s.flaw == "files":
		return unlistable{files}, err
	}
	if data, ok := s.aliased.Load(store.TapeFile); ok {
		return fstest.MapFS{store.TapeFile: {Data: data.([]byte)}}, nil
	}
	return files, err
}

type unlistable struct{ fs.FS }

func (unlistable) ReadDir(string) ([]fs.DirEntry, error) { return nil, errors.ErrUnsupported }

func (s *flawed) Memory(ctx context.Context) (string, error) {
	memory, err := s.SessionStore.Memory(ctx)
	if s.flaw == "empty" && memory == "" {
		return "", fs.ErrNotExist
	}
	return memory, err
}

func (s *flawed) SetMemory(ctx context.Context, old, next string) error {
	switch s.flaw {
	case "memory":
		next += "\n"
	case "conflict":
		old, _ = s.Memory(ctx)
	case "memory-race": // it compares, and only later swaps
		if current, _ := s.Memory(ctx); current != old {
			return store.ErrConflict
		}
		time.Sleep(time.Millisecond)
		s.mu.Lock()
		defer s.mu.Unlock()
		old, _ = s.Memory(ctx)
	}
	return s.SessionStore.SetMemory(ctx, old, next)
}

type flawedRecorder struct {
	store.Recorder
	store *flawed
}

func (r *flawedRecorder) Put(ctx context.Context, name string, data []byte) error {
	switch r.store.flaw {
	case "put":
		return r.Recorder.Append(ctx, name, data)
	case "no-aliasing":
		r.store.aliased.Store(name, data)
	case "whole-files":
		_ = r.Recorder.Put(ctx, name, data[:len(data)/2])
		r.store.awaitLook()
	case "sealed":
		_ = r.Recorder.Put(ctx, name, data)
		return nil
	}
	return r.Recorder.Put(ctx, name, data)
}

func (r *flawedRecorder) Append(ctx context.Context, name string, data []byte) error {
	if r.store.flaw == "append" {
		return r.Recorder.Put(ctx, name, data)
	}
	return r.Recorder.Append(ctx, name, data)
}

func (r *flawedRecorder) Commit(ctx context.Context, note []byte) error {
	if r.store.flaw == "note-once" && r.Entry().State == store.Finished {
		return nil
	}
	return r.Recorder.Commit(ctx, note)
}

func (r *flawedRecorder) Close() error {
	if r.store.flaw == "close-twice" {
		r.store.mu.Lock()
		defer r.store.mu.Unlock()
		return r.store.latest.Close()
	}
	return r.Recorder.Close()
}

func checkWith(ctx context.Context, flaw string) error {
	return storetest.Check(ctx, func() store.SessionStore { return &flawed{SessionStore: memstore.New(), flaw: flaw} })
}

func TestEveryRuleCatchesItsFlaw(t *testing.T) {
	require.NoError(t, checkWith(t.Context(), "none"))
	for _, rule := range storetest.RuleNames() {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			assert.ErrorContains(t, checkWith(t.Context(), rule), fmt.Sprintf("rule %q", rule))
		})
	}
}

// stubborn does something else in place of Begin.
type stubborn struct {
	store.SessionStore
	instead func()
}

func (s stubborn) Begin(context.Context) (store.Recorder, error) {
	s.instead()
	return nil, store.ErrBusy
}

func TestAPanicBreaksARule(t *testing.T) {
	err := storetest.Check(t.Context(), func() store.SessionStore { return stubborn{memstore.New(), func() { panic("boom") }} })
	assert.ErrorContains(t, err, "is broken: it panicked: boom")
}

func TestABlockedCallBreaksARule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		first := true
		err := storetest.Check(t.Context(), func() store.SessionStore {
			if first {
				first = false
				return blockedMemory{memstore.New(), release}
			}
			return memstore.New()
		})
		assert.EqualError(t, err, `rule "empty" (a new store has no sessions and no memory) is broken: a call was still waiting after 1m0s`)
	})
}

type blockedMemory struct {
	store.SessionStore
	release chan struct{}
}

func (s blockedMemory) Memory(context.Context) (string, error) {
	<-s.release
	return "", nil
}

func TestACancelledCheckBlamesNoRule(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.EqualError(t, checkWith(ctx, "none"), context.Canceled.Error())
}

type failures struct {
	testing.TB
	text string
}

func (f *failures) Error(args ...any) { f.text += fmt.Sprint(args...) }

func TestRunFailsTheTest(t *testing.T) {
	seen := &failures{TB: t}
	storetest.Run(seen, func() store.SessionStore { return &flawed{SessionStore: memstore.New(), flaw: "append"} })
	assert.Contains(t, seen.text, `rule "append"`)
}
