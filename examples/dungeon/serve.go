package dungeon

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"net"
	"strings"
	"sync"
)

// Serve plays one dungeon for every connection to l, in playtest-agent's
// protocol, until the context ends. Every reset starts from the same seed.
// It closes l and its connections before it returns.
func Serve(ctx context.Context, l net.Listener, c Config, seed int64) error {
	s := &server{config: c, seed: seed, game: New(c, seed)}
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wg.Go(func() {
		<-ctx.Done()
		_ = l.Close() // Accept reports it
	})
	for {
		conn, err := l.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil // closing the listener is how Accept is stopped
			}
			return err
		}
		wg.Go(func() { s.converse(ctx, conn) })
	}
}

type server struct {
	config Config
	seed   int64

	mu   sync.Mutex
	game *Game
}

type reply map[string]any

// converse answers until the client leaves or sends too long a line.
func (s *server) converse(ctx context.Context, conn net.Conn) {
	hangUp := func() { _ = conn.Close() } // nobody is left to tell
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	out := json.NewEncoder(conn)
	lines := bufio.NewScanner(conn)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		r, err := s.answer(lines.Bytes())
		if err != nil {
			r = reply{"error": err.Error()}
		}
		if errors.Is(err, ErrCrashed) {
			r["crash"] = true
		}
		r["ok"] = err == nil
		if out.Encode(r) != nil {
			return
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		tooLong := fmt.Sprintf("the request is longer than the limit of %d KiB", bufio.MaxScanTokenSize>>10)
		_ = out.Encode(reply{"ok": false, "error": tooLong}) // the connection ends either way
	}
}

func (s *server) answer(line []byte) (reply, error) {
	var req struct {
		Cmd, Action string
		Radius      *int
	}
	if err := json.Unmarshal(line, &req); err != nil {
		return nil, fmt.Errorf("not a request: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch req.Cmd {
	case "reset":
		s.game = New(s.config, s.seed)
	case "step":
		if err := s.game.Do(req.Action); err != nil {
			return nil, err
		}
	case "state":
		return reply{"state": s.game.State()}, nil
	case "render":
		return reply{"render": s.render(req.Radius)}, nil
	case "actions":
		return reply{"actions": Actions()}, nil
	case "bounds":
		return reply{"width": s.game.bounds.Dx(), "height": s.game.bounds.Dy()}, nil
	default:
		return nil, fmt.Errorf("unknown cmd %q", req.Cmd)
	}
	return reply{"state": s.game.State(), "render": s.render(nil)}, nil
}

// render draws the map, or the part of it within radius of the player.
func (s *server) render(radius *int) string {
	window := s.game.bounds
	if radius != nil {
		r := min(max(*radius, 0), len(s.game.tiles))
		window = window.Intersect(image.Rect(-r, -r, r+1, r+1).Add(s.game.player))
	}
	rows := s.game.Render()[window.Min.Y:window.Max.Y]
	for i, row := range rows {
		rows[i] = row[window.Min.X:window.Max.X]
	}
	return strings.Join(rows, "\n")
}
