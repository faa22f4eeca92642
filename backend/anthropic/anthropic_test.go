package anthropic_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/anthropic"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connect(url string) backend.ModelBackend {
	return anthropic.New(anthropic.Options{BaseURL: url, APIKey: mockapi.Key})
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, chattest.Harness(t, connect))
}

func TestLongSession(t *testing.T) {
	t.Parallel()
	chattest.LongSession(t, 130, 16, 16, connect)
}

func TestEachRequestExtendsTheCachedOneBefore(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Response{Thinking: "TAP: left?", Text: "WAIT"}))
	conv := chattest.Converse(t, connect(s.URL+"/v1/"))
	before := []json.RawMessage{}
	for n := 1; n <= 3; n++ {
		reply, err := conv.Ask(t.Context(), chattest.Turn(t, n, 16, 16))
		require.NoError(t, err)
		assert.Equal(t, "WAIT", reply.Text)

		var sent struct {
			Messages     []json.RawMessage
			CacheControl struct{ Type string } `json:"cache_control"`
		}
		body := s.Requests()[n-1].Body
		require.NoError(t, json.Unmarshal([]byte(body), &sent))
		assert.Equal(t, "ephemeral", sent.CacheControl.Type)
		assert.Equal(t, before, sent.Messages[:len(before)])
		assert.NotContains(t, body, "thinking")
		before = sent.Messages
	}
}

func TestTokensWrittenToTheCacheCountAsInput(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Response{Status: http.StatusOK, Body: `{"stop_reason": "end_turn", "content": [{"type": "text", "text": "WAIT"}],
		"usage": {"input_tokens": 3, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 5000, "output_tokens": 7}}`}))
	reply, err := chattest.Converse(t, connect(s.URL)).Ask(t.Context(), backend.Message{Text: "Go."})
	require.NoError(t, err)
	assert.Equal(t, backend.Usage{Input: 903, Cached: 5000, Output: 7}, reply.Usage)
}

func TestTheEnvironmentIsNotRead(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	t.Setenv("ANTHROPIC_API_KEY", "from-the-environment")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "from-the-environment")
	_, err := chattest.Converse(t, anthropic.New(anthropic.Options{BaseURL: s.URL})).Ask(t.Context(), backend.Message{Text: "Go."})
	require.NoError(t, err)
	assert.Empty(t, s.Requests()[0].Key)

	_, err = anthropic.New(anthropic.Options{}).Start(t.Context(), backend.StartOptions{})
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorAuth).Fix, "ANTHROPIC_API_KEY")
}

func TestARedirectDoesNotGetTheKey(t *testing.T) {
	other := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	s := mockapi.Serve(t, mockapi.Script(mockapi.Response{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {other.URL + "/v1/messages"}}}))
	_, err := chattest.Converse(t, connect(s.URL)).Ask(t.Context(), backend.Message{Text: "Go."})
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorRejected).Text, "redirect to "+other.URL)
	assert.Empty(t, other.Requests())
}

func TestAnHoursWaitEndsTheCall(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Fail(http.StatusTooManyRequests, "rate_limit_error", "Slow down.").RetryAfter("3600")))
	_, err := chattest.Converse(t, connect(s.URL)).Ask(t.Context(), backend.Message{Text: "Go."})
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorUnavailable).Text, "asks to wait 1h0m0s")
	assert.Len(t, s.Requests(), 1)
}

func TestAFamilysNameBecomesAnID(t *testing.T) {
	// The API knows only the id, and a gateway may know only the name.
	for _, known := range []string{"claude-opus-5-6", "Opus"} {
		s := mockapi.Serve(t, func(r mockapi.Request) mockapi.Response {
			if r.Model != known {
				return mockapi.Fail(http.StatusNotFound, "not_found_error", "model: "+r.Model)
			}
			return mockapi.Say("WAIT")
		})
		conv := chattest.Converse(t, anthropic.New(anthropic.Options{BaseURL: s.URL, Model: "Opus"}))
		_, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
		require.NoError(t, err)
		assert.Equal(t, known, conv.Player().Name)
	}
}
