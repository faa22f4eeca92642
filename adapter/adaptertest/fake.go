package adaptertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math/rand/v2"
	"strconv"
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
//   - every [adapter.Machine] and every further kind of input. A finger leaves a
//     mark too, and the pad's arrows and left stick move the square;
//   - every sense but the map, the page and a saved state.
//
// Each further input is an event, in the words of [adapter.Input.String]. A coin
// plays the sound "coin", and their count is stored as "coins". The game has two
// bugs that only some players meet: its speed follows the refresh rate, and a key
// that is let go while the window has no focus stays down.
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
		fake:    f,
		number:  int(f.runs.Add(1)),
		random:  rand.New(rand.NewPCG(uint64(opts.Seed), 0)),
		caps:    f.capabilities(opts.Keys),
		storage: opts.Storage,
		color:   color.White,
	}
	if f.Color != nil {
		g.color = f.Color
	}
	provide(&g.caps, opts.Machine)
	g.boot()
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
			adapter.SenseStats | adapter.SenseText | adapter.SenseFiles | adapter.SenseSounds |
			adapter.SenseCost | adapter.SenseAlive | adapter.SenseStorage | adapter.SenseListening,
		Pictures: true,
		Viewport: adapter.Size{Width: fieldWidth, Height: fieldHeight},
		Renderer: "fake",
	}
}

// provide adds the further kinds of input, and what the machine asks for.
func provide(caps *adapter.Capabilities, m adapter.Machine) {
	caps.Inputs = []adapter.InputKind{
		adapter.InputDoubleClick, adapter.InputWheel, adapter.InputReload, adapter.InputResize, adapter.InputBlur, adapter.InputHide,
	}
	if m.Device == adapter.DevicePhone {
		caps.Device, caps.Inputs = m.Device, append(caps.Inputs, adapter.InputTouch)
	}
	if m.Gamepad {
		caps.Inputs = append(caps.Inputs, adapter.InputPad)
	}
	if m.RefreshRate > 0 {
		caps.Tick = time.Second / time.Duration(m.RefreshRate)
	}
}

type fakeRun struct {
	fake   *Fake
	number int
	caps   adapter.Capabilities
	random *rand.Rand
	color  color.Color
	closed bool

	held                adapter.Held
	down                map[keys.Key]bool
	scene, typed        string
	events              []string
	player, coin, mark  image.Point
	ticks, coins, draws int
	pad                 map[string]float64
	sounds              []adapter.Sound
	storage             adapter.Storage
}

// boot starts the game, at the opening of the run or after a reload.
func (g *fakeRun) boot() {
	g.down, g.pad = map[keys.Key]bool{}, map[string]float64{}
	g.typed, g.mark = "", image.Pt(-side, -side)
	g.coins, _ = strconv.Atoi(g.storage.Local["coins"]) // a damaged save counts as none
	g.enter("start")
	g.placeCoin()
}

func (g *fakeRun) Capabilities() adapter.Capabilities { return g.caps }

func (g *fakeRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	var obs adapter.Observation
	if err := g.usable(ctx); err != nil {
		return obs, err
	}
	for _, in := range s.Inputs {
		if reason := g.held.Refusal(g.caps, in); reason != "" {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: reason})
			continue
		}
		for _, event := range g.held.Translate(g.caps, in) {
			g.deliver(event)
		}
	}
	for range s.Ticks {
		g.ticks++
		if g.held.Has(adapter.Input{Kind: adapter.InputHide}) {
			continue
		}
		g.frame()
		if s.Senses.Has(adapter.SenseCost) {
			obs.FrameCosts = append(obs.FrameCosts, time.Millisecond)
		}
	}
	g.sense(s.Senses, &obs)
	g.senseMachine(s.Senses, &obs)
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
	if g.caps.Takes(in.Kind) || in.Kind == adapter.InputSlide {
		g.events = append(g.events, in.String())
	}
	switch in.Kind {
	case adapter.InputPad:
		g.pad[in.Name] = in.Value
	case adapter.InputReload:
		g.boot()
	case adapter.InputKey:
		g.down[keys.Key(in.Name)] = in.Down
	case adapter.InputText:
		g.typed += in.Text
	case adapter.InputButton, adapter.InputDoubleClick, adapter.InputTouch:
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
	g.draws++
	g.coin = image.Pt(60+g.random.IntN(fieldWidth-60-side), 60)
}

func (g *fakeRun) frame() {
	push := func(key keys.Key, button string, stick float64) int {
		if g.down[key] || g.pad[button] > 0 || stick > 0 {
			return 1
		}
		return 0
	}
	x, y := g.pad["pad.lx"], g.pad["pad.ly"]
	right := push("ArrowRight", "pad.right", x) - push("ArrowLeft", "pad.left", -x)
	down := push("ArrowDown", "pad.down", y) - push("ArrowUp", "pad.up", -y)
	g.player.X = min(max(g.player.X+right, 0), fieldWidth-side)
	g.player.Y = min(max(g.player.Y+down, 0), fieldHeight-side)
	if square(g.player).Overlaps(square(g.coin)) {
		g.coins++
		g.events = append(g.events, "coin")
		g.sounds = append(g.sounds, adapter.Sound{Name: "coin", Tick: g.ticks})
		g.store("coins", strconv.Itoa(g.coins))
		g.placeCoin()
	}
}

// store writes to a copy, because the caller may still have the storage as it was.
func (g *fakeRun) store(name, value string) {
	local := map[string]string{}
	maps.Copy(local, g.storage.Local)
	local[name] = value
	g.storage.Local = local
}

// senseMachine fills the senses that are about what the game runs on.
func (g *fakeRun) senseMachine(want adapter.Sense, obs *adapter.Observation) {
	if want.Has(adapter.SenseSounds) {
		obs.Sounds, g.sounds = g.sounds, nil
	}
	if want.Has(adapter.SenseAlive) {
		obs.Alive = adapter.Alive{Loops: 1}
	}
	if want.Has(adapter.SenseStorage) {
		obs.Storage = g.storage
	}
	if want.Has(adapter.SenseListening) {
		obs.Listening = []adapter.InputKind{adapter.InputTouch, adapter.InputPad}
	}
}

func (g *fakeRun) sense(want adapter.Sense, obs *adapter.Observation) {
	obs.Draws = g.draws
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
	size := g.held.Viewport(g.caps)
	img := image.NewRGBA(image.Rect(0, 0, size.Width, size.Height))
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
