package slots_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/web/launch"
)

// The checklist blames the game for a jackpot that does not come, wherever its repeat begins.
func TestAnyTwelveSpinsHoldAJackpot(t *testing.T) {
	t.Parallel()
	server, err := launch.Start(t.Context(), launch.Options{Start: "node server.js --port ${port}"})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })

	var reply struct {
		Token string
		Reels []string
	}
	call := func(name string, fields map[string]any) {
		body, err := json.Marshal(fields)
		require.NoError(t, err)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/api/"+name, bytes.NewReader(body))
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer func() { require.NoError(t, response.Body.Close()) }()
		require.Less(t, response.StatusCode, http.StatusBadRequest)
		require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	}
	player := map[string]any{"name": "Nemo", "country": "Portugal", "email": "nemo@example.com", "password": "twenty-thousand"}
	call("register", player)
	call("login", player)

	for spin, dry := 1, 0; spin <= 120; spin++ {
		call("spin", map[string]any{"token": reply.Token, "bet": 1})
		if dry++; slices.Equal(reply.Reels, []string{"pearl", "pearl", "pearl"}) {
			dry = 0
		}
		require.Less(t, dry, 12, "spins without a jackpot, at spin %d", spin)
	}
}
