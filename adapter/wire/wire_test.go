package wire_test

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/wire"
)

// impatient is for games that never answer. It leaves a loaded machine time
// for the replies that do come.
var impatient = wire.Options{Timeout: 2 * time.Second, Wait: time.Millisecond}

func TestTraits(t *testing.T) {
	for addr, want := range map[string]adapter.Traits{
		"127.0.0.1:7777":        {Location: "tcp://127.0.0.1:7777"},
		"TCP://LocalHost:7777/": {Location: "tcp://LocalHost:7777"},
		"[::1]:7777":            {Location: "tcp://[::1]:7777"},
		"game.example:7777":     {Location: "tcp://game.example:7777", Remote: true},
		"tcp://192.0.2.1:7777":  {Location: "tcp://192.0.2.1:7777", Remote: true},
	} {
		assert.Equal(t, want, wire.New(addr, wire.Options{}).Traits())
	}
}

func TestABadAddressNamesTheForm(t *testing.T) {
	for _, addr := range []string{"", "7777", "tcp://localhost", "localhost:0", "localhost:70000", "localhost:http"} {
		_, err := wire.New(addr, wire.Options{}).Open(t.Context(), adapter.OpenOptions{})
		requireOurs(t, "write tcp://HOST:PORT", err)
	}
}

// It is not parallel, since another test's game could be given the free port.
func TestNothingListening(t *testing.T) {
	s := basic().serve(t)
	known := s.adapter(impatient)
	g, err := known.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	require.NoError(t, g.Close())
	require.NoError(t, s.Close())

	_, err = s.adapter(impatient).Open(t.Context(), adapter.OpenOptions{})
	requireOurs(t, "start the game first", err)
	for range 2 {
		_, err = known.Open(t.Context(), adapter.OpenOptions{})
		requireFault(t, adapter.FaultGone, err)
	}
}

func TestOpenWaitsForAGameThatIsStarting(t *testing.T) {
	s := basic().serve(t)
	require.NoError(t, s.Close())
	opened := make(chan error)
	go func() {
		g, err := s.adapter(wire.Options{Wait: time.Minute}).Open(t.Context(), adapter.OpenOptions{})
		if err == nil {
			err = g.Close()
		}
		opened <- err
	}()
	time.Sleep(50 * time.Millisecond)
	listen(t, s.Addr().String(), basic().handle)
	require.NoError(t, <-opened)
}

func TestOpenOutlastsAGameOnItsWayOut(t *testing.T) {
	var hellos atomic.Int64
	a := basic().except(t, "hello", func(c net.Conn) {
		if hellos.Add(1)%3 == 0 {
			say(c, `{"ok": false}`+"\n")
			return
		}
		_ = c.Close()
	}).adapter(wire.Options{Wait: time.Minute, Timeout: time.Minute})
	for range 2 {
		g, err := a.Open(t.Context(), adapter.OpenOptions{})
		require.NoError(t, err)
		require.NoError(t, g.Close())
	}
}

func TestWhatNeverAnsweredIsNotAGameThatFailed(t *testing.T) {
	t.Parallel()
	for want, do := range map[string]func(net.Conn){
		`it did not answer "hello" within 2s: check that it is the game`: func(net.Conn) {},
		`closed the connection instead of answering "hello": check that`: func(c net.Conn) { _ = c.Close() },
		`it sent "HTTP/1.1 400"`: func(c net.Conn) { say(c, "HTTP/1.1 400\n") },
	} {
		_, err := basic().except(t, "hello", do).adapter(impatient).Open(t.Context(), adapter.OpenOptions{})
		requireOurs(t, want, err)
	}
}

func TestANegativeTimeoutIsNoHang(t *testing.T) {
	_, err := basic().serve(t).open(t, wire.Options{Timeout: -1}).Step(t.Context(), move("left"))
	require.NoError(t, err)
}

func TestOneRunAtATime(t *testing.T) {
	a := basic().serve(t).adapter(wire.Options{})
	g, err := a.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	_, err = a.Open(t.Context(), adapter.OpenOptions{})
	requireOurs(t, "one run at a time", err)
	require.NoError(t, g.Close())
	_, err = g.Step(t.Context(), move("left"))
	requireOurs(t, "closed", err)
}

func TestAGameThatFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		do   func(net.Conn)
		kind adapter.FaultKind
	}{
		"hangs":              {func(net.Conn) {}, adapter.FaultHang},
		"closes":             {func(c net.Conn) { _ = c.Close() }, adapter.FaultGone},
		"dies in mid-answer": {func(c net.Conn) { say(c, `{"ok": tr`); _ = c.Close() }, adapter.FaultGone},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := basic().except(t, "step", c.do).open(t, impatient).Step(t.Context(), move("left"))
			requireFault(t, c.kind, err)
		})
	}
}

func TestAGameThatCrashesInResetDidNotLoad(t *testing.T) {
	for _, game := range []replies{basic(), extended()} {
		a := game.with("reset", `{"ok": false, "crash": true, "error": "no level", "source": "main.lua:3"}`).serve(t).adapter(wire.Options{})
		for range 2 { // a failed Open leaves no run open
			_, err := a.Open(t.Context(), adapter.OpenOptions{})
			requireFault(t, adapter.FaultLoad, err)
			assert.ErrorContains(t, err, "no level (main.lua:3)")
		}
	}
}

func TestALineWithNoEnd(t *testing.T) {
	t.Parallel()
	flood := func(chunk string) func(net.Conn) {
		return func(c net.Conn) {
			for chunk := strings.Repeat(chunk, 1<<16); say(c, chunk); {
				continue
			}
		}
	}
	for name, c := range map[string]struct {
		do   func(net.Conn)
		opts wire.Options
		want string
	}{
		"endless":       {flood("x"), wire.Options{Timeout: time.Minute}, "limit of 8 MiB"},
		"endless blank": {flood("\n"), wire.Options{Timeout: time.Minute}, "limit of 8 MiB"},
		"unfinished":    {func(c net.Conn) { say(c, `{"ok": true}`) }, impatient, "end each reply with a line feed"},
		"trickling": {func(c net.Conn) {
			for say(c, "x") {
				time.Sleep(10 * time.Millisecond)
			}
		}, impatient, "the line had no end after 2s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := basic().except(t, "step", c.do).open(t, c.opts).Step(t.Context(), move("left"))
			requireOurs(t, c.want, err)
		})
	}
}

func TestGarbageIsAClearError(t *testing.T) {
	state := func(json string) string { return `{"ok": true, "render": "", "state": ` + json + `}` }
	for _, c := range []struct{ line, want string }{
		{"HTTP/1.1 400 Bad Request", `it is not a JSON object; it sent "HTTP/1.1 400 Bad Request"`},
		{"\x1b[2J\xff", `it sent "\x1b[2J\xff"`},
		{"null", "not a JSON object"},
		{`{'ok': True}`, "invalid character"},
		{`{"state": {}}`, `it has no "ok"`},
		{`{"ok": "yes"}`, `in "ok", true or false is wanted`},
		{`{"ok": true, "render": ["#"]}`, `in "render", a string is wanted`},
		{state("1NaN"), "invalid character"},
		{state("NaN1"), "invalid character"},
		{"{\"ok\": true}\nenemy spawned", `followed by "enemy spawned\n"`},
		{state(strings.Repeat("[", 100_000)), "deeper than the limit of 64"},
		{state("[" + strings.Repeat("{},", 200_000) + "0]"), "objects and arrays than the limit of 200000"},
		{state("[" + strings.Repeat("0,", 200_000) + "0]"), "limit of 200000 values"},
		{state(`{"` + strings.Repeat("k", 1<<20) + `": [` + strings.Repeat("0,", 50_000) + "0]}"), "16 MiB for their names"},
		{`{"ok": true, "state": {}, "render": "` + strings.Repeat(".", 3000) + `"}`, "3000x3 cells, and the limit is 2048"},
	} {
		_, err := stepOnce(t, basic().with("step", c.line))
		requireOurs(t, c.want, err)
		assert.Less(t, len(err.Error()), 400)
	}
}

func TestACancelledContextEndsTheWait(t *testing.T) {
	forever := wire.Options{Timeout: time.Hour, Wait: time.Hour}
	t.Run("for a reply", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		g := extended().except(t, "picture", func(net.Conn) { cancel() }).open(t, forever)
		_, err := g.Picture(ctx)
		require.Equal(t, context.Canceled, err)
		_, err = g.Step(t.Context(), adapter.Step{})
		require.Error(t, err, "a late picture must not pass for the step's reply")
	})
	t.Run("for a listener", func(t *testing.T) {
		s := basic().serve(t)
		require.NoError(t, s.Close())
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		defer cancel()
		_, err := s.adapter(forever).Open(ctx, adapter.OpenOptions{})
		require.Equal(t, context.DeadlineExceeded, err)
	})
}
