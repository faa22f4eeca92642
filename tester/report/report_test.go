package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester/report"
)

func quietNote(verdict honesty.Verdict) *store.Note {
	return &store.Note{
		Stopped: store.EndedDone, Steps: 5, Frames: 5, Baseline: 1, SawAnswered: true, PlanAnswered: true,
		OnTheChange:   store.OnTheChange{Verdict: verdict},
		Circumstances: store.Circumstances{Player: backend.PlayerModel},
	}
}

func busyNote() *store.Note {
	n := quietNote(honesty.Worse)
	n.PlacedFrom, n.Regression = 4, "the vault"
	n.Observations = []honesty.Observation{{Frame: 1, Text: "a lobby"}, {Frame: 4, Text: "a vault"}, {Frame: 6, Text: "the credits"}}
	n.Proposals = []honesty.Proposal{
		{Kind: honesty.Suggestion, Text: "add a clock", Evidence: []int{1}},
		{Kind: honesty.Bug, Text: "the credits stall", Evidence: []int{6}},
		{Kind: honesty.Bug, Text: "the vault is empty", Evidence: []int{3, 4, 99}},
	}
	return n
}

func second(n *store.Note) *report.Report {
	return report.New(store.Entry{ID: 2, Location: "sessions/0002", State: store.Finished}, n)
}

// commit stores a session with one picture. With no note, it is interrupted.
func commit(t *testing.T, sessions store.SessionStore, note []byte) {
	t.Helper()
	recorder, err := sessions.Begin(t.Context())
	require.NoError(t, err)
	require.NoError(t, recorder.Put(t.Context(), store.FrameFile(1), []byte("png")))
	if note != nil {
		require.NoError(t, recorder.Commit(t.Context(), note))
	}
	require.NoError(t, recorder.Close())
}

func encoded(t *testing.T, n *store.Note) []byte {
	t.Helper()
	data, err := n.Encode()
	require.NoError(t, err)
	return data
}

func TestTheJSONThatScriptsRelyOn(t *testing.T) {
	data, err := json.Marshal(second(busyNote()))
	require.NoError(t, err)
	var got map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &got))
	for name, want := range map[string]string{
		"session": `2`, "player": `"model"`, "stopped": `"done"`, "verdict": `"worse"`, "baseline": `1`,
		"regression":    `{"answered": true, "text": "the vault"}`,
		"observations":  `[{"frame": 1, "text": "a lobby", "reached": "played"}, {"frame": 4, "text": "a vault", "reached": "placed"}]`,
		"openQuestions": `[]`, "measured": `[]`,
		"plan": `[{"id": "s2-p2", "kind": "bug", "text": "the vault is empty", "evidence": [3, 4], "reached": "placed", "caveat": "` + honesty.PlacedCaveat + `"},
			{"id": "s2-p0", "kind": "suggestion", "text": "add a clock", "evidence": [1], "reached": "played"}]`,
		"dropped":    `{"observations": 1, "proposals": 1, "unread": 0, "observationReasons": {"not-taken": 1}, "proposalReasons": {"not-taken": 1}}`,
		"comparison": `{"available": false, "pictures": 0, "differing": []}`,
	} {
		assert.JSONEq(t, want, string(got[name]), name)
	}
}

func headings(markdown string) []string {
	var found []string
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(line, "## ") {
			found = append(found, line)
		}
	}
	return found
}

func TestEverySectionEveryTime(t *testing.T) {
	sessions := memstore.New()
	for _, note := range [][]byte{encoded(t, quietNote(honesty.FirstSession)), []byte(`{"sess`), nil} {
		commit(t, sessions, note)
		rep, err := report.Load(t.Context(), sessions, 0)
		require.NoError(t, err)
		assert.Equal(t, headings(second(busyNote()).Markdown()), headings(rep.Markdown()))
		lines := strings.Split(strings.TrimSpace(rep.Text()), "\n")
		assert.Contains(t, lines[len(lines)-1], "cannot know")
	}
}

func TestNothingFoundIsSaidOnlyWhenNothingWasLost(t *testing.T) {
	const nothing = "It named none."
	assert.Contains(t, second(quietNote(honesty.Better)).Text(), nothing)
	for _, lose := range []func(*store.Note){
		func(n *store.Note) { n.Proposals = []honesty.Proposal{{Kind: honesty.Bug, Text: "x"}} },
		func(n *store.Note) { n.DroppedObservations = honesty.Drops{honesty.NotTaken: 1} },
		func(n *store.Note) { n.Unread = []string{"| bug |"} },
		func(n *store.Note) { n.PlanAnswered = false },
	} {
		n := quietNote(honesty.Better)
		lose(n)
		assert.NotContains(t, second(n).Text(), nothing)
	}
}

func TestWordsStayWords(t *testing.T) {
	n := quietNote(honesty.Better)
	n.Observations = []honesty.Observation{{Frame: 1, Text: "\x1b]0;x\a\n## Bugs\n![a](http://b) <b>\u202e"}}
	rep := second(n)
	assert.Contains(t, rep.Text(), "  - Picture 1: ]0;x ## Bugs ![a](http://b) <b>\n")
	assert.Contains(t, rep.Markdown(), `\]0;x \#\# Bugs !\[a\](http://b) \<b\> ([1](frames/0001.png))`)
}

func TestHistoryKeepsEverySession(t *testing.T) {
	sessions := memstore.New()
	for _, note := range [][]byte{encoded(t, quietNote(honesty.Better)), {}, nil, encoded(t, busyNote())} {
		commit(t, sessions, note)
	}
	running, err := sessions.Begin(t.Context())
	require.NoError(t, err)
	rows, err := report.History(t.Context(), sessions)
	require.NoError(t, err)
	require.NoError(t, running.Close())

	var got []string
	for _, r := range rows {
		got = append(got, fmt.Sprint(r.Session, " ", r.Stopped, " ", r.Summary, " ", r.Reversed, r.Frames))
	}
	assert.Equal(t, []string{
		"5  playing now false 0", "4 done worse true 5", "3 error interrupted false 1", "2 unreadable unreadable false 0", "1 done better false 5",
	}, got)

	_, err = report.Load(t.Context(), sessions, 6)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestInterleave(t *testing.T) {
	at := func(project string, session, minute int) report.Row {
		row := report.Row{Project: project, Session: session}
		if minute > 0 {
			row.StartedAt = time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC)
		}
		return row
	}
	a, b := []report.Row{at("a", 3, 30), at("a", 2, 0), at("a", 1, 10)}, []report.Row{at("b", 2, 20), at("b", 1, 5)}
	assert.Equal(t, []report.Row{a[0], b[0], a[1], a[2], b[1]}, report.Interleave(a, b))
}

func TestHandoffCarriesOnlyWhatWasChosen(t *testing.T) {
	rep := second(busyNote())
	message, err := rep.Handoff("S2-P2", "s2-p2")
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(message, "the vault is empty"))
	assert.Contains(t, message, honesty.PlacedCaveat)
	for _, other := range []string{"add a clock", "credits", "lobby", "worse"} {
		assert.NotContains(t, message, other)
	}
	for _, ids := range [][]string{nil, {"s2-p1"}, {"s2-p0", "s1-p0"}} {
		_, err := rep.Handoff(ids...)
		require.ErrorContains(t, err, "choose among s2-p2 and s2-p0")
	}
}

func Example() {
	ctx, sessions := context.Background(), memstore.New()
	recorder, err := sessions.Begin(ctx)
	if err != nil {
		log.Fatal(err)
	}
	// A session that ends without its note is still in the history.
	if err := recorder.Close(); err != nil {
		log.Fatal(err)
	}
	rows, err := report.History(ctx, sessions)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows[0].Session, rows[0].Summary)
	// Output: 1 interrupted
}

func ExampleReport_Handoff() {
	message, err := second(busyNote()).Handoff("s2-p0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(message)
	// Output:
	// Please work on the following, which I picked from playtest session 2.
	//
	// Preferences: only its taste, as it cannot judge fun
	// - add a clock
	//   Seen in picture 1: 0001.png.
	//
	// The pictures are in sessions/0002/frames
	//
	// The rest of the session is not here. If you need more than this, ask me instead of filling in the gaps.
}

func TestEachUnmeasuredInputKeepsItsOwnReason(t *testing.T) {
	n := quietNote(honesty.Better)
	n.Effects = []store.Effect{
		{Input: "left", Outcome: store.EffectUnmeasured, Reason: "time ran out"},
		{Input: "up", Outcome: store.EffectUnmeasured, Reason: "the browser crashed"},
		{Input: "right", Outcome: store.EffectUnmeasured, Reason: "time ran out"},
	}
	assert.Contains(t, second(n).Text(), "left; right, because time ran out.")
	assert.Contains(t, second(n).Text(), "up, because the browser crashed.")
}

func TestANoteWithNoBaselineGivesNoVerdict(t *testing.T) {
	n := quietNote(honesty.Better)
	n.Session, n.Baseline = 7, 0
	r := report.New(store.Entry{}, n)
	assert.Equal(t, honesty.FirstSession, r.Verdict)
	assert.Equal(t, 7, r.Session)
	assert.Equal(t, store.Finished, r.State)
}
