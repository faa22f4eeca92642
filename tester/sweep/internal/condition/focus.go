package condition

import (
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

var stuckInput = Proof{
	Kind: oracle.StuckInput, Endings: holdEach, Test: testStuckInput,
	Then:  "keep holding it, switch to another window, let go there, and switch back",
	Unmet: "no key was found that does something for as long as it is held",
}

// testStuckInput shows a game in which a key that is let go in another window
// has the effect of one that is still held, and not of one that was let go.
func testStuckInput(lab Lab, t *adapter.Tape, _ bool) (Outcome, error) {
	var held adapter.Held
	for _, s := range t.Steps {
		held.Track(s.Inputs...)
	}
	letGo := adapter.Release(held.Presses())
	if len(letGo) == 0 {
		return Outcome{}, nil
	}
	// Every twin takes two short steps and a long one, and they differ in their inputs.
	short := func(inputs ...adapter.Input) adapter.Step { return wait(lab.Caps, world.StepTime, inputs...) }
	long := func(inputs ...adapter.Input) adapter.Step { return wait(lab.Caps, time.Second/2, inputs...) }
	leave, back := adapter.Input{Kind: adapter.InputBlur, Down: true}, adapter.Input{Kind: adapter.InputBlur}

	// A key that acts once, on its way down or up, ends the same whenever it is let go.
	early, err := lab.end(t, short(letGo...), short(), long())
	if err != nil {
		return Outcome{}, err
	}
	actsOnce, err := lab.endsLike(early, t, short(), short(), long(letGo...))
	if err != nil || actsOnce {
		return Outcome{}, err
	}

	away, err := lab.end(t, short(append([]adapter.Input{leave}, letGo...)...), short(back), long())
	if err != nil {
		return Outcome{}, err
	}
	asIfHeld, err := lab.endsLike(away, t, short(), short(), long())
	if err != nil || !asIfHeld {
		return Outcome{Verdict: Healthy}, err
	}
	// A game may forget its keys only on the way back, so this twin lets go then.
	asIfLetGo, err := lab.endsLike(away, t, short(), short(letGo...), long())
	if err != nil || asIfLetGo {
		return Outcome{}, err
	}
	return shown(oracle.Failure{
		Kind: oracle.StuckInput, Severity: oracle.Low,
		Title: "After switching windows, a key that was let go stays down",
		Hint:  "The game went on exactly as if the key were still held. A window without focus is not told of a key that goes up, so forget all keys on blur.",
	}, away), nil
}
