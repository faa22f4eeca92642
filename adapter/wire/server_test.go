package wire_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const everything = ^adapter.Sense(0)

// server is a game on a loopback socket.
type server struct {
	net.Listener
	mu       sync.Mutex
	requests []string
}

// handler answers one request by writing to the connection.
type handler func(cmd string, request []byte, c net.Conn)

func listen(tb testing.TB, addr string, handle handler) *server {
	tb.Helper()
	l, err := net.Listen("tcp", addr)
	require.NoError(tb, err)
	s := &server{Listener: l}
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			c, err := l.Accept()
			if err != nil {
				return
			}
			wg.Go(func() { s.session(c, handle) })
		}
	})
	tb.Cleanup(func() {
		_ = l.Close()
		wg.Wait()
	})
	return s
}

func (s *server) session(c net.Conn, handle handler) {
	defer c.Close() //nolint:errcheck // a handler may have closed it
	for lines := bufio.NewScanner(c); lines.Scan(); {
		var request struct{ Cmd string }
		if json.Unmarshal(lines.Bytes(), &request) != nil {
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, lines.Text())
		s.mu.Unlock()
		handle(request.Cmd, lines.Bytes(), c)
	}
}

// heard returns the requests since it was last called.
func (s *server) heard() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *server) adapter(opts wire.Options) *wire.Adapter { return wire.New(s.Addr().String(), opts) }

func (s *server) open(tb testing.TB, opts wire.Options) adapter.Game {
	tb.Helper()
	g, err := s.adapter(opts).Open(tb.Context(), adapter.OpenOptions{})
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, g.Close()) })
	s.heard()
	return g
}

// replies is a game that always answers a command with the same line.
type replies map[string]string

func (r replies) with(cmd, line string) replies {
	r[cmd] = line
	return r
}

func (r replies) handle(cmd string, _ []byte, c net.Conn) {
	line, ok := r[cmd]
	if !ok {
		line = `{"ok": false, "error": "unknown cmd"}`
	}
	say(c, line+"\n")
}

func (r replies) serve(tb testing.TB) *server {
	tb.Helper()
	return listen(tb, "127.0.0.1:0", r.handle)
}

// except serves the replies, but lets do answer one command.
func (r replies) except(tb testing.TB, cmd string, do func(net.Conn)) *server {
	tb.Helper()
	return listen(tb, "127.0.0.1:0", func(got string, request []byte, c net.Conn) {
		if got == cmd {
			do(c)
			return
		}
		r.handle(got, request, c)
	})
}

// say reports whether the client is still there.
func say(c net.Conn, text string) bool {
	_, err := io.WriteString(c, text)
	return err == nil
}

func basic() replies {
	return replies{
		"reset":   `{"ok": true, "state": {"player": [1, 0], "hp": 10, "won": false, "last_message": "Hi."}, "render": "#@.\n#"}`,
		"step":    `{"ok": true, "state": {"player": [2, 0]}, "render": "#.@\n#"}`,
		"state":   `{"ok": true, "state": {"hp": 3}}`,
		"render":  `{"ok": true, "render": "@"}`,
		"actions": `{"ok": true, "actions": ["left", "right", "wait"]}`,
		"bounds":  `{"ok": true, "width": 4, "height": 3}`,
	}
}

func extended() replies {
	return replies{
		"hello": `{"ok": true, "protocol": 1}`,
		"reset": `{"ok": true, "tickRate": 50, "keyboard": true, "pointer": true, "pictures": true, "width": 320.0, "height": 200,` +
			` "actions": [{"name": "jump", "key": "spacebar"}, {"name": "taunt"}],` +
			` "axes": [{"name": "steer", "plus": "d", "minus": "a"}, {"name": "throttle"}], "states": [{"id": "boss"}],` +
			` "senses": ["scene", "events", "entities", "map", "state", "text", "files", "smell"]}`,
		"advance": `{"ok": true}`,
	}
}

func press(action string) adapter.Input {
	return adapter.Input{Kind: adapter.InputAction, Name: action, Down: true}
}

func move(action string) adapter.Step {
	return adapter.Step{Inputs: []adapter.Input{press(action)}, Ticks: 1, Senses: everything}
}

func requireFault(t *testing.T, kind adapter.FaultKind, err error) {
	t.Helper()
	var fault *adapter.Fault
	require.ErrorAs(t, err, &fault)
	require.Equal(t, kind, fault.Kind, "%v", err)
}

// requireOurs requires an error that is not laid on the game.
func requireOurs(t *testing.T, text string, err error) {
	t.Helper()
	require.ErrorContains(t, err, text)
	require.NotErrorAs(t, err, new(*adapter.Fault))
}
