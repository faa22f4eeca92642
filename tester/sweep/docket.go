package sweep

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	// maxFailures is how many failures of one class are kept to be settled.
	maxFailures = 3 * maxPlaces
	// maxSuspects is how many claims of one failure are kept to try in turn. A
	// suspicion is often false, and a sighting seldom.
	maxSuspects, maxWitnesses = 50, 3
)

// docket holds the earliest claims of the earliest failures, in run order.
type docket map[failure][]claim

func inRunOrder(a, b claim) int {
	return cmp.Or(a.run-b.run, a.step-b.step, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Place, b.Place))
}

// add reports whether there was room for one more failure, if the claim is of a new one.
func (d docket) add(c claim) bool {
	room := maxWitnesses
	if c.Kind.lasts() {
		room = maxSuspects
	}
	kept := slices.Concat(d[c.id()], []claim{c})
	slices.SortFunc(kept, inRunOrder)
	if d[c.id()] = slices.Delete(kept, min(len(kept), room), len(kept)); len(kept) > 1 {
		return true
	}
	if like := d.byClass()[c.class()]; len(like) > maxFailures {
		delete(d, like[maxFailures][0].id())
		return false
	}
	return true
}

func (d docket) byClass() map[class][][]claim {
	classes := map[class][][]claim{}
	for _, claims := range slices.SortedFunc(maps.Values(d), func(a, b []claim) int { return inRunOrder(a[0], b[0]) }) {
		classes[claims[0].class()] = append(classes[claims[0].class()], claims)
	}
	return classes
}

// settleAll turns claims into findings and, if the game is up to it, tests what
// input does. Each round takes as many failures of a class as there are places left for.
func (s *sweeper) settleAll(ctx context.Context, twins bool) error {
	slices.SortFunc(s.samples, inRunOrder)
	slices.SortFunc(s.stalled, inRunOrder)
	waiting := s.claims.byClass()
	twins = twins && slices.ContainsFunc(s.ledger.Plan.Bots, func(name string) bool { return name != idleBot })
	for ; twins || len(waiting) > 0; twins = false {
		var g errgroup.Group
		g.SetLimit(s.opts.Workers)
		for _, claims := range s.nextRound(waiting) {
			g.Go(func() error { return s.settleFirst(ctx, claims) })
		}
		if twins {
			g.Go(func() error { return s.testResponse(ctx) })
			for _, name := range s.declaredInputs() {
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
func (s *sweeper) nextRound(waiting map[class][][]claim) (round [][]claim) {
	for c, failures := range waiting {
		room := maxPlaces
		for _, e := range s.ledger.Findings {
			if e.class() == c {
				room--
			}
		}
		n := min(max(room, 0), len(failures))
		if round, waiting[c] = append(round, failures[:n]...), failures[n:]; n == 0 {
			s.ledger.Tally.Overflow.add(string(c.kind))
		}
		if n == 0 || n == len(failures) {
			delete(waiting, c)
		}
	}
	slices.SortFunc(round, func(a, b []claim) int { return inRunOrder(a[0], b[0]) })
	return round
}

// settleFirst settles the claims of one failure in turn, until one is confirmed or time runs out.
func (s *sweeper) settleFirst(ctx context.Context, claims []claim) error {
	s.progress("Replaying a possible %s", claims[0].Kind)
	for _, c := range claims {
		r, err := s.settle(ctx, c)
		s.record(c, r)
		if r.standing == confirmed || r.slow || err != nil {
			return err
		}
	}
	return nil
}

func (s *sweeper) record(c claim, r ruling) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.untested != nil {
		s.ledger.Untested[c.Kind] = max(s.ledger.Untested[c.Kind], "a possible one could not be tested, since "+quote(r.untested.Error()))
	}
	switch e := (entry{Finding: r.Finding, Run: c.run, Unsettled: r.standing == unsettled}); r.standing {
	case confirmed:
		s.ledger.Findings = append(s.ledger.Findings, e)
	case unconfirmed, unsettled:
		s.ledger.Unconfirmed = append(s.ledger.Unconfirmed, e)
	}
}
