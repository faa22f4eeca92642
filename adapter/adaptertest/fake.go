package adaptertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/keys"
)

// Fake is a small deterministic game in process, for testing code that drives
// games. The zero value works. Its fields stay as they are while a run is open.
//
// A square moves a pixel in each tick, 60 ticks a second, on a field of 160x90
// pixels, and collects a coin that the seed places. It offers:
//
//   - the actions "left" and "right" (the arrow keys), "wave" (Z), which does
//     nothing, and "fly", which is unbound;
//   - the axis "lift" (the up and down arrow keys);
//   - a keyboard, whose typed text is shown, and a pointer, whose click leaves a mark;
//   - the states "start" and "summit", which are also its scenes;
//   - every sense but the map, the page and a saved state.
type Fake struct {
	// Color is the square's. Another colour stands for another build.
	// Nil means white.
	Color color.Color
	// Animated makes the background change in every tick.
	Animated bool
	// NoKeyboard takes the keyboard away. The actions still arrive.
	NoKeyboard bool
	// OnStep is called at the end of each step, with the number of its run,
	// from 1. It may change the observation, block or panic, and Step returns
	// its error. Runs that are open at once call it concurrently.
	OnStep func(ctx context.Context, run int, s adapter.Step, obs *adapter.Observation) error

	runs atomic.Int64
}

const (
	fieldWidth, fieldHeight = 160, 90
	side                    = 8 // of the square, the coin and the mark
)

// Traits implements [adapter.GameAdapter].
func (f *Fake) Traits() adapter.Traits {
	return adapter.Traits{Location: "fake", Concurrent: true}
}

// Open implements [adapter.GameAdapter].
func (f *Fake) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g := &fakeRun{
		fake:   f,
		number: int(f.runs.Add(1)),
		random: rand.New(rand.NewPCG(uint64(opts.Seed), 0)),
		caps:   f.capabilities(opts.Keys),
		color:  color.White,
		down:   map[keys.Key]bool{},
		mark:   image.Pt(-side, -side),
	}
	if f.Color != nil {
		g.color = f.Color
	}
	g.enter("start")
	g.placeCoin()
	return g, nil
}

func (f *Fake) capabilities(bound map[string]keys.Key) adapter.Capabilities {
	return adapter.Capabilities{
		Tick: time.Second / 60,
		Actions: []adapter.Action{
			{Name: "left", Key: cmp.Or(bound["left"], "ArrowLeft")},
			{Name: "right", Key: cmp.Or(bound["right"], "ArrowRight")},
			{Name: "wave", Key: cmp.Or(bound["wave"], "Z")},
			{Name: "fly", Key: bound["fly"], Unbound: bound["fly"] == ""},
		},
		Axes: []adapter.Axis{{Name: "lift", Plus: "ArrowUp", Minus: "ArrowDown"}},
		States: []adapter.State{
			{ID: "start", Label: "The start"},
			{ID: "summit", Label: "The summit", Detail: "The top right corner"},
		},
		Keyboard: !f.NoKeyboard,
		Pointer:  true,
		Senses: adapter.SenseScene | adapter.SenseEvents | adapter.SenseEntities |
			adapter.SenseStats | adapter.SenseText | adapter.SenseFiles,
		Pictures: true,
		Viewport: adapter.Size{Width: fieldWidth, Height: fieldHeight},
		Renderer: "fake",
	}
}

type fakeRun struct {
	fake   *Fake
	number int
	caps   adapter.Capabilities
	random *rand.Rand
	color  color.Color
	closed bool

	held               adapter.Held
	down               map[keys.Key]bool
	scene, typed       string
	events             []string
	player, coin, mark image.Point
	ticks, coins       int
}

func (g *fakeRun) Capabilities() adapter.Capabilities { return g.caps }

func (g *fakeRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	var obs adapter.Observation
	if err := g.usable(ctx); err != nil {
		return obs, err
	}
	accepted, refused := g.caps.Accept(s.Inputs)
	obs.Undelivered = refused
	for _, in := range accepted {
		for _, event := range g.held.Translate(g.caps, in) {
			g.deliver(event)
		}
	}
	for range s.Ticks {
		g.tick()
	}
	g.sense(s.Senses, &obs)
	var err error
	if g.fake.OnStep != nil {
		err = g.fake.OnStep(ctx, g.number, s, &obs)
	}
	return obs, err
}

func (g *fakeRun) usable(ctx context.Context) error {
	if g.closed {
		return errors.New("the run is closed")
	}
	return ctx.Err()
}

func (g *fakeRun) deliver(in adapter.Input) {
	switch in.Kind {
	case adapter.InputKey:
		g.down[keys.Key(in.Name)] = in.Down
	case adapter.InputText:
		g.typed += in.Text
	case adapter.InputButton:
		if in.Down {
			g.mark = image.Pt(in.X, in.Y)
		}
	case adapter.InputEnter:
		g.enter(in.Name)
		g.events = append(g.events, "entered")
	}
}

func (g *fakeRun) enter(scene string) {
	g.scene, g.player = scene, image.Pt(40, 60)
	if scene == "summit" {
		g.player = image.Pt(140, 10)
	}
}

func (g *fakeRun) placeCoin() {
	g.coin = image.Pt(60+g.random.IntN(fieldWidth-60-side), 60)
}

func (g *fakeRun) tick() {
	g.ticks++
	push := func(plus, minus keys.Key) (n int) {
		if g.down[plus] {
			n++
		}
		if g.down[minus] {
			n--
		}
		return n
	}
	up := push("ArrowUp", "ArrowDown")
	g.player.X = min(max(g.player.X+push("ArrowRight", "ArrowLeft"), 0), fieldWidth-side)
	g.player.Y = min(max(g.player.Y-up, 0), fieldHeight-side)
	if square(g.player).Overlaps(square(g.coin)) {
		g.coins++
		g.events = append(g.events, "coin")
		g.placeCoin()
	}
}

func (g *fakeRun) sense(want adapter.Sense, obs *adapter.Observation) {
	obs.Draws = g.coins + 1
	if want.Has(adapter.SenseScene) {
		obs.Scene = g.scene
	}
	if want.Has(adapter.SenseEvents) {
		obs.Events, g.events = g.events, nil
	}
	if want.Has(adapter.SenseEntities) {
		obs.Entities = []adapter.Entity{
			{ID: "player", Name: "player", X: float64(g.player.X), Y: float64(g.player.Y), Alive: true},
			{ID: "coin", Tags: []string{"objective"}, X: float64(g.coin.X), Y: float64(g.coin.Y), Alive: true},
		}
	}
	if want.Has(adapter.SenseStats) {
		obs.Stats = map[string]float64{"x": float64(g.player.X), "y": float64(g.player.Y), "coins": float64(g.coins)}
	}
	if want.Has(adapter.SenseText) {
		obs.Text = []string{fmt.Sprintf("Coins: %d", g.coins), "Name: " + g.typed}
	}
	if want.Has(adapter.SenseFiles) {
		obs.Files = map[string]string{"game": fmt.Sprint(g.color, g.fake.Animated)}
	}
}

func (g *fakeRun) Picture(ctx context.Context) ([]byte, error) {
	if err := g.usable(ctx); err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rect(0, 0, fieldWidth, fieldHeight))
	fill := func(r image.Rectangle, c color.Color) {
		draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
	}
	sky, gold := color.RGBA{R: 20, G: 30, B: 60, A: 255}, color.RGBA{R: 240, G: 190, B: 40, A: 255}
	if g.fake.Animated {
		sky.B += uint8(g.ticks % 127)
	}
	fill(img.Rect, sky)
	fill(image.Rect(0, 0, 4*g.coins, 2), gold)
	fill(image.Rect(0, fieldHeight-2, 4*len(g.typed), fieldHeight), color.White)
	fill(square(g.coin), gold)
	fill(square(g.mark), color.RGBA{R: 60, G: 200, B: 120, A: 255})
	fill(square(g.player), g.color)
	return picture.Encode(img)
}

func (g *fakeRun) Close() error {
	g.closed = true
	return nil
}

func square(at image.Point) image.Rectangle { return image.Rect(0, 0, side, side).Add(at) }
