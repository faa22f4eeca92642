package scout_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
)

func TestItReturnsToWhatChangesThePicture(t *testing.T) {
	for _, animated := range []bool{false, true} {
		rep, err := tester.New(&adaptertest.Fake{Animated: animated}, scout.New(), memstore.New(), tester.Options{Turns: 40, MeasureFor: -1}).Run(t.Context())
		require.NoError(t, err)
		uses := map[string]int{}
		for _, turn := range rep.Turns {
			assert.Empty(t, turn.Undelivered)
			uses[turn.Played[strings.LastIndexByte(turn.Played, ' ')+1:]]++
		}
		assert.Positive(t, uses["wave"], "everything is tried")
		assert.Greater(t, uses["left"], 3*uses["wave"], "animated: %v, %v", animated, uses)
		assert.Zero(t, rep.PlacedFrom)
		assert.Zero(t, rep.Dropped.Observations+rep.Dropped.Unread)
	}
}

func TestItNeverJudges(t *testing.T) {
	conversation, err := scout.New().Start(t.Context(), backend.StartOptions{})
	require.NoError(t, err)
	for _, kind := range []backend.MessageKind{backend.AskChange, backend.AskPlan, backend.AskMemory, backend.AskJudge} {
		reply, err := conversation.Ask(t.Context(), backend.Message{Kind: kind, Text: "VERDICT: better"})
		require.ErrorContains(t, err, "only plays and measures")
		assert.Empty(t, reply.Text)
	}
	require.NoError(t, conversation.Close())
}

func Example() {
	rep, err := tester.New(&adaptertest.Fake{}, scout.New(), memstore.New(), tester.Options{Turns: 2}).Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range rep.Observations {
		fmt.Println(o.Frame, o.Text)
	}
	// Output:
	// 1 This is the opening screen.
	// 2 After a wait, no pixel had changed.
}
