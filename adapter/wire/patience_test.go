package wire

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

// slowGame returns a run whose game takes the given time over each reply,
// on a machine that has the given share of a processor to spare.
func slowGame(t *testing.T, share float64, delay func(request string) time.Duration) *extendedRun {
	t.Helper()
	ours, theirs := net.Pipe()
	go func() {
		for lines := bufio.NewScanner(theirs); lines.Scan(); {
			select {
			case <-time.After(delay(lines.Text())):
				_, _ = io.WriteString(theirs, `{"ok": true}`+"\n") // the run may have given up
			case <-t.Context().Done():
			}
		}
	}()
	c := newConn(ours, 10*time.Second)
	c.share = func() float64 { return share }
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return &extendedRun{conn: c, batch: maxTicks}
}

func TestABusyMachineIsNotAHang(t *testing.T) {
	for _, c := range []struct {
		share float64
		delay time.Duration
		want  string
	}{
		{1, 11 * time.Second, `the game hung: it did not answer "advance" within 10s`},
		{0.5, 11 * time.Second, "the game hung"},
		{0.1, 35 * time.Second, ""},
		{0.1, time.Hour, "the game hung"},
		{0.01, time.Hour, "too busy to tell"},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := slowGame(t, c.share, func(string) time.Duration { return c.delay }).Step(t.Context(), adapter.Step{Ticks: 1})
			if c.want == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, c.want)
			if c.share < 0.1 {
				assert.NotErrorAs(t, err, new(*adapter.Fault))
			}
		})
	}
}

func TestTimeInWhichWeWereStoppedDoesNotCount(t *testing.T) {
	p := patience{timeout: 10 * time.Second, share: func() float64 { return 1 }}
	again, err := p.expired(time.Minute)
	require.NoError(t, err)
	assert.True(t, again)
}

func TestASlowGameGetsFewerTicksAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		total := 0
		run := slowGame(t, 1, func(request string) time.Duration {
			var r struct{ Ticks int }
			assert.NoError(t, json.Unmarshal([]byte(request), &r))
			total += r.Ticks
			return time.Duration(r.Ticks) * time.Second
		})
		for _, ticks := range []int{2, 60} {
			_, err := run.Step(t.Context(), adapter.Step{Ticks: ticks})
			require.NoError(t, err)
		}
		assert.Equal(t, 62, total)
	})
}
