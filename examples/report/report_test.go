package report_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

var update = flag.Bool("update", false, "rewrite report.md from the note")

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

func TestTheNoteOpensWholeAndGivesTheReport(t *testing.T) {
	stored := read(t, "note.json")
	note, err := store.ReadNote(bytes.NewReader(stored))
	require.NoError(t, err)
	again, err := note.Encode()
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))

	markdown := report.New(store.Entry{ID: 2, State: store.Finished}, note).Markdown()
	if *update {
		require.NoError(t, os.WriteFile("report.md", []byte(markdown), 0o644))
	}
	assert.Equal(t, string(read(t, "report.md")), markdown)
}

func TestTheTapeOpensWhole(t *testing.T) {
	stored := read(t, "tape.json")
	tape, err := adapter.ReadTape(bytes.NewReader(stored))
	require.NoError(t, err)
	again, err := json.Marshal(tape)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))
}
