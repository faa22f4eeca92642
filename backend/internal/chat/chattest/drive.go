package chattest

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/internal/picture"
)

// Instructions is the system prompt of the conversations that [Converse] starts.
const Instructions = "You test a game."

// Converse starts a conversation for the length of a test.
func Converse(tb testing.TB, b backend.ModelBackend) backend.Conversation {
	tb.Helper()
	conv, err := b.Start(tb.Context(), backend.StartOptions{System: Instructions})
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, conv.Close()) })
	return conv
}

// Turn returns turn n, with a picture of noise: no two are alike, and none
// compresses.
func Turn(tb testing.TB, n, width, height int) backend.Message {
	tb.Helper()
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	random := rand.New(rand.NewPCG(uint64(n), 0))
	for i := range img.Pix {
		img.Pix[i] = byte(random.Uint32())
		if i%4 == 3 {
			img.Pix[i] = 0xff
		}
	}
	data, err := picture.Encode(img)
	require.NoError(tb, err)
	pictures := []backend.Picture{{Label: fmt.Sprintf("Picture %d", n), PNG: data}}
	return backend.Message{Kind: backend.AskTurn, Text: fmt.Sprintf("This is turn %d.", n), Pictures: pictures}
}

// Failure requires that err is a backend's error of the given kind.
func Failure(tb testing.TB, err error, kind backend.ErrorKind) backend.Error {
	tb.Helper()
	var failure *backend.Error
	require.ErrorAs(tb, err, &failure)
	require.Equal(tb, kind, failure.Kind, "%v", err)
	return *failure
}

// LongSession plays turns of noise and checks each request. The mock enforces
// the providers' limits; this adds that no text is lost, that the pictures are
// append-only unless the model is told, and that the owner is told once.
func LongSession(tb testing.TB, turns, width, height int, connect func(url string) backend.ModelBackend) {
	tb.Helper()
	s := mockapi.Serve(tb, mockapi.Script(mockapi.Say("Noise.\nWAIT")))
	conv := Converse(tb, connect(s.URL))
	var warnings []string
	var before mockapi.Request
	var cuts, largest int
	for n := 1; n <= turns; n++ {
		m := Turn(tb, n, width, height)
		reply, err := conv.Ask(tb.Context(), m)
		require.NoError(tb, err, "turn %d", n)
		warnings = append(warnings, reply.Warnings...)

		require.Len(tb, s.Requests(), n)
		req := s.Requests()[n-1]
		for _, text := range []string{Instructions, "This is turn 1.", m.Text} {
			require.Contains(tb, req.Text(), text)
		}
		if kept := len(before.Images()); len(req.Images()) == kept+1 {
			require.True(tb, slices.EqualFunc(before.Images(), req.Images()[:kept], bytes.Equal), "turn %d changed a picture", n)
		} else {
			require.Contains(tb, req.Last().Text, "has just lost", "turn %d", n)
			cuts++
		}
		before, largest = req, max(largest, req.Size)
	}
	assert.Len(tb, warnings, min(cuts, 1))
	assert.LessOrEqual(tb, cuts, turns/10, "the cache is lost too often")
	assert.Less(tb, largest, 20_000_000)
	tb.Logf("%d turns of %dx%d: %d cuts, %d pictures at the end, largest request %.1f MB", turns, width, height, cuts, len(before.Images()), float64(largest)/1e6)
}
