package chrome

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCallEnds(t *testing.T) {
	c := newConn()
	answered, refused := c.send("tab", "A", nil), c.send("tab", "B", nil)
	orphaned, unanswered := c.send("worker", "C", nil), c.send("", "D", nil)
	c.endSession("worker")
	var events []string
	pipe := strings.Join([]string{
		`{"id":2,"error":{"message":"no"}}`, `{"method":"Event"}`, `{"id":3,"result":{}}`, `{"id":1,"result":{"text":"half a pair: \ud83d"}}`, `{"id":4,"res`,
	}, "\x00")
	c.end(c.read(strings.NewReader(pipe), func(event message) {
		assert.False(t, answered.ready(), "an answer overtook an event")
		events = append(events, event.Method)
	}))

	assert.Equal(t, []string{"Event"}, events)
	var result struct {
		Text string `json:"text"`
	}
	require.NoError(t, decode(answered.value, &result))
	assert.Equal(t, "half a pair: \ufffd", result.Text)
	assert.EqualError(t, refused.err, "no")
	assert.ErrorIs(t, orphaned.err, errTabGone)
	assert.ErrorIs(t, unanswered.err, errBrowserGone)
	assert.ErrorIs(t, c.send("", "E", nil).err, errBrowserGone)
}

func TestWhyABrowserDidNotStart(t *testing.T) {
	const refusal = "[FATAL:zygote_host_impl_linux.cc] No usable sandbox!\nmore"
	assert.ErrorIs(t, launchFailure(errBrowserGone, refusal, true), errNoSandbox)
	assert.EqualError(t, launchFailure(errBrowserGone, refusal, false), "[FATAL:zygote_host_impl_linux.cc] No usable sandbox!")
	assert.NotErrorIs(t, launchFailure(errBrowserGone, "InitializeSandbox() called with multiple threads", true), errNoSandbox)
	timeout := errors.New("too slow")
	assert.Equal(t, timeout, launchFailure(timeout, refusal, true), "only a browser that has exited is tried without its sandbox")
}
