package sweep

import (
	"context"
	"image"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// suspect claims a state that only a replay can establish, unless an error explains it.
func (a *attempt) suspect(s sighting) {
	if !a.broken() && !a.strayed() {
		a.claim(s)
	}
}

func (a *attempt) suspectLock() {
	if ending := a.announcedEnd(a.now, a.start.Text); ending != "" {
		a.run.tally.Endings.note(ending)
	} else {
		a.suspect(softLock(a.now))
	}
}

// playsOnCanvas reports whether a game with no state has a canvas, and around
// it only the controls that it began with. Those, such as a mute button or a
// frame counter, go on working when the game's loop is dead. A blank
// canvas is a finding of another kind.
func (a *attempt) playsOnCanvas() bool {
	first := usable(a.start)
	opened := func(e adapter.Element) bool {
		return !slices.ContainsFunc(first, func(old adapter.Element) bool { return old.Ref == e.Ref })
	}
	return !a.flat && !a.now.stateful() && a.aroundCanvas(a.now) != nil && !slices.ContainsFunc(usable(a.now), opened)
}

// strayed reports whether a link has led to a page that only links lead on
// from, such as the credits.
func (a *attempt) strayed() bool {
	from, at := a.start.Page, a.now.Page
	if from == nil || at == nil || from.URL == at.URL || a.now.stateful() {
		return false
	}
	return !slices.ContainsFunc(at.Elements, func(e adapter.Element) bool {
		return e.Tag == "canvas" || e.Interactive && e.Role != "link"
	})
}

func (a *attempt) lookAtScreen(ctx context.Context) (err error) {
	if a.png != nil || len(a.moves) == 0 {
		return nil
	}
	if a.png, err = a.picture(ctx); err != nil || a.png == nil {
		a.collect()
		return err
	}
	a.run.tally.Ran.add(string(BlankScreen))
	if _, a.flat, err = blank(a.png, a.now); err != nil || !a.flat {
		a.drew = true
		for i, c := range a.found {
			a.found[i].passed = c.Kind == BlankScreen
		}
		return err
	}
	// A page with nothing in it is no game gone blank.
	_, hasCanvas := screenOf(a.now, image.Rect(0, 0, a.caps.Viewport.Width, a.caps.Viewport.Height))
	expected := a.drew || len(a.start.Text) > 0 || a.missingScript == "" && (hasCanvas || a.now.stateful())
	if expected && !a.now.ended {
		a.suspect(blankScreen(a.now))
	}
	return nil
}

// checkLastMoves suspects a soft lock if the life's last moves made no
// difference. It is the only test where no avatar shows that the game responds.
func (a *attempt) checkLastMoves(ctx context.Context) error {
	t, from := a.tape(a.run.game), max(0, len(a.moves)-recentSteps)
	if a.failed() || a.broken() || a.now.ended || a.still.moved && a.still.steps < recentSteps ||
		!a.run.replayable(t) || !slices.ContainsFunc(a.moves[from:], func(m move) bool { return !m.idle() }) {
		return nil
	}
	earlier, _ := stepsOf(a.caps, a.moves[:from])
	same, err := a.run.endsAlike(ctx, t, t.SetupSteps+len(earlier), a.glimpse(a.now, a.png), a.playsOnCanvas())
	if err != nil {
		return err
	}
	a.run.tally.Ran.add(string(SoftLock))
	if same {
		a.suspectLock()
	}
	return nil
}
