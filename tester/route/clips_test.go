package route_test

import (
	"bytes"
	"image/gif"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/route"
)

func TestALostRoutesClipShowsBothBuilds(t *testing.T) {
	t.Parallel()
	game := newHopper().with(func(h *hopper) { h.shim = true })
	opts := route.RunOptions{Options: project(t, game), Names: []string{"level-2"}, Clips: true}
	opts.RepairFor = -1
	width := func() int {
		// It is the route before that is lost.
		result := run(t, game.with(func(h *hopper) { h.jump /= 2 }), opts).Routes[0]
		require.Equal(t, route.Lost, result.Status)
		data, err := os.ReadFile(filepath.Join(opts.Project, result.Clip))
		require.NoError(t, err, result.ClipNote)
		size, err := gif.DecodeConfig(bytes.NewReader(data))
		require.NoError(t, err)
		return size.Width
	}
	assert.Equal(t, 360, width())
	opts.Against = game
	assert.Greater(t, width(), 2*360)
}
