package store_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
)

// hearthNote has only the fields that Hearth requires.
const hearthNote = `{
  "session": 4, "steps": 3, "stopped": "budget",
  "startedAt": "2026-03-01T09:00:00.120Z", "finishedAt": "2026-03-01T09:02:00.000Z",
  "onTheChange": {"seen": "a wider gate", "verdict": "worse", "why": "it sticks"},
  "regression": "The tester did not say whether anything did.",
  "observations": [{"frame": 2, "text": "the gate sticks"}],
  "openQuestions": []
}`

func TestHearthsNoteOpens(t *testing.T) {
	for _, saved := range []string{hearthNote, "\uFEFF" + strings.ReplaceAll(hearthNote, "\n", "\r\n")} {
		n, err := store.ReadNote(strings.NewReader(saved))
		require.NoError(t, err)
		assert.True(t, n.ByHearth)
		assert.Equal(t, 3, n.Frames, "without frames, steps is the bound")
		assert.Empty(t, n.Regression, "Hearth's sentence for silence")
		assert.False(t, n.PlanAnswered, "it has no proposals, so it was never asked")
		assert.Equal(t, honesty.Worse, n.OnTheChange.Verdict)
	}
}

func TestANoteIsReadWholeOrNotAtAll(t *testing.T) {
	for _, c := range []struct{ old, next, why string }{
		{hearthNote, "", "not a whole note"},
		{hearthNote, "null", "lacks session"},
		{hearthNote, "[]", "not a whole note"},
		{"[]\n}", "[", "not a whole note"},
		{`"session": 4`, `"session": 4, "formatVersion": 2`, "upgrade"},
		{`"steps": 3`, `"steps": null`, "lacks steps"},
		{`"steps": 3`, `"steps": 3, "frames": 2000000000`, "2000000000 pictures"},
		{`"budget"`, `"bored"`, `unknown ending "bored"`},
		{`"worse"`, `"superb"`, `unknown verdict "superb"`},
		{`"why": "it sticks"`, `"how": ""`, "onTheChange"},
		{`"openQuestions": []`, `"openQuestions": null`, "lacks openQuestions"},
		{`"frame": 2, `, ``, "frame or text"},
		{`"frame": 2`, `"frame": 2, "reached": "flown"`, `"flown"`},
		{`"steps": 3`, `"steps": 3, "proposals": [{"kind": "rant", "text": "x"}]`, `"rant"`},
	} {
		n, err := store.ReadNote(strings.NewReader(strings.Replace(hearthNote, c.old, c.next, 1)))
		assert.Nil(t, n)
		assert.ErrorContains(t, err, c.why)
	}
}

func TestOurNoteSatisfiesHearthsReader(t *testing.T) {
	note := store.Note{
		Session: 1, Stopped: store.EndedError,
		StartedAt:   store.Time{Time: time.Date(2026, 3, 1, 10, 0, 0, 0, time.FixedZone("", 3600))},
		OnTheChange: store.OnTheChange{Verdict: honesty.FirstSession},
		Proposals:   []honesty.Proposal{{Kind: honesty.Bug, Text: "unanchored"}},
	}
	data, err := note.Encode()
	require.NoError(t, err)
	assert.NotContains(t, string(data), "null")
	var fields map[string]any
	require.NoError(t, json.Unmarshal(data, &fields))
	assert.Equal(t, "2026-03-01T09:00:00.000Z", fields["startedAt"])
	assert.Equal(t, map[string]any{"seen": "", "verdict": "first-session", "why": ""}, fields["onTheChange"])
	for _, name := range []string{"session", "steps", "finishedAt", "stopped", "regression", "observations", "openQuestions", "formatVersion"} {
		assert.Contains(t, fields, name)
	}
}

func FuzzReadNote(f *testing.F) {
	f.Add([]byte(hearthNote))
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := store.ReadNote(bytes.NewReader(data))
		if err != nil {
			return
		}
		encoded, err := n.Encode()
		require.NoError(t, err)
		again, err := store.ReadNote(bytes.NewReader(encoded))
		require.NoError(t, err)
		reencoded, err := again.Encode()
		require.NoError(t, err)
		require.Equal(t, string(encoded), string(reencoded))
	})
}

func ExampleReadNote() {
	note, err := store.ReadNote(strings.NewReader(hearthNote))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(note.Session, note.OnTheChange.Verdict)

	_, err = store.ReadNote(strings.NewReader(`{"session": 4}`))
	fmt.Println(err)
	// Output:
	// 4 worse
	// it lacks steps
}

func TestAMarshalledNoteIsNotTakenForHearths(t *testing.T) {
	ours := store.Note{Session: 1, Stopped: store.EndedDone}
	ours.OnTheChange.Verdict = honesty.FirstSession
	data, err := json.Marshal(ours)
	require.NoError(t, err)
	read, err := store.ReadNote(bytes.NewReader(data))
	require.NoError(t, err)
	assert.False(t, read.ByHearth)
}

// Hearth reads an empty list of proposals as "nothing worth changing".
func TestASessionThatWasNotAskedForAPlanShowsHearthNoCleanBill(t *testing.T) {
	note, err := store.ReadNote(strings.NewReader(hearthNote))
	require.NoError(t, err)
	note.Frames = 4
	for answered, want := range map[bool]int{false: 1, true: 0} {
		note.PlanAnswered = answered
		data, err := json.Marshal(note)
		require.NoError(t, err)
		var hearth struct{ Proposals []honesty.Proposal }
		require.NoError(t, json.Unmarshal(data, &hearth))
		assert.Len(t, hearth.Proposals, want)

		read, err := store.ReadNote(bytes.NewReader(data))
		require.NoError(t, err)
		assert.Empty(t, read.Proposals)
	}
}
