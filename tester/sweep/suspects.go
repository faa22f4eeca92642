package sweep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
	"github.com/playwitness/playwitness/tester/sweep/internal/runner"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// How many suspects of one failure are kept, to be tried in turn. Those of a
// lasting failure are only guesses and often wrong, so many more are kept.
const maxSuspects, maxLastingSuspects = 3, 200

// suspects holds the earliest suspects of the earliest failures. Each list is in run order.
type suspects map[oracle.Key][]prove.Suspect

func inRunOrder(a, b prove.Suspect) int {
	return cmp.Or(a.Run-b.Run, a.Step-b.Step, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Place, b.Place))
}

func byFirst(a, b []prove.Suspect) int { return inRunOrder(a[0], b[0]) }

// add keeps a suspect, and notes in the tally whatever there is then no room for.
func (all suspects) add(s prove.Suspect, tally *runner.Tally) {
	list := slices.Concat(all[s.Key()], []prove.Suspect{s})
	slices.SortFunc(list, inRunOrder)
	room := maxSuspects
	if s.Kind.Lasting() {
		room = maxLastingSuspects
	}
	// Sure and unsure suspects each have their own room, so that a stalled step
	// never pushes out a hang that the adapter declared.
	all[s.Key()] = slices.DeleteFunc(list, func(other prove.Suspect) bool {
		if other.Class().Unsure != s.Class().Unsure {
			return false
		}
		room--
		return room < 0
	})
	if room < 0 && s.Kind.Lasting() {
		tally.Drop(s.Class())
	}
	if len(list) > 1 {
		return
	}
	if alike := all.byClass()[s.Class()]; len(alike) > oracle.MaxFailures {
		delete(all, alike[oracle.MaxFailures][0].Key())
		tally.Drop(s.Class())
	}
}

// byClass returns the failures of each class, in run order.
func (all suspects) byClass() map[oracle.Class][][]prove.Suspect {
	classes := map[oracle.Class][][]prove.Suspect{}
	for _, list := range slices.SortedFunc(maps.Values(all), byFirst) {
		class := list[0].Class()
		class.Unsure = !slices.ContainsFunc(list, func(s prove.Suspect) bool { return !s.Class().Unsure })
		classes[class] = append(classes[class], list)
	}
	return classes
}

// settleAll turns suspects into findings. If the game is healthy enough, it also
// tests whether input does anything. It works in rounds, each of which takes as
// many failures of a class as the report still has places for.
func (s *sweeper) settleAll(ctx context.Context, healthy bool) error {
	slices.SortFunc(s.samples, inRunOrder)
	slices.SortFunc(s.stale, inRunOrder)
	waiting := s.suspects.byClass()
	testInputs := healthy && slices.ContainsFunc(s.results.Plan.Bots, func(name string) bool { return name != bot.Idle })
	for ; testInputs || len(waiting) > 0; testInputs = false {
		var g errgroup.Group
		g.SetLimit(s.opts.Workers)
		for _, list := range s.nextRound(waiting) {
			g.Go(func() error { return s.settleFirst(ctx, list) })
		}
		if testInputs {
			g.Go(func() error { return s.testResponse(ctx) })
			for _, name := range s.game.DeclaredInputs() {
				g.Go(func() error { return s.testInput(ctx, name) })
			}
		}
		if err := g.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// nextRound takes failures out of waiting, and returns them in run order.
func (s *sweeper) nextRound(waiting map[oracle.Class][][]prove.Suspect) (round [][]prove.Suspect) {
	for class, failures := range waiting {
		room := maxPlaces
		for _, e := range s.results.Findings {
			if e.class() == class {
				room--
			}
		}
		n := min(max(room, 0), len(failures))
		round, waiting[class] = append(round, failures[:n]...), failures[n:]
		if n == 0 {
			s.results.Tally.Overflow.Add(string(class.Kind))
		}
		if n == 0 || n == len(failures) {
			delete(waiting, class)
		}
	}
	slices.SortFunc(round, byFirst)
	return round
}

// settleFirst settles the suspects of one failure in turn, until one is confirmed or time runs out.
func (s *sweeper) settleFirst(ctx context.Context, list []prove.Suspect) error {
	s.progress("Replaying a possible %s", list[0].Kind)
	doubted := false
	for _, suspect := range list {
		if doubted && suspect.Doubt != "" {
			continue // it could only be listed as doubtful once more
		}
		r, err := s.game.Settle(ctx, suspect)
		s.record(r)
		if r.Standing == prove.Confirmed || r.Slow() || err != nil {
			return err
		}
		doubted = doubted || r.Standing != prove.Dismissed && r.Doubt != ""
	}
	return nil
}

func (s *sweeper) record(r prove.Result) {
	e := entry{Run: r.Run, Unsettled: r.Standing == prove.Unsettled}
	if r.Standing != prove.Dismissed {
		e.Finding = s.describe(r)
	}
	s.update(func(all *results) {
		all.TimedOut = all.TimedOut || r.Slow()
		if r.Untested != "" {
			all.untested(Kind(r.Kind), "a possible one could not be tested, since "+r.Untested)
		}
		switch r.Standing {
		case prove.Confirmed:
			all.Findings = append(all.Findings, e)
		case prove.Unconfirmed, prove.Unsettled:
			all.Unconfirmed = append(all.Unconfirmed, e)
		}
	})
}

// testResponse finds out whether any input makes a difference to the game.
func (s *sweeper) testResponse(ctx context.Context) error {
	verdict, err := s.game.Responds(ctx, s.samples)
	s.update(func(r *results) { r.Responded, r.Noisy = verdict == prove.Different, verdict == prove.Unknown })
	if errors.Is(err, prove.ErrSlow) {
		s.timedOut("The game was too slow to test whether it responds to input.")
		return nil
	}
	return err
}

// testInput finds out whether a declared input does anything, and settles it as dead if not.
func (s *sweeper) testInput(ctx context.Context, name string) error {
	// To take back the last sweep's finding, noise must be ruled out.
	wasDead := s.results.Last.has(oracle.Key{Kind: oracle.DeadInput, Subject: name})
	verdict, dead, err := s.game.TestInput(ctx, name, s.samples, wasDead)
	if errors.Is(err, prove.ErrSlow) {
		s.timedOut("The game was too slow to test whether the input %s does anything.", world.Quote(name))
		s.update(func(r *results) { r.untested(DeadInput, "the game was too slow to test every input") })
		return nil
	}
	if err != nil || verdict == prove.Unknown {
		return err
	}
	s.update(func(r *results) {
		r.Tally.Reach(oracle.DeadInput, oracle.Exercised)
		if verdict == prove.Different {
			r.Alive.Add(name)
		}
	})
	if verdict == prove.Different {
		return nil
	}
	return s.settleFirst(ctx, []prove.Suspect{dead})
}

// describe writes a settled suspect up as a finding.
func (s *sweeper) describe(r prove.Result) Finding {
	f := Finding{
		ID: r.Key().ID(), Kind: Kind(r.Kind), Subject: r.Subject, Place: r.Place,
		Severity: Severity(r.Severity), Title: r.Title, Hint: r.Hint, Status: FirstSeen,
		Bot: r.Bot, Seed: r.Base.Open.Seed, FoundAtStep: r.Step, Placed: r.Base.SetupSteps > 0 || r.Placed, PNG: r.Seen.PNG,
		From: r.From, Condition: r.Condition,
		Repro: Repro{Steps: world.CountSteps(r.Moves), Words: s.inWords(r.Suspect), Reproduced: r.Reproduced, Tries: r.Tries},
	}
	f.CaveatKind, f.Caveat = caveatOf(r)
	if r.CanvasOnly {
		f.Hint += " Only its canvas was compared, so the page around it may still respond: see whether the game's loop still runs."
	}
	if state := r.State(); state != nil {
		f.State, f.Map = state.Values(), state.Drawing()
	}
	file := reproFile{
		ReproVersion: reproVersion, ID: f.ID, Title: f.Title, Words: f.Repro.Words,
		Profile: s.profile, Ignore: s.opts.Ignore, Repro: s.game.Repro(r),
	}
	file.SetVersion() // shrinking may have taken out all that needed a later one
	var err error
	f.Repro.Data, err = json.MarshalIndent(file, "", " ")
	if err != nil {
		f.Caveat = "its tape could not be written: " + err.Error()
	}
	return f
}

// inWords describes a suspect's moves, with what its condition adds before or after them.
func (s *sweeper) inWords(suspect prove.Suspect) []string {
	words := s.game.InWords(suspect.Moves)
	if c, proved := condition.Proving(suspect.Kind); proved {
		return append(words, c.Proof.Then)
	}
	if suspect.On != nil {
		return slices.Insert(words, 0, condition.Named(suspect.Condition).Setting)
	}
	return words
}

func caveatOf(r prove.Result) (CaveatKind, string) {
	switch {
	case r.Doubt != "":
		return CaveatDoubtful, r.Doubt
	case r.Slow():
		return CaveatNotReplayed, "not replayed: " + prove.ErrSlow.Error() + ", so raise the run time"
	case r.Obstacle != nil:
		return CaveatNotReplayed, "not replayed: " + world.Quote(r.Obstacle.Error())
	case r.Reproduced == 0:
		return CaveatNotReproduced, "no replay showed it again"
	case r.Hurried:
		return CaveatHurried, "shrinking ran out of time, so a longer run time may give fewer steps"
	}
	return "", ""
}
