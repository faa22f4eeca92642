package route_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// hopper is one build of a small platform game that runs in process. A click on
// a button starts it. After an intro come two levels, each with pits, a key in
// the air and a door.
type hopper struct {
	speed, jump, gravity float64 // in pixels and ticks
	intro, outro         int
	button               image.Point
	levels               [2]level

	// shim gives the scene, the stats and the player's place.
	shim bool
	// mute leaves out all text but the level's name, and blind all pictures.
	mute, blind bool
	scrolls     bool
	saves       bool
	invisible   bool
	// clock draws a bar that grows with time, in the top left corner.
	clock int
	// incident, if it has a kind, happens when the key is picked up.
	incident adapter.Incident
	// sounds returns those that start in a tick, in a game that reports them.
	sounds func(*hop) []string
	// frameCost is what each frame is said to cost, but for the slow one that loads a level.
	frameCost time.Duration
	// drifts makes each run a little faster than the last.
	drifts   bool
	hangs    bool
	remote   bool
	renderer string

	// pauses makes the player of [hopper.play] stop after each jump.
	pauses bool
	opens  *atomic.Int64
}

type level struct {
	platforms []image.Rectangle
	key       image.Point
}

func platform(x, y, width int) image.Rectangle { return image.Rect(x, y, x+width, y+8) }

func newHopper() hopper {
	return hopper{
		speed: 1.5, jump: 3.6, gravity: 0.18, intro: 40, button: image.Pt(160, 60), renderer: "test 1", opens: new(atomic.Int64),
		levels: [2]level{
			{[]image.Rectangle{platform(0, 100, 60), platform(96, 92, 34), platform(168, 100, 30), platform(236, 92, 30), platform(300, 100, 100)}, image.Pt(182, 92)},
			{[]image.Rectangle{platform(0, 90, 50), platform(90, 100, 30), platform(152, 86, 30), platform(222, 96, 34), platform(292, 100, 100)}, image.Pt(240, 88)},
		},
	}
}

// moved returns the game with one platform moved.
func (h hopper) moved(level, platform, dx, dy int) hopper {
	platforms := slices.Clone(h.levels[level].platforms)
	if key := &h.levels[level].key; key.X >= platforms[platform].Min.X && key.X < platforms[platform].Max.X {
		*key = key.Add(image.Pt(dx, dy))
	}
	platforms[platform] = platforms[platform].Add(image.Pt(dx, dy))
	h.levels[level].platforms = platforms
	return h
}

func (h hopper) with(edit func(*hopper)) hopper {
	edit(&h)
	return h
}

func (h hopper) Traits() adapter.Traits {
	return adapter.Traits{Location: "hopper", Concurrent: true, Remote: h.remote}
}

func (h hopper) Open(_ context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	if n := h.opens.Add(1); h.drifts {
		h.speed *= 1 + float64(n)/100
	}
	run := &hop{hopper: h}
	if opts.Saved != nil {
		return run, json.Unmarshal(opts.Saved, &run.hopState)
	}
	return run, nil
}

type hop struct {
	hopper
	hopState
	started []adapter.Sound
}

type hopState struct {
	// Level is 0 on the title screen, and 3 once the game is won.
	Level, Wait, Deaths, Ticks   int
	X, Y, Fall                   float64
	Grounded, Key, Right, Jumped bool
}

const doorX = 340

func (g *hop) Capabilities() adapter.Capabilities {
	caps := adapter.Capabilities{
		Tick: time.Second / 60, Pointer: true, Pictures: !g.blind, Viewport: adapter.Size{Width: 360, Height: 120}, Renderer: g.renderer,
		Actions: []adapter.Action{{Name: "right"}, {Name: "jump"}}, States: []adapter.State{{ID: "level-2"}}, Senses: adapter.SenseText,
	}
	if g.shim {
		caps.Senses |= adapter.SenseScene | adapter.SenseStats | adapter.SenseEntities
	}
	if g.sounds != nil {
		caps.Senses |= adapter.SenseSounds
	}
	if g.frameCost > 0 {
		caps.Senses |= adapter.SenseCost
	}
	if g.saves {
		caps.Senses |= adapter.SenseSave
	}
	return caps
}

func (g *hop) Close() error { return nil }

func (g *hop) Step(_ context.Context, s adapter.Step) (obs adapter.Observation, err error) {
	caps := g.Capabilities()
	inputs, refused := caps.Accept(s.Inputs)
	for _, in := range inputs {
		g.deliver(in)
	}
	for range s.Ticks {
		hadKey, level := g.Key, g.Level
		g.tick()
		g.listen()
		if cost := g.frameCost; caps.Senses&s.Senses&adapter.SenseCost != 0 {
			if g.Level != level {
				cost = time.Second
			}
			obs.FrameCosts = append(obs.FrameCosts, cost)
		}
		if g.Key && !hadKey && g.hangs {
			return obs, &adapter.Fault{Kind: adapter.FaultHang, Text: "a frame never ended"}
		}
		if g.Key && !hadKey && g.incident.Kind != "" {
			obs.Incidents = append(obs.Incidents, g.incident)
		}
	}
	obs.Undelivered = refused
	return obs, g.sense(s.Senses&caps.Senses, &obs)
}

func (g *hop) listen() {
	if g.sounds == nil {
		return
	}
	for _, name := range g.sounds(g) {
		g.started = append(g.started, adapter.Sound{Name: name, Tick: g.Ticks})
	}
}

func (g *hop) deliver(in adapter.Input) {
	switch {
	case in.Kind == adapter.InputEnter:
		g.start(2)
	case in.Name == "right":
		g.Right = in.Down
	case in.Name == "jump" && in.Down:
		g.Jumped = true
	case in.Kind == adapter.InputButton && in.Down && g.Level == 0 && image.Pt(in.X, in.Y).In(g.buttonBox()):
		g.start(1)
		g.Wait = g.intro
	}
}

func (g *hop) buttonBox() image.Rectangle { return image.Rect(-24, -9, 24, 9).Add(g.button) }

func (g *hop) start(level int) { g.Level, g.X, g.Y, g.Fall, g.Key = level, 10, 80, 0, false }

func (g *hop) playing() bool { return g.Wait == 0 && (g.Level == 1 || g.Level == 2) }

func (g *hop) tick() {
	jumped := g.Jumped
	g.Ticks, g.Jumped = g.Ticks+1, false
	if !g.playing() {
		g.Wait = max(0, g.Wait-1)
		return
	}
	level := g.levels[g.Level-1]
	if g.Right {
		g.X = min(g.X+g.speed, doorX+10)
	}
	if jumped && g.Grounded {
		g.Fall = -g.jump
	}
	from := g.Y
	g.Fall += g.gravity
	g.Y, g.Grounded = g.Y+g.Fall, false
	for _, p := range level.platforms {
		if top := float64(p.Min.Y); from <= top && g.Y >= top && g.X >= float64(p.Min.X-3) && g.X <= float64(p.Max.X+3) {
			g.Y, g.Fall, g.Grounded = top, 0, true
		}
	}
	g.Key = g.Key || math.Hypot(g.X-float64(level.key.X), g.Y-float64(level.key.Y)) < 16
	switch {
	case g.Y > 140:
		g.Deaths++
		g.start(g.Level)
	case g.X >= doorX && g.Key:
		g.start(g.Level + 1)
		g.Wait = g.outro
	}
}

func (g *hop) sense(want adapter.Sense, obs *adapter.Observation) (err error) {
	scene := []string{"Start", "Level 1", "Level 2", "You win"}[g.Level]
	if g.Wait > 0 {
		scene = "Get ready"
	}
	if want.Has(adapter.SenseText) {
		obs.Text = []string{scene}
		if g.playing() && !g.mute {
			obs.Text = append(obs.Text, fmt.Sprint("Deaths: ", g.Deaths), fmt.Sprint("Time ", g.Ticks/60), fmt.Sprint("Key: ", g.Key))
		}
	}
	if want.Has(adapter.SenseScene) {
		obs.Scene = scene
	}
	if want.Has(adapter.SenseStats) {
		obs.Stats = map[string]float64{"level": float64(g.Level), "deaths": float64(g.Deaths)}
	}
	if want.Has(adapter.SenseEntities) && g.playing() {
		obs.Entities = []adapter.Entity{{ID: "1", Name: "player", X: g.X, Y: g.Y, Alive: true}}
	}
	if want.Has(adapter.SenseSounds) {
		obs.Sounds, g.started = g.started, nil
	}
	if want.Has(adapter.SenseSave) {
		obs.Saved, err = json.Marshal(g.hopState)
	}
	return err
}

func (g *hop) Picture(context.Context) ([]byte, error) {
	if g.blind {
		return nil, errors.ErrUnsupported
	}
	img := image.NewRGBA(image.Rect(0, 0, 360, 120))
	var camera image.Point
	fill := func(r image.Rectangle, red, green, blue uint8) {
		draw.Draw(img, r.Sub(camera), image.NewUniform(color.RGBA{red, green, blue, 255}), image.Point{}, draw.Src)
	}
	fill(img.Rect, 20, 30, uint8(40+30*g.Level))
	fill(image.Rect(0, 0, min(60, g.clock*g.Ticks/20), 4), 255, 255, 255)
	if g.Level == 0 {
		fill(g.buttonBox(), 240, 200, 40)
		fill(image.Rect(-10, -3, 10, 3).Add(g.button), 0, 0, 0)
	}
	if g.playing() {
		if g.scrolls {
			camera.X = int(g.X) - 100
		}
		level := g.levels[g.Level-1]
		for _, p := range level.platforms {
			fill(p, 60, 160, 70)
		}
		if !g.Key {
			fill(image.Rect(-2, -6, 2, -2).Add(level.key), 250, 220, 0)
		}
		if !g.invisible {
			fill(image.Rect(-4, -10, 4, 0).Add(image.Pt(int(g.X), int(g.Y))), 240, 80, 60)
		}
	}
	var buf bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&buf, img)
	return buf.Bytes(), err
}

// play returns the tape of a player who finishes so many levels, and jumps just
// before each edge. It starts with the setup, if there is one.
func (h hopper) play(levels int, setup adapter.Setup) (*adapter.Tape, error) {
	ctx := context.Background()
	game, err := h.Open(ctx, adapter.OpenOptions{})
	if err != nil {
		return nil, err
	}
	run, err := adapter.Record(ctx, opened{h, game}, adapter.OpenOptions{Seed: 1})
	if err != nil {
		return nil, err
	}
	g, caps := game.(*hop), game.Capabilities()
	step := func(steps ...adapter.Step) {
		for _, s := range steps {
			_, stepErr := run.Step(ctx, s)
			err = errors.Join(err, stepErr)
		}
	}
	if setup != nil {
		err = run.Setup(ctx, setup)
	} else {
		step(adapter.Step{Ticks: 10})
		step(caps.Click(adapter.ButtonLeft, h.button.X, h.button.Y, 10)...)
	}
	right, jump := action("right"), action("jump")
	for level := 1; level <= levels; level++ {
		step(adapter.Step{Ticks: g.Wait + 20}, adapter.Step{Inputs: right, Ticks: 1})
		for g.Level == level && g.Ticks < 2000 {
			atEdge := slices.ContainsFunc(h.levels[level-1].platforms, func(p image.Rectangle) bool { return g.X > float64(p.Max.X-8) && g.X < float64(p.Max.X+3) })
			if g.Grounded && atEdge {
				step(caps.Tap(jump, 4)...)
				for h.pauses && !g.Grounded && g.Fall < 2.4 {
					step(adapter.Step{Ticks: 1})
				}
				if h.pauses {
					step(adapter.Step{Ticks: 4}, adapter.Step{Inputs: adapter.Release(right), Ticks: 25}, adapter.Step{Inputs: right, Ticks: 1})
				}
			}
			step(adapter.Step{Ticks: 1})
		}
		step(adapter.Step{Inputs: adapter.Release(right), Ticks: 12})
	}
	return run.Tape(), err
}

func action(name string) []adapter.Input {
	return []adapter.Input{{Kind: adapter.InputAction, Name: name, Down: true}}
}

// opened hands out a run that is open already.
type opened struct {
	hopper
	game adapter.Game
}

func (o opened) Open(context.Context, adapter.OpenOptions) (adapter.Game, error) { return o.game, nil }
