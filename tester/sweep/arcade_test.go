package sweep_test

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"maps"
	"strconv"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

const arcadeWidth, arcadeHeight = 240, 160

// arcade is a real-time game in process that takes every condition. A ship flies
// left and right, a button at the bottom right scores, R restarts, and F9 leads to
// the next level. As it stands it is healthy, and each name in quirks changes one rule.
type arcade map[string]bool

func arcadeWith(quirks ...string) arcade {
	a := arcade{}
	for _, name := range quirks {
		a[name] = true
	}
	return a
}

func (arcade) Traits() adapter.Traits { return adapter.Traits{Location: "arcade", Concurrent: true} }

func (a arcade) Open(_ context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	r := &arcadeRun{is: a, machine: opts.Machine, size: adapter.Size{Width: arcadeWidth, Height: arcadeHeight}, saves: map[string]string{}}
	maps.Copy(r.saves, opts.Storage.Local)
	r.boot()
	return r, nil
}

type arcadeRun struct {
	is      arcade
	machine adapter.Machine
	size    adapter.Size
	saves   map[string]string
	held    adapter.Held

	keys                  map[string]bool
	x                     float64
	owed, away, heldRight time.Duration
	level, score, timers  int
	lines                 int
	paused, loaded        bool
	incidents             []adapter.Incident
}

func (r *arcadeRun) boot() {
	r.keys, r.x, r.level, r.score, r.timers = map[string]bool{}, 0, 1, 0, 1
	r.loaded = r.saves["score"] != ""
	if r.machine.Device == adapter.DevicePhone && r.is["touch-on-a-phone"] {
		r.is = arcadeWith(string(adapter.InputTouch))
	}
	if r.machine.Device == adapter.DevicePhone && r.is["no-start-on-a-phone"] {
		r.throw("no mobile layout")
	}
	if r.is["new-format"] && r.saves["format"] == "1" {
		r.throw("old save")
	}
}

func (r *arcadeRun) throw(text string) {
	r.incidents = append(r.incidents, adapter.Incident{Kind: adapter.IncidentError, Text: text, Source: "arcade.js:1"})
}

func (r *arcadeRun) Capabilities() adapter.Capabilities {
	caps := adapter.Capabilities{
		Tick: time.Second / time.Duration(cmp.Or(r.machine.RefreshRate, 60)), Device: r.machine.Device,
		Keyboard: true, Pointer: true, Pictures: true, Viewport: adapter.Size{Width: arcadeWidth, Height: arcadeHeight},
		Actions: []adapter.Action{{Name: "left"}, {Name: "right"}},
		Inputs:  []adapter.InputKind{adapter.InputBlur, adapter.InputHide, adapter.InputReload, adapter.InputResize, adapter.InputWheel, adapter.InputDoubleClick},
		Senses:  adapter.SenseText | adapter.SenseAlive | adapter.SenseStorage | adapter.SenseListening,
	}
	if r.is["car"] {
		caps.Actions = append(caps.Actions, adapter.Action{Name: "up"})
	}
	if r.machine.Gamepad {
		caps.Inputs = append(caps.Inputs, adapter.InputPad)
	}
	if r.machine.Device == adapter.DevicePhone {
		caps.Inputs = append(caps.Inputs, adapter.InputTouch)
	}
	return caps
}

func (r *arcadeRun) Step(_ context.Context, s adapter.Step) (obs adapter.Observation, _ error) {
	caps := r.Capabilities()
	for _, in := range s.Inputs {
		if why := r.held.Refusal(caps, in); why != "" {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: why})
			continue
		}
		unheard := !r.held.Focused() && in.Kind == adapter.InputAction
		r.held.Track(in)
		if !unheard {
			r.take(in)
		}
	}
	for range s.Ticks {
		r.away += caps.Tick
		if !r.held.Has(adapter.Input{Kind: adapter.InputHide}) {
			r.frame(r.away)
			r.away = 0
		}
	}
	obs.Incidents, r.incidents = r.incidents, nil
	obs.Text = []string{fmt.Sprint("Level ", r.level), fmt.Sprint("Score ", r.score), fmt.Sprintf("At %.0f", r.x)}
	obs.Alive, obs.Storage = adapter.Alive{Timers: r.timers, Elements: r.lines}, adapter.Storage{Local: maps.Clone(r.saves)}
	for _, kind := range []adapter.InputKind{adapter.InputPad, adapter.InputTouch, adapter.InputWheel, adapter.InputDoubleClick} {
		if r.is[string(kind)] {
			obs.Listening = append(obs.Listening, kind)
		}
	}
	return obs, nil
}

func (r *arcadeRun) take(in adapter.Input) {
	if r.is[string(in.Kind)] {
		r.throw("no handler for " + string(in.Kind))
	}
	switch in.Kind {
	case adapter.InputAction:
		r.keys[in.Name] = in.Down
	case adapter.InputKey:
		if in.Down {
			r.press(in.Name)
		}
	case adapter.InputButton:
		if in.Down {
			r.click(in.X, in.Y)
		}
	case adapter.InputBlur:
		r.paused = in.Down && r.is["pauses"]
		if !r.is["sticky"] && in.Down != r.is["forgets-on-return"] {
			clear(r.keys)
		}
	case adapter.InputResize:
		r.size = adapter.Size{Width: in.X, Height: in.Y}
	case adapter.InputReload:
		r.boot()
	}
}

func (r *arcadeRun) press(key string) {
	r.saves["score"], r.saves["format"] = strconv.Itoa(r.score), "1"
	if r.is["new-format"] {
		r.saves["format"] = "2"
	}
	switch {
	case r.loaded && r.is["bad-save"]:
		r.throw("tools.has is not a function")
	case key == "Enter" && r.is["writes"]:
		r.incidents = append(r.incidents, adapter.Incident{Kind: adapter.IncidentServerWrite, Text: "POST /score"})
	case key == "R" && (r.is["leaks"] || r.is["caches"] && r.timers < 40):
		r.timers++
	case key == "R" && (r.is["endless-log"] || r.is["short-log"] && r.lines < 100 || r.is["log"] && r.lines < 1000):
		r.lines++
	case key == "F9" && !r.is["no-warp"]: // a key that no bot knows
		r.level++
	}
}

// button returns where the button is drawn in a window of that size.
func (r *arcadeRun) button(size adapter.Size) image.Rectangle {
	if r.is["relayout"] && size.Width < arcadeWidth {
		return image.Rect(0, 0, 20, 20)
	}
	if r.is["edge"] { // which the first click of a search only just hits
		return image.Rect(size.Width*217/arcadeWidth, size.Height/2, size.Width, size.Height)
	}
	return image.Rect(size.Width*3/4, size.Height/2, size.Width, size.Height)
}

func (r *arcadeRun) click(x, y int) {
	size := r.size
	if r.is["stale-scale"] {
		size = adapter.Size{Width: arcadeWidth, Height: arcadeHeight}
	}
	if image.Pt(x, y).In(r.button(size)) {
		r.score++
	}
}

func (r *arcadeRun) frame(elapsed time.Duration) {
	const step = time.Second / 60
	if elapsed > time.Second && r.is["huge-frame"] {
		r.throw("fell through the floor")
	}
	if r.is["frame-locked"] {
		elapsed = step
	}
	for r.owed += min(elapsed, 5*step); r.owed >= step && !r.paused; r.owed -= step {
		r.heldRight += step
		if r.is["car"] {
			r.keys["left"], r.keys["right"] = false, r.keys["up"]
		}
		if r.keys["left"] {
			r.x--
		}
		if r.keys["right"] {
			r.x++
		} else {
			r.heldRight = 0
		}
		if r.is["long-run"] && r.level == 3 && r.heldRight >= 3*time.Second {
			r.throw("ran off level 3")
		}
	}
}

func (r *arcadeRun) Picture(context.Context) ([]byte, error) {
	img := image.NewGray(image.Rect(0, 0, r.size.Width, r.size.Height))
	for box, i := r.button(r.size), 0; i < box.Dx()*box.Dy(); i++ {
		img.SetGray(box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx(), color.Gray{Y: 200})
	}
	return picture.Encode(img)
}

func (*arcadeRun) Close() error { return nil }
