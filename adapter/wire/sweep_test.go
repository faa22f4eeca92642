package wire_test

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/wire"
	"github.com/playwitness/playwitness/tester/sweep"
)

func sweepOnce(ctx context.Context, s *server, opts wire.Options) (*sweep.Report, error) {
	return sweep.Run(ctx, s.adapter(opts), sweep.Options{Seeds: 1, Steps: 5, Bots: []string{"mash"}})
}

func TestASweepFindsAGameThatFails(t *testing.T) {
	t.Parallel()
	for kind, do := range map[sweep.Kind]func(net.Conn){
		sweep.Crash: func(c net.Conn) { _ = c.Close() },
		sweep.Hang:  func(net.Conn) {},
	} {
		rep, err := sweepOnce(t.Context(), basic().except(t, "step", do), impatient)
		require.NoError(t, err)
		require.Len(t, rep.Findings, 1)
		assert.Equal(t, kind, rep.Findings[0].Kind)
	}
}

func TestASweepReportsAGameThatDiesForGood(t *testing.T) {
	t.Parallel()
	// It keeps its port, which another test's game could otherwise be given.
	var dead atomic.Bool
	game := basic()
	s := listen(t, "127.0.0.1:0", func(cmd string, request []byte, c net.Conn) {
		if dead.CompareAndSwap(false, cmd == "step"); dead.Load() {
			_ = c.Close()
			return
		}
		game.handle(cmd, request, c)
	})
	rep, err := sweepOnce(t.Context(), s, impatient)
	require.NoError(t, err)
	require.Len(t, rep.Findings, 1)
	assert.Equal(t, sweep.Crash, rep.Findings[0].Kind)
	assert.Zero(t, rep.Findings[0].Repro.Reproduced, "a game that is not there reproduces nothing")
}

func TestASweepOfABrokenReplyIsInconclusive(t *testing.T) {
	t.Parallel()
	for want, reply := range map[string]string{
		"not a JSON object":     "<html>\n",
		"longer than the limit": strings.Repeat("x", 9<<20),
	} {
		rep, err := sweepOnce(t.Context(), basic().except(t, "step", func(c net.Conn) { say(c, reply) }), wire.Options{})
		requireOurs(t, want, err)
		assert.Equal(t, sweep.Inconclusive, rep.Outcome)
		assert.Contains(t, rep.Reason, want)
		assert.Empty(t, rep.Findings)
	}
}
