package sweep_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/sweep"
)

const (
	toyWidth, toyHeight = 64, 4
	// second is in the toy's ticks.
	second = 50
)

// toy is a real-time game in process: left and right move a dot along a line,
// a pixel in each tick. A test adds its own rule.
type toy struct {
	// rule is called in each tick, before the dot moves.
	rule func(w *world)
	// mute takes away every sense but text, and makes the actions guesses.
	mute bool
	// single allows one run at a time.
	single bool
	// deaf loses every input.
	deaf, remote bool
	location     string
	// realTime says that it keeps its own clock.
	realTime bool
	// senses are declared beside its own.
	senses adapter.Sense
	// elements are on its page from the start.
	elements []adapter.Element
	// actions are declared beside left and right.
	actions []string
	// down, while set, keeps the game from opening.
	down atomic.Bool

	runs, open atomic.Int64
	pictures   sync.Map
}

// world is one run of a toy.
type world struct {
	run, seed int64
	tick, x   int
	// held has the actions, keys and buttons that are down, and pressed those
	// that went down just before this tick.
	held, pressed map[string]bool
	pointer       image.Point

	frozen, dark, deaf bool
	// lamp is the shade of a pixel in the corner.
	lamp      uint8
	scene     string
	text      []string
	stats     map[string]float64
	page      *adapter.Page
	incidents []adapter.Incident
	err       error
	// mark is for the rule to remember something by.
	mark int
}

func (w *world) throw(text string) {
	w.incidents = append(w.incidents, adapter.Incident{Kind: adapter.IncidentError, Text: text, Source: "toy.js:7"})
}

// throwsAtTheEnd is a rule: a crash that takes a long walk to the right.
func throwsAtTheEnd(w *world) {
	if w.x == 40 && w.held["right"] {
		w.throw("fell off")
	}
}

// flickers is a rule: no two runs look the same.
func flickers(w *world) { w.lamp = uint8(w.run) }

func (t *toy) Traits() adapter.Traits {
	return adapter.Traits{Location: cmp.Or(t.location, "toy"), Concurrent: !t.single, Remote: t.remote}
}

func (t *toy) Open(_ context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if t.down.Load() {
		return nil, &adapter.Fault{Kind: adapter.FaultGone, Text: "it is down"}
	}
	if t.open.Add(1) > 1 && t.single {
		return nil, errors.New("the toy was opened twice at once")
	}
	return &toyRun{toy: t, world: world{
		run: t.runs.Add(1), seed: opts.Seed, x: 10, deaf: t.deaf,
		scene: "line", page: &adapter.Page{URL: "index.html", Elements: t.elements}, held: map[string]bool{}, pressed: map[string]bool{},
	}}, nil
}

type toyRun struct {
	world
	toy    *toy
	closed bool
}

func (r *toyRun) Capabilities() adapter.Capabilities {
	caps := adapter.Capabilities{
		Tick: time.Second / second, Keyboard: true, Pointer: true, Pictures: true, RealTime: r.toy.realTime,
		Viewport: adapter.Size{Width: toyWidth, Height: toyHeight}, Senses: adapter.SenseText | adapter.SensePage | r.toy.senses,
	}
	for _, name := range append([]string{"left", "right"}, r.toy.actions...) {
		caps.Actions = append(caps.Actions, adapter.Action{Name: name, Guessed: r.toy.mute})
	}
	if !r.toy.mute {
		caps.Senses |= adapter.SenseScene | adapter.SenseEntities
	}
	return caps
}

func (r *toyRun) Step(ctx context.Context, s adapter.Step) (obs adapter.Observation, err error) {
	if err := ctx.Err(); err != nil {
		return obs, err
	}
	for _, in := range s.Inputs {
		if r.deaf {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: "nobody listens"})
			continue
		}
		if in.Kind == adapter.InputButton {
			in.Name, r.pointer = "click", image.Pt(in.X, in.Y)
		}
		r.held[in.Name], r.pressed[in.Name] = in.Down, r.pressed[in.Name] || in.Down
	}
	for i := 0; i < s.Ticks && r.err == nil; i++ {
		r.advance()
	}
	obs.Incidents, r.incidents = r.incidents, nil
	obs.Text, obs.Page, obs.Stats = r.text, r.page, r.stats
	if !r.toy.mute {
		obs.Scene, obs.Entities = r.scene, []adapter.Entity{{ID: "dot", Name: "player", X: float64(r.x), Alive: true}}
	}
	return obs, r.err
}

func (r *toyRun) advance() {
	r.tick++
	if r.toy.rule != nil {
		r.toy.rule(&r.world)
	}
	clear(r.pressed)
	if r.held["left"] && !r.frozen {
		r.x = max(r.x-1, 0)
	}
	if r.held["right"] && !r.frozen {
		r.x = min(r.x+1, toyWidth-1)
	}
}

func (r *toyRun) Picture(context.Context) ([]byte, error) {
	img := image.NewGray(image.Rect(0, 0, toyWidth, toyHeight))
	if !r.dark {
		img.SetGray(r.x, 2, color.Gray{Y: 255})
		img.SetGray(0, 0, color.Gray{Y: r.lamp})
	}
	// Encoding would otherwise be most of these tests' time.
	if png, ok := r.toy.pictures.Load(string(img.Pix)); ok {
		return png.([]byte), nil
	}
	png, err := picture.Encode(img)
	r.toy.pictures.Store(string(img.Pix), png)
	return png, err
}

func (r *toyRun) Close() error {
	if !r.closed {
		r.toy.open.Add(-1)
	}
	r.closed = true
	return nil
}

// brief is a sweep that is just long enough for a toy.
func brief(bots ...string) sweep.Options {
	if len(bots) == 0 {
		bots = []string{"mash"}
	}
	return sweep.Options{Seeds: 1, Bots: bots}
}

// swept runs a sweep that no slow machine can cut short.
func swept(tb testing.TB, game adapter.GameAdapter, opts sweep.Options) *sweep.Report {
	tb.Helper()
	opts.RunTime = cmp.Or(opts.RunTime, time.Hour)
	r, err := sweep.Run(tb.Context(), game, opts)
	require.NoError(tb, err)
	if toy, ok := game.(*toy); ok {
		require.Zero(tb, toy.open.Load(), "every run is closed")
	}
	return r
}

// only returns the report's one finding, which is of that kind.
func only(tb testing.TB, r *sweep.Report, kind sweep.Kind) sweep.Finding {
	tb.Helper()
	require.Equal(tb, []sweep.Kind{kind}, kinds(r.Findings), r.Text())
	return r.Findings[0]
}

func kinds(findings []sweep.Finding) (all []sweep.Kind) {
	for _, f := range findings {
		all = append(all, f.Kind)
	}
	return all
}

func verified(tb testing.TB, game adapter.GameAdapter, f sweep.Finding) sweep.Verification {
	tb.Helper()
	v, err := sweep.Verify(tb.Context(), game, bytes.NewReader(f.Repro.Data), sweep.VerifyOptions{})
	require.NoError(tb, err)
	return v
}

func dungeonWith(bugs ...dungeon.Bug) dungeon.Adapter { return dungeon.Adapter{Bugs: bugs} }
