// Package adapter is the port between Playwitness and a game.
//
// A [GameAdapter] opens runs of one game. A [Game] is one run: it stands still
// until [Game.Step] delivers inputs and advances it by whole ticks. Because a
// [Step] is plain data, a run can be kept as a [Tape] by [Record] and played
// again by [Replay].
//
// The game's failures and the tool's are kept apart. A game that fails to
// load, hangs or goes away is a [*Fault]; any other error is the tool's.
//
// The interfaces never gain methods. The structs gain fields and the enums
// gain values, so write keyed literals, and report an input of a kind that you
// don't know as undelivered. Package adaptertest checks an implementation.
package adapter

import (
	"context"
	"time"

	"github.com/playwitness/playwitness/keys"
)

// GameAdapter opens runs of one game. Its methods may be called concurrently.
type GameAdapter interface {
	// Traits returns what is known without opening the game.
	Traits() Traits

	// Open starts a run from the beginning, with nothing in storage but
	// OpenOptions.Storage. Unless Traits.Concurrent is set, the caller closes
	// one run before it opens the next. The context bounds the call, not the
	// run. A game that does not start is a *Fault.
	Open(ctx context.Context, opts OpenOptions) (Game, error)
}

// Game is one run of a game. The caller makes one call at a time. A call whose
// context has ended returns the context's error, never a *Fault.
type Game interface {
	// Capabilities returns what this run offers. It is settled at open, and
	// the caller does not modify it.
	Capabilities() Capabilities

	// Step delivers the step's inputs in order, advances the game by its ticks
	// and reports. The zero Step only observes. What is sensed never changes
	// the game. The caller owns the observation, which beside a *Fault holds
	// whatever was learned before the fault. After an error, only Close is called.
	Step(ctx context.Context, s Step) (Observation, error)

	// Picture returns the screen as a PNG without advancing the game, or
	// errors.ErrUnsupported if Capabilities.Pictures is false.
	Picture(ctx context.Context) ([]byte, error)

	// Close ends the run and frees what it holds, even if the game hangs.
	// Closing again does nothing.
	Close() error
}

// Traits is what is known about a game before it is opened.
type Traits struct {
	// Location names the game to people and in tapes: a path or a URL.
	Location string
	// Concurrent is set if several runs may be open at once.
	Concurrent bool
	// Remote is set if the game is served from beyond loopback.
	Remote bool
	// Warning is what every report on the game should say, such as that its
	// build is older than its sources. It changes no verdict.
	Warning string
	// Machine is what the game is played on unless [OpenOptions] says otherwise.
	Machine Machine
}

// OpenOptions is everything besides the steps that decides how a run goes.
// The zero value works. An adapter ignores what its game has no use for.
type OpenOptions struct {
	// Seed decides the game's random numbers, if the adapter has a say in
	// them. Only a replay can tell.
	Seed int64 `json:"seed"`
	// Date is what the game's calendar reads at boot. Zero means a fixed date.
	Date time.Time `json:"date,omitzero"`
	// TimeZone is an IANA name. Empty means UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// Viewport is the size of the pictures. Zero leaves it to the adapter.
	Viewport Size `json:"viewport,omitzero"`
	// Keys binds declared actions, and axes as "name+" and "name-", to keys.
	// It wins over the adapter's bindings, so that a tape presses what it
	// pressed when it was recorded.
	Keys map[string]keys.Key `json:"keys,omitempty"`
	// Answers are given to the game's dialogs, in order. The adapter answers
	// any further ones itself.
	Answers []string `json:"answers,omitempty"`
	// Machine is what the game is played on. What it leaves zero is taken from
	// [Traits.Machine], unless Settled is set.
	Machine Machine `json:"machine,omitzero"`
	// Storage is what the game finds stored when it boots. An adapter that
	// offers [SenseStorage] takes it.
	Storage Storage `json:"storage,omitzero"`
	// Settled is set on the options of a tape, by [Record] and [ReadTape]. They
	// open the same run whatever the adapter's defaults have become.
	Settled bool `json:"-"`
	// Saved, if set, is an [Observation.Saved] of an earlier run with the same
	// options. The new run then goes on exactly as that one would have, with the
	// same random numbers and the same inputs held. It is given only to an
	// adapter that offers [SenseSave], and is never stored on a tape.
	Saved []byte `json:"-"`
}

// Size is a width and a height in pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Capabilities is what a run offers. What is not declared here is absent.
type Capabilities struct {
	// Tick is the length of a tick, usually one frame. Zero means that the
	// game is turn-based: a step of one tick is one move.
	Tick time.Duration `json:"tickNanoseconds,omitempty"`
	// RealTime is set if the game keeps its own clock and runs on between
	// steps. Such a run cannot be replayed exactly.
	RealTime bool `json:"realTime,omitempty"`

	Actions []Action `json:"actions,omitempty"`
	Axes    []Axis   `json:"axes,omitempty"`
	// States are the places that an [InputEnter] can put the player.
	States []State `json:"states,omitempty"`
	// Keyboard is set if [InputKey] and [InputText] can arrive.
	Keyboard bool `json:"keyboard,omitempty"`
	// Pointer is set if [InputMove] and [InputButton] can arrive.
	Pointer bool `json:"pointer,omitempty"`
	// Inputs are the further kinds that can arrive, such as [InputWheel].
	Inputs []InputKind `json:"inputs,omitempty"`
	// Device is what the game runs on. On a phone, the gestures use a finger.
	Device Device `json:"device,omitempty"`

	// Senses are the senses that Step can fill.
	Senses Sense `json:"senses,omitempty"`
	// Pictures is set if Picture works.
	Pictures bool `json:"pictures,omitempty"`
	// Viewport is the size of the pictures, and the pointer's range, until an
	// [InputResize]. [Recording.Viewport] and [Held.Viewport] follow those.
	Viewport Size `json:"viewport,omitzero"`
	// Renderer names whatever turns the game into pixels, with its version.
	Renderer string `json:"renderer,omitempty"`
	// Rendering is a digest of how the renderer draws a fixed test pattern, if
	// the adapter has one. The pictures of two runs are compared if they have
	// the same Rendering or, where either has none, the same Renderer.
	Rendering string `json:"rendering,omitempty"`
}

// Ticks returns the number of ticks nearest to d, and at least one.
func (c Capabilities) Ticks(d time.Duration) int {
	if c.Tick <= 0 {
		return 1
	}
	return max(1, int((d+c.Tick/2)/c.Tick))
}

// Action is a named input that is either down or up.
type Action struct {
	Name string `json:"name"`
	// Key is the key behind the action, if it works through one.
	Key keys.Key `json:"key,omitempty"`
	// Guessed is set if the adapter made the action up, and neither the game
	// nor its owner declared it. One that does nothing is never a finding.
	Guessed bool `json:"guessed,omitempty"`
	// Unbound is set if the game declares the action but the adapter knows no
	// way to deliver it.
	Unbound bool `json:"unbound,omitempty"`
}

// Axis is a named input that runs from -1 to 1.
type Axis struct {
	Name string `json:"name"`
	// Plus and Minus are the keys behind the two ends, if it works through keys.
	Plus  keys.Key `json:"plus,omitempty"`
	Minus keys.Key `json:"minus,omitempty"`
	// Unbound is as for [Action].
	Unbound bool `json:"unbound,omitempty"`
}

// State is a place that the game offers to put the player.
type State struct {
	ID     string `json:"id"`
	Label  string `json:"label,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Setup takes a freshly opened game to where testing should start, such as
// past a sign-up form. What follows it counts as placed, not played.
type Setup func(ctx context.Context, g Game) error
