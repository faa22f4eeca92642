package viewer_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/viewer"
)

// watch opens a stream, and returns a function that reads up to the region
// with the text, and returns every region on the way.
func (s *studio) watch() (until func(text string) string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), soon)
	res, err := s.server.Client().Do(s.request("events?token="+token, nil).WithContext(ctx))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { cancel(); _ = res.Body.Close() })
	lines := bufio.NewReader(res.Body)
	return func(text string) (regions string) {
		for !strings.Contains(regions, text) {
			line, err := lines.ReadString('\n')
			require.NoError(s.t, err, "waiting for %q after:\n%s", text, regions)
			if data, ok := strings.CutPrefix(line, "data: "); ok {
				var region string
				require.NoError(s.t, json.Unmarshal([]byte(data), &region), line)
				regions += region
			}
		}
		return regions
	}
}

func TestPlayOutlivesItsRequestAndIsWatched(t *testing.T) {
	t.Parallel()
	s := newStudio(t, paced)
	first := s.watch()
	first("No session yet")
	assert.Equal(t, http.StatusOK, s.post("play", "change", "brighter\r\nand faster").status)
	s.turns <- struct{}{}
	assert.Contains(t, first("23 turns left"), `cx="40" cy="30"`)
	s.turns <- struct{}{}
	first("Never arrived")

	// A reload and a second tab start with all that went before.
	for _, page := range []string{s.shows("22 turns left").body, s.watch()("22 turns left")} {
		for _, want := range []string{"A square.", "<kbd>click 40, 30</kbd>", `cx="40" cy="30"`, "Never arrived:</b> &#34;jump&#34;", "&lt;script&gt;"} {
			assert.Contains(t, page, want)
		}
		assert.NotContains(t, page, "and faster", "the box is ready for the next change")
	}
	close(s.turns)
	first("Session 1 is over")
	assert.Equal(t, "brighter\nand faster", s.finished().Changes[0].Text)
	s.shows("Not playing")
	assert.EqualValues(t, 1, s.closed.Load())

	s.post("play")
	first("Session 2 is over")
}

func TestStop(t *testing.T) {
	t.Parallel()
	s := newStudio(t, paced)
	s.post("play")
	s.thinking()
	assert.Contains(t, s.post("stop").text, "Stopping.")
	close(s.turns)
	r := s.finished()
	assert.Equal(t, store.EndedUser, r.Stopped)
	assert.True(t, r.SawAnswered, "it is still asked what it saw")
}

func TestEndAtOnceWaitsForNoModel(t *testing.T) {
	t.Parallel()
	s := newStudio(t, paced)
	s.post("play")
	s.turns <- struct{}{}
	s.post("stop", "now", "1")
	assert.NotEqual(t, store.EndedDone, s.finished().Stopped)
	assert.Empty(t, s.model.Messages(backend.AskPlan))
}

func TestStopWhileTheGameIsPrepared(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) {
		s.projects[0].Play = func(ctx context.Context, _ viewer.PlayRequest) (*tester.Session, io.Closer, error) {
			<-ctx.Done()
			return nil, nil, ctx.Err()
		}
	})
	assert.Contains(t, s.post("play", "change", "a new boss").text, "Getting the game and the player ready")
	s.post("stop")
	page := s.shows("Not playing")
	assert.Contains(t, page.text, "a new boss</textarea>")
	assert.NotContains(t, page.text, "canceled")
}

func TestOnlyOneOfManyPressesPlays(t *testing.T) {
	t.Parallel()
	s := newStudio(t, paced)
	statuses := make([]int, 6)
	var presses sync.WaitGroup
	for i := range statuses {
		presses.Go(func() { statuses[i] = s.post("play").status })
	}
	presses.Wait()
	assert.ElementsMatch(t, []int{200, 409, 409, 409, 409, 409}, statuses)
	assert.EqualValues(t, 1, s.plays.Load())
}

func TestErrorsShowWithTheirFixAndKeepTheText(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) {
		s.projects[0].Play = func(ctx context.Context, req viewer.PlayRequest) (*tester.Session, io.Closer, error) {
			if req.Change == hostile {
				return nil, nil, errors.New("no model: set a key")
			}
			return s.play(ctx, req)
		}
		s.model.Answer = func(backend.Message) (backend.Reply, error) {
			return backend.Reply{}, &backend.Error{Kind: backend.ErrorAuth, Text: "the key was refused", Fix: "make a new one"}
		}
	})
	s.post("play", "change", hostile)
	page := s.shows("No session began: no model: set a key")
	assert.Equal(t, []string{hostile}, page.all(`(?s)<textarea[^>]*>\n(.*?)</textarea>`))

	s.post("play", "change", strings.Repeat("x", 10_001))
	s.shows("at most 10000 characters")
	assert.EqualValues(t, 1, s.closed.Load(), "a game that was never played is closed too")

	s.post("play")
	page = s.shows("Session 1 ended in an error")
	assert.Equal(t, 1, strings.Count(page.text, "he key was refused: make a new one"))
	assert.NotContains(t, page.text, "No session began")
}

type fullDisk struct{ store.SessionStore }

type lostNote struct{ store.Recorder }

func (d fullDisk) Begin(ctx context.Context) (store.Recorder, error) {
	r, err := d.SessionStore.Begin(ctx)
	return lostNote{r}, err
}

func (lostNote) Commit(context.Context, []byte) error { return errors.New("the disk is full") }

func TestANoteThatWasNotSavedIsSaid(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) { s.projects[0].Store = fullDisk{s.store()} })
	s.post("play")
	s.shows("the disk is full")
}

func TestASessionOfAnotherProcess(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	until := s.watch()
	other, err := s.store().Begin(t.Context())
	require.NoError(t, err)
	write := func(text string) { require.NoError(t, other.Append(t.Context(), store.EventsFile, []byte(text))) }

	write(`{"kind":"words","question":"turn","turn":1,"text":"whole"}` + "\n" + `{"kind":"words","question":"turn","turn":2,"text":"to`)
	assert.NotContains(t, until("whole"), "cannot be read", "a torn line is not a broken one")
	write(`rn"}` + "\nnot JSON\n" + `{"kind":"from-a-later-version"}` + "\n" + `{"kind":"fact","text":"last"}` + "\n" + `{"kind":"wor`)
	regions := until("last")
	assert.Contains(t, regions, ">torn<")
	assert.Contains(t, regions, "a line of events.jsonl cannot be read")

	assert.Empty(t, s.shows("It was not started here").all(`action="./(stop)"`))
	assert.Equal(t, http.StatusConflict, s.post("stop").status)
	busy := s.post("play", "change", "kept")
	assert.Equal(t, http.StatusConflict, busy.status)
	assert.Contains(t, busy.text, "already playing")
	assert.Contains(t, busy.text, "kept</textarea>")
	assert.Zero(t, s.plays.Load())

	require.NoError(t, other.Close())
	until("Session 1 was interrupted")
}

// stuckReader takes nothing until its request ends.
type stuckReader struct {
	http.ResponseWriter
	ctx   context.Context
	stuck chan struct{}
}

func (w stuckReader) Write([]byte) (int, error) {
	close(w.stuck)
	<-w.ctx.Done()
	return 0, w.ctx.Err()
}

func TestAStuckReaderHoldsNothingUp(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	w := stuckReader{httptest.NewRecorder(), t.Context(), make(chan struct{})}
	go s.viewer.ServeHTTP(w, s.request("events", nil))
	<-w.stuck
	s.post("play")
	s.watch()("Session 1 is over")
	assert.NoError(t, s.viewer.Shutdown(t.Context()))
}

func TestShutdownWaitsForTheNote(t *testing.T) {
	t.Parallel()
	s := newStudio(t, paced)
	s.post("play")
	s.thinking()
	until := s.watch()
	down := make(chan error)
	go func() { down <- s.viewer.Shutdown(t.Context()) }()
	until("Stopping.")
	close(s.turns)
	require.NoError(t, <-down)
	assert.EqualValues(t, 1, s.closed.Load())
	until("Session 1 was stopped")
	assert.Equal(t, http.StatusServiceUnavailable, s.post("play").status)
}

func TestShutdownCancelsAtItsDeadline(t *testing.T) {
	t.Parallel()
	s := newStudio(t, paced)
	s.post("play")
	s.shows("Picture 1")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	<-ctx.Done()
	require.ErrorIs(t, s.viewer.Shutdown(ctx), context.DeadlineExceeded)
	entries, err := s.store().Sessions(t.Context())
	require.NoError(t, err)
	assert.Equal(t, store.Finished, entries[0].State)
}

func TestAPanicInTheHostsPlayIsShown(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) {
		s.projects[0].Play = func(context.Context, viewer.PlayRequest) (*tester.Session, io.Closer, error) { panic("out of coins") }
	})
	s.post("play")
	assert.Contains(t, s.shows("out of coins").text, "live_test.go:")
}
