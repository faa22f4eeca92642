package viewer_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester/viewer"
)

// note is as large as that of a full session: 24 turns, with a comparison.
func note(tb testing.TB, minute int, verdict honesty.Verdict) []byte {
	tb.Helper()
	words := strings.Repeat("The lantern lights the corridor ahead. ", 4)
	at := store.Time{Time: time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC)}
	n := store.Note{
		Session: 2, Baseline: 1, StartedAt: at, FinishedAt: at, Stopped: store.EndedBudget, Steps: 24, Frames: 25, Regression: words,
		OnTheChange: store.OnTheChange{Seen: words, Verdict: verdict, Why: words}, OpenQuestions: []string{words, words},
	}
	n.Player = backend.PlayerModel
	for i := 1; i <= n.Steps; i++ {
		n.Turns = append(n.Turns, store.Turn{Picture: i, Played: "hold right and tap jump"})
		if i%2 == 0 {
			n.Observations = append(n.Observations, honesty.Observation{Frame: i, Text: words, Reached: honesty.Played})
			n.Comparison.Pairs = append(n.Comparison.Pairs, store.Pair{Picture: i, Share: 0.123456789, Before: "pairs/0001-before.png", After: "pairs/0001-after.png"})
		}
		if i%4 == 0 {
			n.Proposals = append(n.Proposals, honesty.Proposal{Kind: honesty.Bug, Text: words, Evidence: []int{i, i + 1}})
			n.Effects = append(n.Effects, store.Effect{Input: "right", After: []int{1, 2, i}, Outcome: store.EffectChanged, Picture: i})
		}
	}
	data, err := n.Encode()
	require.NoError(tb, err)
	return data
}

// project has a session for each note. A nil one was interrupted.
func project(t *testing.T, name string, notes ...[]byte) viewer.Project {
	t.Helper()
	sessions := memstore.New()
	for _, note := range notes {
		r, err := sessions.Begin(t.Context())
		require.NoError(t, err)
		if note != nil {
			require.NoError(t, r.Commit(t.Context(), note))
		}
		require.NoError(t, r.Close())
	}
	return viewer.Project{Name: name, Store: sessions}
}

type failingStore struct{ store.SessionStore }

func (failingStore) Sessions(context.Context) ([]store.Entry, error) {
	return nil, errors.New("the share is offline")
}

const rowTitle = `<b>([^<]*, session \d+)</b>`

func TestHistoryCoversEveryProjectWhateverItsState(t *testing.T) {
	t.Parallel()
	a := project(t, "A", note(t, 1, honesty.Better), note(t, 3, honesty.Worse), []byte(`{"session":`), nil)
	s := newStudio(t, func(s *studio) {
		s.projects = []viewer.Project{
			{Name: "Jam", Location: "/old/jam"}, {Name: "Remote", Store: failingStore{}},
			a, project(t, "B", note(t, 2, honesty.FirstSession), note(t, 4, honesty.NoDifference)), a,
		}
		s.listErr = errors.New("one entry cannot be read")
	})
	page := s.get("history")
	require.Equal(t, http.StatusOK, page.status)
	assert.Equal(t, []string{"B, session 2", "A, session 4", "A, session 3", "A, session 2", "B, session 1", "A, session 1"}, page.all(rowTitle))
	assert.Equal(t, []string{"no real difference", "interrupted", "unreadable", "worse", "reversed its last verdict", "first session", "better"},
		page.all(`<span class="badge [^>]*>([^<]*)`))
	for _, want := range []string{"Jam is no longer at /old/jam", "Remote cannot be listed: the share is offline", "One entry cannot be read"} {
		assert.Contains(t, page.text, want)
	}
	for _, link := range page.all(`href="(./report[^"]+)"`) {
		report := s.get(link)
		assert.Equal(t, http.StatusOK, report.status, link)
		assert.Len(t, report.all(`<section id="(\w+)"`), 12, "every section every time")
	}
	assert.Contains(t, s.get("").text, "Jam is no longer at")
}

func TestHistoryIsPaged(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) { s.projects[0] = project(t, "A", make([][]byte, 201)...) })
	var rows []string
	for next := []string{"history?page=nonsense"}; len(next) > 0; {
		page := s.get(next[0])
		rows, next = append(rows, page.all(rowTitle)...), page.all(`rel="next" href="([^"]+)"`)
	}
	require.Len(t, slices.Compact(rows), 201)
	assert.Equal(t, []string{"A, session 201", "A, session 1"}, []string{rows[0], rows[200]})
	assert.Equal(t, []string{"A, session 1"}, s.get("history?page=99").all(rowTitle))
}

// BenchmarkHistory opens the page over 2,000 sessions on disk. The viewer keeps
// no cache, so each opening is a first one.
func BenchmarkHistory(b *testing.B) {
	for _, count := range []int{1, 20} {
		b.Run(fmt.Sprintf("projects=%d", count), func(b *testing.B) {
			var projects []viewer.Project
			for p := range count {
				dir := b.TempDir()
				projects = append(projects, viewer.Project{Location: dir, Store: filestore.New(dir)})
				for id := 1; id <= 2000/count; id++ {
					folder := filepath.Join(dir, ".hearth", "tester", "sessions", fmt.Sprintf("%04d", id))
					require.NoError(b, os.MkdirAll(folder, 0o700))
					require.NoError(b, os.WriteFile(filepath.Join(folder, store.NoteFile), note(b, id*count+p, honesty.Better), 0o600))
				}
			}
			s := newStudio(b, func(s *studio) { s.projects = projects })
			for b.Loop() {
				require.Contains(b, s.get("history").body, "1 to 100 of 2000")
			}
			b.ReportMetric(float64(len(note(b, 0, honesty.Better))), "bytes/note")
		})
	}
}
