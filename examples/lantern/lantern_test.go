package lantern_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/examples/lantern"
)

// A route holds left, right, up, down or flare, for a stride a letter. Dots wait.
const (
	toKey    = "rrrrrr ddddd"
	toDoor   = toKey + " uu rrr dd"
	toStairs = toDoor + " rrrr f uuuuu"
	cistern  = "u rrrrr f rrrrr f rrr uuuu f dddd f lllll f lllllll uuuu l"
	tower    = "rrrr f uuu f rr f uu dd f rrr dd rrr f uuuu r"
)

const senses = adapter.SenseScene | adapter.SenseEvents | adapter.SenseEntities | adapter.SenseMap |
	adapter.SenseStats | adapter.SenseText

// A player plays in real Chromium, and keeps what it last saw.
type player struct {
	adapter.Observation
	t         *testing.T
	game      adapter.Game
	incidents []adapter.Incident // all so far
	events    []string           // likewise
	fault     error
}

// An arcade opens the game in one browser, with whichever bug is asked for.
type arcade struct {
	browser *web.Adapter
	bug     atomic.Value
}

func newArcade(t *testing.T) *arcade {
	t.Helper()
	a := &arcade{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/start" {
			http.Redirect(w, r, fmt.Sprint("/?bug=", a.bug.Load()), http.StatusFound)
			return
		}
		http.FileServerFS(lantern.Files).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	var err error
	a.browser, err = web.New(server.URL+"/start", web.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, a.browser.Close()) })
	return a
}

func (a *arcade) open(t *testing.T, bug string) *player {
	t.Helper()
	a.bug.Store(bug)
	game, err := a.browser.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, game.Close()) })
	p := &player{t: t, game: game}
	p.step(0)
	return p
}

func (p *player) step(ticks int, inputs ...adapter.Input) {
	if p.fault == nil {
		p.Observation, p.fault = p.game.Step(p.t.Context(), adapter.Step{Inputs: inputs, Ticks: ticks, Senses: senses})
		p.incidents = append(p.incidents, p.Incidents...)
		p.events = append(p.events, p.Events...)
		require.Empty(p.t, p.Undelivered)
	}
}

func (p *player) walk(route string) {
	const stride = 8 // frames
	actions := map[byte]string{'l': "left", 'r': "right", 'u': "up", 'd': "down", 'f': "flare"}
	for word := range strings.FieldsSeq(route) {
		if word[0] == '.' {
			p.step(stride * len(word))
			continue
		}
		p.step(stride*len(word)-2, adapter.Input{Kind: adapter.InputAction, Name: actions[word[0]], Down: true})
		p.step(2, adapter.Input{Kind: adapter.InputAction, Name: actions[word[0]]})
	}
}

func (p *player) enter(state string) { p.step(1, adapter.Input{Kind: adapter.InputEnter, Name: state}) }

func (p *player) cell() (col, row int) {
	require.Equal(p.t, "player", p.Entities[0].Name)
	return int(p.Entities[0].X / p.Map.CellSize), int(p.Entities[0].Y / p.Map.CellSize)
}

func (p *player) inWall() bool {
	col, row := p.cell()
	return p.Map.Solid[row*p.Map.Cols+col]
}

func (p *player) reads(text string) bool {
	return slices.ContainsFunc(p.Text, func(s string) bool { return strings.Contains(s, text) })
}

func (p *player) seesOneColour() bool {
	data, err := p.game.Picture(p.t.Context())
	require.NoError(p.t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	require.NoError(p.t, err)
	for y := 0; y < picture.Bounds().Dy(); y += 10 {
		for x := 0; x < picture.Bounds().Dx(); x += 10 {
			if picture.At(x, y) != picture.At(0, 0) {
				return false
			}
		}
	}
	return true
}

func (p *player) requireNoTrouble() {
	require.NoError(p.t, p.fault)
	require.Empty(p.t, p.incidents)
}

func TestTheCleanGame(t *testing.T) {
	t.Parallel()
	games := newArcade(t)

	t.Run("can be won and played again", func(t *testing.T) {
		p := games.open(t, "")
		require.Equal(t, "title", p.Scene)
		for _, leg := range [][2]string{{"f", "level-1"}, {toStairs, "level-2"}, {cistern, "level-3"}, {tower, "won"}} {
			p.walk(leg[0])
			require.Equal(t, leg[1], p.Scene)
		}
		assert.True(t, p.reads("You win"))
		assert.Equal(t, 1.0, p.Stats["won"])
		p.walk("f")
		assert.Equal(t, "level-1", p.Scene)
		assert.Zero(t, p.Stats["embers"])
		p.requireNoTrouble()
	})

	t.Run("can be lost and played again", func(t *testing.T) {
		p := games.open(t, "")
		p.walk("f rrrrr dd ............ d ............ u")
		require.Equal(t, "game-over", p.Scene)
		assert.False(t, p.Entities[0].Alive)
		p.walk("f")
		assert.Equal(t, 3.0, p.Stats["hp"])
		p.requireNoTrouble()
	})

	t.Run("keeps its door locked without the key", func(t *testing.T) {
		p := games.open(t, "")
		p.walk("f rrrrrr ddd rrr dd rr")
		col, _ := p.cell()
		assert.Equal(t, 10, col)
		assert.True(t, p.reads("locked"))
	})

	t.Run("offers states", func(t *testing.T) {
		p := games.open(t, "")
		require.Len(t, p.game.Capabilities().States, 4)
		for _, level := range []string{"level-3", "level-2", "level-1"} {
			p.enter(level)
			assert.Equal(t, level, p.Scene)
		}
		p.enter("cellar-door")
		p.walk("r")
		assert.Contains(t, p.events, "door-opened")
		p.requireNoTrouble()
	})
}

// Each route shows its symptom with the bug on, and not in the clean game.
func TestBugs(t *testing.T) {
	t.Parallel()
	games := newArcade(t)
	healthy := games.open(t, "")
	for name, bug := range map[string]struct {
		route   string
		symptom func(*player) bool
	}{
		"door-crash": {toDoor + " r", func(p *player) bool {
			return len(p.incidents) == 1 && p.incidents[0].Kind == adapter.IncidentError
		}},
		"flare-hang": {toKey + " f", func(p *player) bool {
			fault, ok := errors.AsType[*adapter.Fault](p.fault)
			return ok && fault.Kind == adapter.FaultHang
		}},
		"nan-embers":  {"rrrrrr ddd rrr u", func(p *player) bool { return p.reads("NaN") }},
		"blackout":    {"rrrrr dd", (*player).seesOneColour},
		"sticky-web":  {"dd .. u f", func(p *player) bool { _, row := p.cell(); return row == 3 && p.Stats["flares"] == 0 }},
		"thin-wall":   {"rr d", (*player).inWall},
		"overheal":    {"r ddddd l", func(p *player) bool { return p.Stats["hp"] > p.Stats["max_hp"] }},
		"dead-stairs": {toStairs, func(p *player) bool { return p.Scene == "level-1" }},
		"dead-flare":  {"f", func(p *player) bool { return p.Stats["flares"] == 0 }},
	} {
		t.Run(name, func(t *testing.T) {
			healthy.t = t
			healthy.enter("level-1")
			healthy.walk(bug.route)
			healthy.requireNoTrouble()
			assert.False(t, bug.symptom(healthy), "in the clean game")

			broken := games.open(t, name)
			broken.walk("u " + bug.route) // any key leaves the title
			assert.True(t, bug.symptom(broken), "with the bug on")
		})
	}
}
