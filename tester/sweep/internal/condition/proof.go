package condition

import (
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// Proof shows one kind of failure by playing twins from the end of a tape. It
// needs nothing but the tape, so the same proof finds, shrinks and verifies it.
//
// Each proof rests on two twins being exactly alike. A game that does not repeat
// itself can therefore hide a failure, but cannot make one up.
type Proof struct {
	Kind oracle.Kind
	// Endings returns the moves that are worth trying after a tape that reaches
	// play. Each is added to the tape for a test of its own.
	Endings func(lab Lab, t *adapter.Tape) ([][]world.Move, error)
	// Test plays the twins. Unless it is thorough, it may show a failure that is none.
	Test func(lab Lab, t *adapter.Tape, thorough bool) (Outcome, error)
	// Then is what a person does after the tape's steps, to see the failure.
	Then string
	// Unmet says why no tape gave an answer.
	Unmet string
}

// Verdict is what a proof made of a tape.
type Verdict int

// The verdicts.
const (
	Moot    Verdict = iota // the tape does not end where the failure could show
	Healthy                // it could have shown, and did not
	Shown
)

// Outcome is a verdict, with the failure if one was shown.
type Outcome struct {
	Verdict Verdict
	Failure oracle.Failure
}

func shown(f oracle.Failure, at View) Outcome { return Outcome{Shown, f.After(at.State)} }

// Lab plays the twins of a proof.
type Lab struct {
	*world.Rules
	// Play opens the game, plays the tape and then the legs, and returns the game
	// as it is after each leg. Whatever the tape holds down stays down. A game that
	// fails or loses an input gives an error.
	Play func(t *adapter.Tape, look Look, legs ...Leg) ([]View, error)
}

// Leg is the steps between two looks at a twin.
type Leg []adapter.Step

// Look says what a [View] holds, besides the game's state and text.
type Look struct {
	Senses  adapter.Sense
	Picture bool
	// Enough, if set, is asked after each leg. It may end the twin before its last.
	Enough func([]View) bool
}

// View is a twin at one moment.
type View struct {
	*world.State
	// PNG is nil if no picture was asked for, or the game has none.
	PNG []byte
}

// end plays one leg after the tape, and returns the game with its picture.
func (lab Lab) end(t *adapter.Tape, steps ...adapter.Step) (View, error) {
	views, err := lab.Play(t, Look{Picture: true}, steps)
	if err != nil {
		return View{}, err
	}
	return views[0], nil
}

// Glance returns the game at the end of the tape, with further senses.
func (lab Lab) Glance(t *adapter.Tape, senses adapter.Sense) (View, error) {
	views, err := lab.Play(t, Look{Senses: senses}, nil)
	if err != nil {
		return View{}, err
	}
	return views[0], nil
}

// alike reports whether two views have the same state, text and picture.
func (lab Lab) alike(a, b View) (bool, error) {
	if lab.Digest(a.State) != lab.Digest(b.State) || !slices.Equal(a.Text, b.Text) {
		return false, nil
	}
	d, err := picture.Compare(a.PNG, b.PNG)
	return d.Same(), err
}

// endsLike reports whether a twin that plays the steps after the tape ends as another did.
func (lab Lab) endsLike(other View, t *adapter.Tape, steps ...adapter.Step) (bool, error) {
	v, err := lab.end(t, steps...)
	if err != nil {
		return false, err
	}
	return lab.alike(v, other)
}

// withoutInput returns steps that take as long, and give no input.
func withoutInput(steps []adapter.Step) []adapter.Step {
	idle := make([]adapter.Step, 0, len(steps))
	for _, s := range steps {
		if s.Ticks > 0 {
			idle = append(idle, adapter.Step{Ticks: s.Ticks})
		}
	}
	return idle
}

// holdEach returns an ending for each of the game's first controls, which holds it down.
func holdEach(lab Lab, _ *adapter.Tape) (endings [][]world.Move, _ error) {
	const most = 3
	controls := lab.Essentials()
	if left, right := lab.Control("left"), lab.Control("right"); left != nil && right != nil {
		controls = slices.Concat(right, left, lab.Control("up")) // a car does not steer until it moves
	}
	for _, c := range controls[:min(len(controls), most)] {
		endings = append(endings, []world.Move{world.Holding(c)})
	}
	return endings, nil
}
