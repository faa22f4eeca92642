package openai_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/backend/openai"
	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestASessionFitsOllama(t *testing.T) {
	const k = 1 << 10
	for name, tc := range map[string]struct {
		server  mockapi.Ollama
		context int
	}{
		"the default is raised":      {mockapi.Ollama{Context: 4 * k, Largest: 128 * k, Memory: 128 * k}, 48 * k},
		"the owner's larger one":     {mockapi.Ollama{Context: 64 * k, Largest: 128 * k, Memory: 128 * k}, 64 * k},
		"a model that has no more":   {mockapi.Ollama{Context: 4 * k, Largest: 8 * k, Memory: 128 * k}, 8 * k},
		"a machine that has no more": {mockapi.Ollama{Context: 4 * k, Largest: 128 * k, Memory: 4 * k}, 4 * k},
	} {
		t.Run(name, func(t *testing.T) {
			var seen mockapi.Request
			tc.server.Model = "m"
			s := mockapi.ServeOllama(t, tc.server, func(r mockapi.Request) mockapi.Response {
				seen = r
				return mockapi.Say(strings.Repeat("I see a cave. ", 50) + "\nWAIT")
			})
			conv := chattest.Converse(t, connect(s.URL))
			var warnings string
			for n := 1; n <= 28; n++ {
				m := chattest.Turn(t, n, 8, 8)
				reply, err := conv.Ask(t.Context(), m)
				require.NoError(t, err, "turn %d", n)
				warnings += strings.Join(reply.Warnings, "\n")
				require.Contains(t, seen.Text(), "This is turn 1.", "Ollama itself has dropped nothing")
				require.Equal(t, m.Pictures[0].PNG, seen.Images()[len(seen.Images())-1])
			}
			assert.Equal(t, tc.context, seen.Context)
			if tc.context >= 48*k {
				assert.Len(t, seen.Images(), 28)
				assert.Empty(t, warnings)
				return
			}
			assert.Contains(t, warnings, fmt.Sprintf("a context of only %d tokens", tc.context))
			assert.Contains(t, warnings, "no longer saw the oldest pictures")
			assert.Equal(t, tc.context == 4*k, strings.Contains(warnings, "no longer saw its oldest messages"))
		})
	}
}

func TestLMStudioWithoutV1(t *testing.T) {
	s := mockapi.ServeLMStudio(t, mockapi.Script(mockapi.Say("WAIT")), "llava")
	for model, want := range map[string]string{"": "llava", "m": "m"} {
		_, err := ask(t, openai.New(openai.Options{BaseURL: s.URL, Model: model}))
		require.NoError(t, err)
		assert.Equal(t, want, s.Requests()[len(s.Requests())-1].Model)
	}
	_, err := ask(t, openai.New(openai.Options{BaseURL: s.URL + "/api", Model: "m"}))
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorRejected).Text, "no such model or endpoint")
}

func TestClaudeThroughARouterIsCached(t *testing.T) {
	refusal := mockapi.Fail(http.StatusBadRequest, "invalid_request_error", "Unknown field: cache_control")
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT"), refusal, mockapi.Say("WAIT")))
	conv := chattest.Converse(t, openai.New(openai.Options{BaseURL: s.URL + "/v1", APIKey: mockapi.Key, Model: "anthropic/claude-sonnet-5.6"}))
	for range 2 {
		_, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
		require.NoError(t, err)
	}
	assert.Contains(t, s.Requests()[0].Body, `"cache_control":{"type":"ephemeral"}`)
	assert.Equal(t, mockapi.Key, s.Requests()[0].Key)
	assert.NotContains(t, s.Requests()[2].Body, "cache_control", "a router that refuses it gets the request without")
}
