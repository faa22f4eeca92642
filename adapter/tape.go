package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
)

// TapeVersion is the format of a plain tape, which every release reads. A tape
// has a later one only if it needs it: see [Tape.SetVersion].
const TapeVersion = 1

// newestTapeVersion returns the last format that this release reads.
func newestTapeVersion() (newest int) {
	for _, k := range kinds {
		newest = max(newest, k.version)
	}
	return newest
}

// Limits on a tape that is read. A week of sessions stays far below them, and a
// file that is no tape is refused at once.
const (
	maxTapeBytes = 64 << 20
	maxStepTicks = 1_000_000
)

// Tape is a run as data: how the game was opened, and every step since.
type Tape struct {
	// Version is the format's version. [Recording.Tape] and [Tape.Head] set it.
	Version int `json:"version"`
	// Game is the adapter's Traits.Location.
	Game string `json:"game"`
	// Open holds the options that the run was opened with, and the answers that its dialogs got.
	Open OpenOptions `json:"open"`

	// Tick, RealTime, Renderer and Rendering are the run's [Capabilities].
	Tick      time.Duration `json:"tickNanoseconds"`
	RealTime  bool          `json:"realTime,omitempty"`
	Renderer  string        `json:"renderer,omitempty"`
	Rendering string        `json:"rendering,omitempty"`
	// Wrote is set if the run may have changed something on a server, which
	// a replay would then do again.
	Wrote bool `json:"wrote,omitempty"`
	// Files is the last [Observation.Files] of the run.
	Files map[string]string `json:"files,omitempty"`
	// SetupSteps counts the leading steps that a [Setup] took.
	SetupSteps int `json:"setupSteps,omitempty"`

	Steps []Step `json:"steps"`
	// Marks say where pictures were taken, in order.
	Marks []Mark `json:"marks,omitempty"`
}

// Mark is the place of a picture on a tape.
type Mark struct {
	// Steps counts the steps played before the picture.
	Steps int `json:"steps"`
	// Picture is the picture's number.
	Picture int `json:"picture"`
	// Draws is the [Observation.Draws] of that moment.
	Draws int `json:"draws,omitempty"`
}

// ReadTape reads a tape that was stored as JSON. It ignores fields that it
// does not know, so it also reads the tape in a sweep's repro file.
func ReadTape(r io.Reader) (*Tape, error) {
	data, err := plain.Read(r, maxTapeBytes)
	if err != nil {
		return nil, fmt.Errorf("read tape: %w", err)
	}
	var t Tape
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, fmt.Errorf("not a tape: %w", err)
	}
	if err := t.validate(); err != nil {
		return nil, err
	}
	t.Open.Settled = true
	return &t, nil
}

func (t *Tape) validate() error {
	switch {
	case t.Version > newestTapeVersion():
		return fmt.Errorf("the tape has format version %d and this Playwitness reads up to %d: upgrade it", t.Version, newestTapeVersion())
	case t.Version < 1:
		return errors.New("not a tape: it has no format version")
	case t.SetupSteps < 0 || t.SetupSteps > len(t.Steps):
		return fmt.Errorf("damaged tape: %d setup steps among %d steps", t.SetupSteps, len(t.Steps))
	}
	for i, s := range t.Steps {
		if s.Ticks < 0 || s.Ticks > maxStepTicks {
			return fmt.Errorf("damaged tape: step %d has %d ticks, outside 0 to %d", i+1, s.Ticks, maxStepTicks)
		}
	}
	played := 0
	for _, m := range t.Marks {
		if m.Steps < played || m.Steps > len(t.Steps) {
			return fmt.Errorf("damaged tape: picture %d is marked out of order, or after the last step", m.Picture)
		}
		played = m.Steps
	}
	return nil
}

// Head returns the tape as it was after its first n steps. Appending to the
// result leaves t as it is.
func (t *Tape) Head(n int) *Tape {
	head := *t
	head.Steps = slices.Clip(t.Steps[:n])
	head.SetupSteps = min(t.SetupSteps, n)
	head.Marks = slices.DeleteFunc(slices.Clone(t.Marks), func(m Mark) bool { return m.Steps > n })
	head.SetVersion()
	return &head
}

// SetVersion gives the tape the oldest format that can hold it, so that an older
// release refuses it only if it would play it wrongly. Call it before you store
// a tape whose steps or options you have changed.
func (t *Tape) SetVersion() {
	if t.Version > newestTapeVersion() {
		return // this release cannot tell what the tape needs
	}
	t.Version = TapeVersion
	if t.Open.Machine != (Machine{}) || !t.Open.Storage.IsZero() {
		t.Version = 2
	}
	for _, s := range t.Steps {
		for _, in := range s.Inputs {
			t.Version = max(t.Version, kinds[in.Kind].version)
		}
	}
}
