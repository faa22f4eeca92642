package viewer_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/viewer"
)

func TestAFormThatIsSentTwiceStartsOneThing(t *testing.T) {
	t.Parallel()
	for page, form := range map[string][]string{
		"":                 {"play"},
		"report?session=1": {"handoff", "session", "1", "item", "s1-p0"},
		"jobs":             {"task", "kind", "sweep"},
	} {
		s := newStudio(t, func(s *studio) {
			s.projects[0].Handoff = func(context.Context, viewer.Work) (string, error) { s.plays.Add(1); return "", nil }
			s.projects[0].Do = func(context.Context, viewer.Task) (viewer.TaskResult, error) {
				s.plays.Add(1)
				return viewer.TaskResult{}, nil
			}
		}).played()
		fill := func() []string {
			return append([]string{"once", s.get(page).all(`name="once" value="(\w+)"`)[0]}, form[1:]...)
		}
		fields := fill()
		var presses sync.WaitGroup
		var refused atomic.Int32
		for range 3 {
			presses.Go(func() {
				if s.post(form[0], fields...).status != http.StatusOK {
					refused.Add(1)
				}
			})
		}
		presses.Wait()
		s.shows("Not playing")
		s.post(form[0], fields...)
		assert.Zero(t, refused.Load(), form[0])
		assert.EqualValues(t, 1, s.plays.Load(), form[0])

		s.post(form[0], fill()...)
		assert.EqualValues(t, 2, s.plays.Load(), "%s, from a page that was opened again", form[0])
	}
}

func TestALongWaitSaysWhatItIsForAndHowLong(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	session, err := s.store().Begin(t.Context())
	require.NoError(t, err)
	defer func() { assert.NoError(t, session.Close()) }()
	for _, c := range []struct {
		event tester.Event
		ago   time.Duration
		want  string
	}{
		{tester.Event{Kind: tester.EventPhase, Phase: tester.PhaseOpening}, 9 * time.Minute, "the game and the player to start, for 9 min"},
		{tester.Event{Kind: tester.EventPhase, Phase: tester.PhasePlaying}, 8 * time.Minute, "the game"},
		{tester.Event{Kind: tester.EventPicture, Picture: 1}, 7 * time.Minute, "the model's answer to picture 1, for 7 min"},
		{tester.Event{Kind: tester.EventWarning, Text: "trying again"}, 0, "the model's answer to picture 1, for 7 min"},
		{tester.Event{Kind: tester.EventWords, Question: backend.AskTurn, Turn: 1}, 6 * time.Minute, "the game to play the turn, for 6 min"},
		{tester.Event{Kind: tester.EventPhase, Phase: tester.PhaseJudging}, 5 * time.Minute, "the model's answer, for 5 min"},
	} {
		c.event.Time = time.Now().Add(-c.ago)
		line, err := json.Marshal(c.event)
		require.NoError(t, err)
		require.NoError(t, session.Append(t.Context(), store.EventsFile, append(line, '\n')))
		assert.Contains(t, s.get("").text, "Waiting for "+c.want)
	}
	s.watch()("answer, for 5 min")
}

func TestRowsThatDifferCanBeToldApart(t *testing.T) {
	t.Parallel()
	edited := func(edit func(*store.Note)) []byte {
		n, err := store.ReadNote(strings.NewReader(string(note(t, 1, honesty.Better))))
		require.NoError(t, err)
		n.OnTheChange.Where.Frames = []int{2}
		edit(n)
		data, err := n.Encode()
		require.NoError(t, err)
		return data
	}
	failure := func(cause store.Cause) func(*store.Note) {
		return func(n *store.Note) { n.Stopped, n.Failure = store.EndedError, &store.Failure{Cause: cause} }
	}
	sound := edited(func(*store.Note) {})
	jam, work := project(t, "Game", sound), project(t, "Game", sound,
		edited(func(n *store.Note) { n.OnTheChange.Where.Frames = nil }),
		edited(failure(store.CauseGame)), edited(failure(store.CauseModel)),
		edited(func(n *store.Note) {
			n.Measured = []store.Fact{{Kind: "error", Text: "x is null"}, {Kind: "error", Foreign: true}}
		}),
	)
	jam.Location, work.Location = "/home/jam/game", "/home/work/game"
	page := newStudio(t, func(s *studio) { s.projects = []viewer.Project{jam, work} }).get("history")

	titles, badges := page.all(rowTitle), page.all(`(?s)<span class="badges">(.*?)<span class="found`)
	rows := map[string]string{}
	for i, title := range titles {
		rows[title] = badges[i]
	}
	assert.Contains(t, rows["Game (jam/game), session 1"], `"badge better"`)
	assert.Equal(t, rows["Game (jam/game), session 1"], rows["Game (work/game), session 1"])
	assert.NotContains(t, rows["Game (work/game), session 2"], `"badge better"`)
	for session, want := range map[string]string{
		"2": "It named no picture", "3": "the game failed", "4": "an error of the model", "5": "the game threw 1 error",
	} {
		assert.Contains(t, rows["Game (work/game), session "+session], want)
	}
}
