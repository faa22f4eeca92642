package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// graceSteps are played after a repro's tape, since an edit may only have delayed its failure.
const graceSteps = 10

// Repro is a tape with the failure that it shows. It is the core of a repro
// file, which docs/formats.md describes.
type Repro struct {
	Failure oracle.Key `json:"failure"`
	// Reproduced of Tries replays showed the failure when it was found.
	Reproduced int `json:"reproduced"`
	Tries      int `json:"tries"`
	// Moment is absent if no step is known to lead to the failure.
	Moment *Moment `json:"before,omitempty"`
	// Others are the other failures that the tape is known to show.
	Others      []oracle.Key `json:"others,omitempty"`
	FirstScreen []string     `json:"firstScreen,omitempty"`
	CanvasOnly  bool         `json:"canvasOnly,omitempty"`

	adapter.Tape
}

// Repro returns the repro of a settled suspect.
func (g *Game) Repro(r Result) Repro {
	g = cmp.Or(r.On, g)
	t, _ := g.tapeOf(r.Suspect)
	text := r.Seen.Start.Text
	return Repro{
		Tape: *t, Failure: r.Key(), Reproduced: r.Reproduced, Tries: r.Tries, Moment: g.momentOf(r.Suspect, t),
		Others: r.Seen.others, CanvasOnly: r.CanvasOnly, FirstScreen: text[:min(len(text), world.MaxValues)],
	}
}

func (r *Repro) target() target {
	return target{Key: r.Failure, anyPlace: true, others: r.Others, firstScreen: r.FirstScreen, canvasOnly: r.CanvasOnly}
}

// Misses returns how many replays must miss the failure for it to be gone. For
// a flaky one, that is as many as should have shown it ten times.
func (r *Repro) Misses() int {
	const expected = 10
	switch r.Reproduced {
	case 0:
		return flakyTries
	case r.Tries:
		return tries
	}
	return int(expected * min(float64(r.Tries)/float64(r.Reproduced), flakyTries))
}

// unfit says why the repro can never show that its failure is gone, if it cannot.
func (r *Repro) unfit() string {
	switch {
	case r.Reproduced == 0 && (r.Tries > 0 || r.Failure.Kind.Lasting()):
		return "no replay has ever shown its failure, so one that does not shows nothing"
	case r.Moment == nil && len(r.Steps) > r.SetupSteps:
		return "it does not hold the moment before its failure: sweep again for one that does"
	}
	return ""
}

// Verification is what a repro shows about today's game. If the failure is
// neither StillThere nor Gone, the tape no longer gets that far or cannot tell.
type Verification struct {
	StillThere, Gone bool
	// Reason says where the tape went astray, how the failure has changed, or
	// how little shows that it is gone.
	Reason            string
	Reproduced, Tries int
	// ShownAs is today's ID of the failure, if the replays showed it.
	ShownAs string
	// Slow is set if time ran out.
	Slow bool
}

// Verify plays a repro on the game, under the given profile and ignore list.
func (g *Game) Verify(ctx context.Context, r *Repro, profile world.Profile, ignore []string) (v Verification, err error) {
	caps, opens, err := g.offersToday(ctx, r)
	if errors.Is(err, errors.ErrUnsupported) {
		return Verification{Reason: world.Quote(err.Error())}, nil
	}
	if err != nil {
		return v, err
	}
	if len(r.Steps) > 0 && caps.Tick != r.Tick {
		return Verification{Reason: "the game's ticks are not as long as the tape's"}, nil
	}
	today := *g
	today.Rules = world.NewRules(profile, caps, ignore)
	s, err := today.recurs(ctx, r, opens)
	switch {
	case s.hits > 0 && (s.hit.Hindered || s.hit.Doubt != "" && s.hit.Kind.Lasting()):
		return Verification{Reason: "it still seems to happen, but " + s.hit.Doubt, Tries: s.tries}, nil
	case s.hits > 0:
		return Verification{StillThere: true, Reproduced: s.hits, Tries: s.tries, ShownAs: s.hit.Key().ID()}, nil
	case err == nil:
		v, err = today.arrives(ctx, r)
	}
	v.Tries = s.tries
	if v.StillThere {
		v.Reproduced, v.Tries = 1, 1
	}
	v.Slow = errors.Is(err, ErrSlow)
	if v.Slow || errors.Is(err, ErrDown) {
		v.Reason, err = world.Quote(err.Error()), nil
	}
	return v, err
}

// offersToday opens the game to learn what it offers now. One that does not open offers nothing.
func (g *Game) offersToday(ctx context.Context, r *Repro) (_ adapter.Capabilities, opens bool, err error) {
	run, err := kept.Open(ctx, &limited{shared: g.shared}, r.Open, kept.Options{})
	if err != nil {
		return adapter.Capabilities{Tick: r.Tick}, false, unlessFault(err)
	}
	caps := run.Capabilities()
	return caps, true, run.Close()
}

// recurs replays the repro until it shows its failure, or has missed often enough.
func (g *Game) recurs(ctx context.Context, r *Repro, opens bool) (s score, err error) {
	t := &r.Tape
	if opens && !g.TurnBased() && !r.Failure.Kind.Lasting() {
		t = extend(t, slices.Repeat([]adapter.Step{{Ticks: g.StepTicks()}}, graceSteps))
	}
	for err == nil && s.hits == 0 && s.tries < r.Misses() {
		err = g.replay(ctx, t, r.target(), &s, s.tries+1)
	}
	return s, err
}

// arrives judges a repro that no longer shows its failure, by whether its tape still gets there.
func (g *Game) arrives(ctx context.Context, r *Repro) (Verification, error) {
	astray := ""
	p, err := g.watch(ctx, g.forReplay(), &r.Tape, func(p *Playthrough) (bool, error) {
		if lost := p.Now().Undelivered; len(lost) > 0 {
			astray = fmt.Sprintf("an input did not arrive (%s): %s", lost[0].Input, world.Quote(lost[0].Reason))
		} else if r.Moment != nil && p.Played == r.Moment.Steps && !p.Failed() {
			astray = r.Moment.missedBy(p.Now())
		}
		return astray != "", nil
	})
	if err != nil {
		return Verification{}, err
	}
	for _, f := range p.Failures {
		known := slices.ContainsFunc(r.Others, func(o oracle.Key) bool { return o.Kind == f.Kind && o.Subject == f.Subject })
		switch {
		case f.Breaks() && (p.Failed() || !known), f.Hindered && f.Kind == r.Failure.Kind && !known:
			return Verification{Reason: "another failure is in the way: " + f.Title}, nil
		case f.Kind == r.Failure.Kind && f.Kind != oracle.LoadFailure && !known && astray == "":
			return Verification{StillThere: true, Reason: "it is now: " + f.Title}, nil // an edit has reworded or moved it
		}
	}
	if reason := cmp.Or(astray, cannotTell(p, r.Failure.Kind), r.unfit()); reason != "" {
		return Verification{Reason: reason}, nil
	}
	return g.shownGone(ctx, r)
}

// cannotTell says why a playthrough might not have shown a failure of that kind, if it might not.
func cannotTell(p *Playthrough, kind oracle.Kind) string {
	switch {
	case p.Failed():
		return world.Quote(p.Fault.Error())
	case p.Lacks(kind) != "":
		return "its check can no longer run: it needs " + p.Lacks(kind)
	case p.Overflowed || p.Crowded:
		return "more went wrong than could be listed, so it may have been left out"
	}
	return ""
}

// shownGone asks for the evidence that a failure's mere absence does not give:
// that the game still responds where it used to fail.
func (g *Game) shownGone(ctx context.Context, r *Repro) (Verification, error) {
	if r.Moment != nil && r.Moment.Responsive {
		matter, err := g.inputsMatter(ctx, r.Head(r.Moment.Steps))
		if !matter {
			return Verification{Reason: "the tape's inputs no longer change the screen"}, err
		}
	}
	if r.Failure.Kind.Lasting() {
		// A test that lost its input finds no failure either, so the twins must be
		// seen to differ. A game that now says that it is over is not locked.
		want := r.target()
		want.beyondNoise = true
		verdict, _, err := g.testLasting(ctx, &r.Tape, want, true)
		if c, proved := condition.Proving(r.Failure.Kind); proved && verdict != Different {
			return Verification{Reason: "its test can no longer tell: " + c.Proof.Unmet}, err
		}
		if verdict != Different && (verdict != Moot || r.Failure.Kind != oracle.SoftLock) {
			return Verification{Reason: "its test could not show that the game responds or draws there"}, err
		}
	}
	v := Verification{Gone: true}
	if r.Moment != nil && r.Moment.bare() {
		v.Reason = "the game gives no state or text there, so little shows that the tape still reaches the same moment"
	}
	return v, nil
}
