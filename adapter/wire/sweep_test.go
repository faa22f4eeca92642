package wire_test

import (
	"context"
	"net"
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
	dying := make(chan *server, 1)
	s := basic().except(t, "step", func(c net.Conn) { _, _ = (<-dying).Close(), c.Close() })
	dying <- s
	rep, _ := sweepOnce(t.Context(), s, impatient)
	assert.NotEqual(t, sweep.Clean, rep.Outcome)
	seen := append(rep.Findings, rep.Unconfirmed...)
	require.Len(t, seen, 1)
	assert.Equal(t, sweep.Crash, seen[0].Kind)
	assert.Zero(t, seen[0].Repro.Reproduced, "a game that is not there reproduces nothing")
}

func TestASweepOfGarbageIsInconclusive(t *testing.T) {
	rep, err := sweepOnce(t.Context(), basic().with("step", "<html>").serve(t), wire.Options{})
	requireOurs(t, "not a JSON object", err)
	assert.Equal(t, sweep.Inconclusive, rep.Outcome)
	assert.Empty(t, rep.Findings)
}
