// Package condition describes what players meet and a test machine does not: a
// fast screen, a window that is left or resized, a reload, a phone, a gamepad.
//
// A [Condition] can be tested in two ways, and may use both. It can change the
// machine or interrupt play, while the usual oracles watch. And it can have a
// [Proof] of its own, which plays one tape several times with one thing changed.
//
// To add a condition, add an entry to the table below. If it has a proof, give its
// kind a row in package oracle too.
package condition

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Condition is one way in which a player's game differs from the test's.
type Condition struct {
	Name string

	// Takes is an input, and Senses are senses, that the adapter must offer.
	Takes  adapter.InputKind
	Senses adapter.Sense
	// Timed is set if the condition means nothing to a turn-based game.
	Timed bool
	// Listens, if set, is an input that the game must listen for.
	Listens adapter.InputKind
	// Stored is set if the game must have stored something.
	Stored bool

	// Machine, if set, changes what the game is opened on. A bot then plays it there.
	Machine func(*adapter.OpenOptions)
	// Setting says that machine in words, as the first step of a repro.
	Setting string
	// Interrupt, if set, returns a move that is put between stretches of play.
	Interrupt func(adapter.Capabilities) world.Move
	Proof     *Proof
}

// Reload is the name of the condition that is also tested with an older build's storage.
const Reload = "reload"

var table = []Condition{
	{Name: "refresh-rate", Timed: true, Machine: onFastScreen, Setting: "use a 144 Hz screen", Proof: &frameRate},
	{Name: "focus", Timed: true, Takes: adapter.InputBlur, Proof: &stuckInput},
	{Name: "hidden", Timed: true, Takes: adapter.InputHide, Interrupt: hide},
	{Name: Reload, Takes: adapter.InputReload, Senses: adapter.SenseStorage, Stored: true, Interrupt: reload, Setting: "start with what the older build stored"},
	{Name: "resize", Takes: adapter.InputResize, Interrupt: resizeAndBack, Proof: &pointerDrift},
	{Name: "restart", Senses: adapter.SenseAlive, Proof: &leak},
	{Name: "phone", Senses: adapter.SenseListening, Listens: adapter.InputTouch, Machine: onPhone, Setting: "use a phone"},
	{Name: "gamepad", Senses: adapter.SenseListening, Listens: adapter.InputPad, Machine: withGamepad, Setting: "plug in a gamepad"},
}

const fastRate = 144 // frames a second

func onFastScreen(open *adapter.OpenOptions) { open.Machine.RefreshRate = fastRate }
func withGamepad(open *adapter.OpenOptions)  { open.Machine.Gamepad = true }

func onPhone(open *adapter.OpenOptions) {
	open.Machine.Device, open.Viewport = adapter.DevicePhone, adapter.Size{}
}

func hide(caps adapter.Capabilities) world.Move {
	return world.Interruption("switch to another tab for a minute",
		adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputHide, Down: true}}, Ticks: caps.Ticks(time.Minute)},
		wait(caps, world.StepTime, adapter.Input{Kind: adapter.InputHide}))
}

func reload(caps adapter.Capabilities) world.Move {
	return world.Interruption("reload the game", wait(caps, world.StepTime, adapter.Input{Kind: adapter.InputReload}))
}

// resizeAndBack ends at the first size, for which the clicks that follow are meant.
func resizeAndBack(caps adapter.Capabilities) world.Move {
	small := smaller(caps.Viewport)
	return world.Interruption(fmt.Sprintf("resize the window to %dx%d and back", small.Width, small.Height),
		wait(caps, time.Second/2, resizeTo(small)), wait(caps, time.Second/2, resizeTo(caps.Viewport)))
}

// wait returns the step that delivers the inputs and lets some time pass.
func wait(caps adapter.Capabilities, d time.Duration, inputs ...adapter.Input) adapter.Step {
	return adapter.Step{Inputs: inputs, Ticks: caps.Ticks(d)}
}

// Names returns the names of all the conditions, in the order in which they are tested.
func Names() []string {
	names := make([]string, len(table))
	for i, c := range table {
		names[i] = c.Name
	}
	return names
}

// Pick returns the named conditions. No name at all means "all".
func Pick(names []string) ([]Condition, error) {
	var wanted []string
	for _, name := range names {
		folded := strings.ToLower(strings.TrimSpace(name))
		switch {
		case folded == "none" && len(names) > 1:
			return nil, fmt.Errorf("the conditions %q contradict each other: give none alone", strings.Join(names, ","))
		case folded != "all" && folded != "none" && !slices.Contains(Names(), folded):
			return nil, fmt.Errorf("there is no condition %q: choose from %s, or all or none", name, strings.Join(Names(), ", "))
		}
		wanted = append(wanted, folded)
	}
	all := len(wanted) == 0 || slices.Contains(wanted, "all")
	return slices.DeleteFunc(slices.Clone(table), func(c Condition) bool { return !all && !slices.Contains(wanted, c.Name) }), nil
}

// Named returns the condition with that name, or the zero value.
func Named(name string) Condition {
	if i := slices.Index(Names(), name); i >= 0 {
		return table[i]
	}
	return Condition{}
}

// Proving returns the condition whose proof shows failures of that kind, if there is one.
func Proving(kind oracle.Kind) (Condition, bool) {
	for _, c := range table {
		if c.Proof != nil && c.Proof.Kind == kind {
			return c, true
		}
	}
	return Condition{}, false
}

// Unfit says why the condition cannot be tested on a game with these capabilities, if it cannot.
func (c Condition) Unfit(caps adapter.Capabilities) string {
	switch {
	case c.Timed && caps.Tick == 0:
		return "the game is turn-based"
	case c.Takes != "" && !caps.Takes(c.Takes), !caps.Senses.Has(c.Senses):
		return "the game's adapter does not offer it"
	case caps.RealTime:
		return "the game keeps its own clock, so a tape does not repeat"
	}
	return ""
}

// Needless says why the condition does not concern a game that has come to that
// state, if it does not.
func (c Condition) Needless(s *world.State) string {
	switch {
	case c.Listens != "" && !slices.Contains(s.Listening, c.Listens):
		return "the game was not seen to listen for it"
	case c.Stored && s.Storage.IsZero():
		return "the game was not seen to store anything"
	}
	return ""
}
