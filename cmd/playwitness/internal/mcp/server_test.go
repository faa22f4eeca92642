package mcp

import (
	"encoding/json"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/picture"
)

// allTools returns the tools as a client sees them.
func allTools(t *testing.T) (tools []*sdk.Tool) {
	t.Helper()
	ours, theirs := sdk.NewInMemoryTransports()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), ours, Options{}) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	require.NoError(t, err)
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		tools = append(tools, tool)
	}
	require.NoError(t, session.Close())
	require.NoError(t, <-served)
	return tools
}

// Codex runs a tool unasked only if it reads, or neither destroys nor reaches out.
func TestOnlyTheToolsThatCostMoneyOrDeleteNeedApproval(t *testing.T) {
	var needApproval []string
	for _, tool := range allTools(t) {
		hints := tool.Annotations
		require.NotNil(t, hints, tool.Name)
		require.NotNil(t, hints.OpenWorldHint, tool.Name)
		if !hints.ReadOnlyHint && (*hints.DestructiveHint || *hints.OpenWorldHint) {
			needApproval = append(needApproval, tool.Name)
		}
	}
	assert.Equal(t, []string{"ci", "play", "prune"}, needApproval)
}

func noise(t *testing.T, width, height int) backend.Picture {
	t.Helper()
	img := image.NewGray(image.Rect(0, 0, width, height))
	_, err := rand.NewChaCha8([32]byte{}).Read(img.Pix)
	require.NoError(t, err)
	data, err := picture.Encode(img)
	require.NoError(t, err)
	return backend.Picture{Label: "Picture 1", PNG: data}
}

func TestAResultsPicturesStayBelowAMegabyte(t *testing.T) {
	small, large := noise(t, 64, 64), noise(t, 960, 540)
	content, err := pictureContent(append(slices.Repeat([]backend.Picture{large}, 3), small))
	require.NoError(t, err)
	sent, err := json.Marshal(content)
	require.NoError(t, err)
	assert.Less(t, len(sent), 850_000)
	assert.Contains(t, content[0].(*sdk.TextContent).Text, "Picture 1 (960x540, shown at ")
	assert.Equal(t, &sdk.ImageContent{Data: small.PNG, MIMEType: "image/png"}, content[7])
}
