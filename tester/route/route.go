// Package route keeps a way through a game, and holds every later build to it.
//
// A route is a named stretch of play that is committed beside the game. Its
// arrival is what shows that it got there, such as the text "Level 2". Its
// milestones are moments along the way, each with a picture; the last is the
// arrival. A route may start after another, and those before it are its chain.
//
// [Keep] makes a route from a tape. [Run] replays routes with no model, and
// repairs those that no longer arrive, by searching among variations of their
// inputs. [Way] gives the tape that leads to a milestone, for other jobs to start
// from. Package routetest runs routes in a Go test.
package route

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
)

// ErrOptions matches the errors that the caller has to mend, such as an unknown
// name or a damaged route file.
var ErrOptions = errors.New("the route cannot be used as asked")

// kindError is an error that matches a sentinel without repeating its words.
type kindError struct {
	error
	kind error
}

func (e kindError) Is(target error) bool { return target == e.kind }
func (e kindError) Unwrap() error        { return e.error }

func wrong(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ErrOptions}
}

// Route is a route as it is stored.
type Route struct {
	Name string `json:"name"`
	// Game is the game that it was made on, as [adapter.Traits] names it.
	Game string `json:"game"`
	// After is the route at whose arrival it starts. If it is empty, it starts at boot.
	After string `json:"after,omitempty"`
	// Until is the arrival: text on the screen, scene:NAME or stat:NAME>=N. If it
	// is empty, the arrival is known only by its picture, which is weaker.
	Until string `json:"until,omitempty"`
	// Placed names each place where the player was put, in this route or in its
	// chain, and did not get to by playing.
	Placed     []string    `json:"placed,omitempty"`
	Milestones []Milestone `json:"milestones"`
	// Length is the game time from its start to its arrival. It is zero in a turn-based game.
	Length time.Duration `json:"lengthNanoseconds"`

	file    file
	project string
	parent  *Route
	inputs  timeline.Timeline
	arrival until.Condition
}

// Milestone is a moment along a route. Milestones are numbered from 1.
type Milestone struct {
	// Tick counts from the route's start.
	Tick int `json:"tick"`
	// Sign is what first showed there: a text, scene:NAME or stat:NAME=N. It is
	// empty for a milestone that has only its picture.
	Sign string `json:"sign,omitempty"`
	// Noise is the share of its picture that differed between two runs of one build.
	Noise float64 `json:"noise,omitempty"`
}

// Options is what all the functions need to know. Only Project is required.
type Options struct {
	// Project is the folder that holds playwitness/routes.
	Project string
	// Setup is run before a route that was made after one. Its steps are never
	// stored, since they may hold a password.
	Setup adapter.Setup
	// Ignore lists parts of the errors that don't count.
	Ignore []string
	// AllowRemote lets routes be played on a game that is served from beyond loopback.
	AllowRemote bool
	// ReplayWrites lets a route that writes to a server be played again.
	ReplayWrites bool

	// Masks are the regions of each picture that may differ. Tolerance is the
	// share of the pixels that may differ outside them, from 0 to 1.
	Masks     []image.Rectangle
	Tolerance float64

	// RepairFor is how long the repair of one route may search. Zero means a
	// minute, and a negative time means no repair.
	RepairFor time.Duration
	// RepairTries bounds it by the number of variations too, which gives the same
	// result on a slow machine as on a fast one. Zero means 5,000.
	RepairTries int
	// Seed decides which variations are tried.
	Seed int64

	// Progress is told of slow work, such as a repair. It may be nil.
	Progress func(string)
	// OnRepair, if set, is told the name of each route that [Way] had to repair.
	OnRepair func(route string)
}

const (
	defaultRepairFor   = time.Minute
	defaultRepairTries = 5000
)

func (o Options) validate(game adapter.GameAdapter) error {
	traits := game.Traits()
	switch {
	case o.Project == "":
		return wrong("no project folder was given")
	case traits.Remote && !o.AllowRemote:
		return wrong("%s is served from beyond this machine, and a route may be replayed hundreds of times. If it is yours, allow that with allow: {remote: true} in playwitness.yaml", traits.Location)
	case !(o.Tolerance >= 0 && o.Tolerance < 1):
		return wrong("the tolerance is %g%%: give a share of the picture from 0%% to below 100%%", 100*o.Tolerance)
	}
	return nil
}

func (o Options) say(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}

// chain returns the routes that lead to r, and then r.
func (r *Route) chain() []*Route {
	if r.parent == nil {
		return []*Route{r}
	}
	return append(r.parent.chain(), r)
}

// stage returns the game with the steps that lead to the route's start.
func (r *Route) stage(game adapter.GameAdapter, before []adapter.Step, opts Options) (*stage.Stage, error) {
	first := r.chain()[0].file
	s := &stage.Stage{Game: game, Open: first.Open, Ignore: opts.Ignore, Before: before, ReplayWrites: opts.ReplayWrites}
	s.Open.Keys, s.Open.Answers = r.file.Open.Keys, r.file.Open.Answers
	if first.Setup {
		s.Setup = opts.Setup
	}
	switch {
	case first.Setup && opts.Setup == nil:
		return nil, stage.Refusal("it was made after the setup: of playwitness.yaml, and there is none now")
	case r.file.Wrote && !opts.ReplayWrites:
		return nil, stage.ErrWrites
	}
	return s, nil
}

// ticksAt returns the tick of each milestone.
func ticksAt(milestones []Milestone) []int {
	ticks := make([]int, len(milestones))
	for i, m := range milestones {
		ticks[i] = m.Tick
	}
	return ticks
}

// describe names the milestone with that index, as in `milestone 2 ("Key: 1", at 3.4 s)`.
func (r *Route) describe(i int) string {
	m := r.Milestones[i]
	if m.Sign == "" {
		return fmt.Sprintf("milestone %d (at %s)", i+1, r.inputs.Time(m.Tick))
	}
	return fmt.Sprintf("milestone %d (%q, at %s)", i+1, m.Sign, r.inputs.Time(m.Tick))
}
