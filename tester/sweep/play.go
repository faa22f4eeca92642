package sweep

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// pageEvery and pictureEvery are the steps between two looks at each.
	pageEvery    = 20
	pictureEvery = 100
	// firstPicture is the step by which a game should have drawn something.
	firstPicture = 10
	// recentSteps is the end of a run that is compared with a twin.
	recentSteps = 20
	// maxSuspicions is how many of one kind a run passes on to be tested.
	maxSuspicions = 2
	// sampleSteps is how much of a run is kept for twins.
	sampleSteps = 200
)

// run is one bot on one seed.
type run struct {
	*harness
	index int
	name  string
	seed  int64
	bot   bot
	// budget is the steps that it may take, and steps those that it has.
	budget, steps int
	hasty         func() bool

	// patience is how many steps without effect raise the suspicion of a soft lock.
	patience int
	// cut is set if its time ran out, or a step stalled.
	cut bool

	claims []claim
	// sample is the start of its longest life in which nothing broke.
	sample claim
	tally  *tally
}

func (h *harness) newRun(index int, spec botSpec, seed int64, budget int) *run {
	rng := rand.New(rand.NewPCG(uint64(seed), hash(spec.name)))
	r := &run{
		harness: h, index: index, name: spec.name, seed: seed, bot: spec.new(h.rules, rng, budget),
		budget: budget, patience: h.pace(6, 40), tally: newTally(),
	}
	r.tally.Unseen = append([]string{}, h.statNames()...)
	return r
}

// play plays lives until the steps are spent or the bot is done.
func (r *run) play(ctx context.Context) error {
	game := &metered{GameAdapter: r.game, deadline: time.Now().Add(r.limit), hasty: r.hasty}
	var last lifeEnd
	for r.steps < r.budget {
		l, err := r.begin(ctx, game, r.seed)
		if err != nil {
			return r.unlessSlow(err)
		}
		// The one instance of a game that hangs is as good as gone.
		if l.rec == nil && (l.fault.Kind == adapter.FaultGone || l.fault.Kind == adapter.FaultHang && !r.game.Traits().Concurrent) {
			return errDown
		}
		r.bot.begin(last)
		a := &attempt{run: r, life: l, hands: hands{caps: r.caps}}
		again, err := a.play(ctx)
		if err = errors.Join(err, l.close()); err == nil && again && r.steps >= r.budget {
			err = a.checkLastMoves(ctx)
		}
		a.conclude()
		if err != nil || !again || len(a.moves) == 0 {
			return r.unlessSlow(err)
		}
		last = lifeEnd{once: !r.replayable(a.tape(r.game)), frozen: a.frozen}
	}
	return nil
}

func (r *run) unlessSlow(err error) error {
	if errors.Is(err, errSlow) {
		r.cut = true
		return nil
	}
	return err
}

// attempt is one life as a bot plays it.
type attempt struct {
	run *run
	*life
	hands hands
	moves []move
	// found are this life's claims, and claimed counts the sightings among them.
	found   []claim
	claimed int

	// alive is set once the game has been seen not to be over, and endedFor
	// counts the steps for which it has been over since.
	alive    bool
	endedFor int
	still    stillness
	// frozen is set if the life ended because nothing moved any more.
	frozen bool

	// drew is set once a picture has shown something, and flat if the last did not.
	drew, flat bool
	png        []byte
}

// play reports whether the run should go on with another life.
func (a *attempt) play(ctx context.Context) (again bool, err error) {
	a.run.tally.add(a.now, a.run.steps)
	if err := a.collectPictured(ctx); err != nil {
		return false, err
	}
	for !a.failed() && a.run.steps < a.run.budget {
		m, what := a.choose()
		if what != proceed {
			return what == startOver, a.lookAtScreen(ctx)
		}
		if err := a.make(ctx, m); err != nil {
			return false, err
		}
		if n := len(a.moves); n == firstPicture || n%pictureEvery == 0 {
			if err := a.lookAtScreen(ctx); err != nil {
				return false, err
			}
		}
		if a.spoiled() {
			return true, nil
		}
	}
	// A hang takes too long to meet twice.
	return !a.failed() || a.fault.Kind != adapter.FaultHang, a.lookAtScreen(ctx)
}

func (a *attempt) choose() (move, intent) {
	// Whether an avatar in a wall stays there shows only once it is left alone.
	if a.inWall.holds {
		return move{}, proceed
	}
	m, what := a.run.bot.next(a.now)
	m.from, m.located = a.now.cell, a.now.ground != nil
	return m, what
}

func (a *attempt) make(ctx context.Context, m move) error {
	before, steps := a.now, a.hands.steps(m)
	if m.touch != nil || len(a.moves)%pageEvery == pageEvery-1 {
		steps[len(steps)-1].Senses = adapter.SensePage
	}
	a.moves, a.png = append(a.moves, m), nil
	for i, s := range steps {
		if err := a.step(ctx, s); err != nil {
			return err
		}
		if i == 0 {
			a.run.steps += 1 + m.rest
		}
		if a.run.tally.add(a.now, a.run.steps); a.failed() {
			break
		}
	}
	a.still.note(a.rules, m, before, a.now)
	return a.collectPictured(ctx)
}

// collect makes claims of the judge's new sightings.
func (a *attempt) collect() {
	for _, s := range a.sightings[a.claimed:] {
		a.claim(s)
	}
	a.claimed = len(a.sightings)
}

// collectPictured gives the new claims a picture, in case they cannot be replayed for one.
func (a *attempt) collectPictured(ctx context.Context) error {
	had := len(a.found)
	if a.collect(); len(a.found) == had {
		return nil
	}
	png, err := a.picture(ctx)
	for i := had; i < len(a.found); i++ {
		a.found[i].seen.png = png
	}
	a.collect()
	return err
}

func (a *attempt) claim(s sighting) {
	r, earlier := a.run, 0
	for _, c := range slices.Concat(r.claims, a.found) {
		if c.class() == s.class() {
			earlier++
		}
		if c.id() == s.id() && !s.Kind.lasts() {
			return
		}
	}
	switch {
	case earlier == maxFailures:
		r.tally.Overflow.add(string(s.Kind))
	case earlier < maxSuspicions || !s.Kind.lasts():
		a.found = append(a.found, a.claimOf(s, a.moves))
	}
}

func (a *attempt) claimOf(s sighting, moves []move) claim {
	return claim{
		sighting: s, run: a.run.index, step: a.run.steps, bot: a.run.name, moves: slices.Clip(moves), stillFor: a.still.steps,
		seen:       evidence{start: a.start, sound: s.before, end: a.now, png: a.png},
		canvasOnly: s.Kind == SoftLock && a.playsOnCanvas(),
	}
}

// spoiled reports whether there is no point in going on with this life.
func (a *attempt) spoiled() bool {
	if a.endedFor++; !a.now.ended {
		a.alive, a.endedFor = true, 0
	}
	if a.still.moved {
		a.run.tally.Ran.add(string(SoftLock))
	}
	patience := a.run.patience
	if !a.now.ended && a.still.steps >= patience && a.still.triedAll(a.essentials()) {
		a.suspectLock()
		a.frozen = true
		// It may be a cut scene, which the next life should sit out. Those of a
		// turn-based game take no turns.
		if !a.turnBased() || !a.now.located {
			a.run.patience *= 2
		}
		return true
	}
	inWall := a.inWall.holds && a.tick-a.inWall.tick >= a.pace(0, buriedSteps)*a.stepTicks()
	return inWall || a.alive && a.endedFor > a.pace(2, 30)
}

func (a *attempt) broken() bool { return slices.ContainsFunc(a.sightings, sighting.breaks) }

// conclude hands the life's results to its run.
func (a *attempt) conclude() {
	r, t := a.run, a.tape(a.run.game)
	base := t.Head(t.SetupSteps)
	base.Steps = slices.Clone(base.Steps) // so that the rest of the tape can be freed
	for _, c := range a.found {
		c.base = base
		r.claims = append(r.claims, c)
	}
	if moves := a.moves[:min(len(a.moves), sampleSteps)]; len(moves) > len(r.sample.moves) && !a.broken() {
		r.sample = a.claimOf(sighting{}, slices.Clone(moves))
		r.sample.base, r.sample.step = base, r.steps-len(a.moves)+len(moves)
	}
	for i, o := range a.oracles {
		if a.ran[i] {
			r.tally.Ran.add(string(o.kind))
		}
	}
	r.tally.Wrote, r.cut = r.tally.Wrote || t.Wrote, r.cut || a.stalled
}
