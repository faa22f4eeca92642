// Package repair searches near a route's inputs for a variation that arrives. It
// knows a game only as something that runs trials.
//
// The search keeps the best variation for each place at which trials have
// stalled. It takes one of the furthest, and changes an input shortly before its
// stall, so whatever was mended earlier stays mended. It first tries what the
// trial itself suggests, such as "the player was 80 ms late here", and then
// changes that are drawn at random and grow as it gets nowhere. Between those,
// it tries a few paces for the whole route.
//
// The same seed gives the same trials in the same order, on any number of cores.
package repair

import (
	"context"
	"fmt"
	"hash/fnv"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

const (
	// batch is how many trials are chosen before any of them is looked at.
	batch = 2
	// One trial in rungEvery takes the ladder's next rung. The others go on from
	// whichever got furthest, which may be a dead end.
	rungEvery = 2
)

// Game runs a search's trials. A tick of zero means that a trial did not arrive.
type Game interface {
	// Try plays a variation and follows it along the trail, until it arrives or is hopeless.
	Try(ctx context.Context, trial Trial) (Outcome, error)
	// Arrives plays a timeline without following it, and returns the tick of its arrival.
	Arrives(ctx context.Context, tape timeline.Timeline) (int, error)
	// Locate plays a timeline until a tick, and returns where a click's target may be by then.
	Locate(ctx context.Context, tape timeline.Timeline, tick int, target trail.Target) ([]image.Point, error)
}

// Trial is one variation to try.
type Trial struct {
	Tape timeline.Varied
	// From is where following starts. Up to its tick, the tape is that of an earlier trial.
	From trail.Progress
	// Thorough is set if the trial should be played to its end, however hopeless.
	Thorough bool
}

// Outcome is how a trial went.
type Outcome struct {
	// Arrived is the tick of the arrival, or zero.
	Arrived int
	// Log has the progress at each look.
	Log []trail.Progress
}

// Options bounds a search.
type Options struct {
	Seed int64
	// For and Tries are the budget. The unchanged inputs are tried even if it is zero.
	For   time.Duration
	Tries int
	// Concurrent is set if two trials may run at once.
	Concurrent bool
	// OnTries, if set, is told how the search stands after each batch of trials.
	OnTries func(tries int, best trail.Progress)
}

// Found is the best that a search has found.
type Found struct {
	Variation timeline.Variation
	Tape      timeline.Varied
	// Arrived is the tick of the arrival, or zero if nothing arrived.
	Arrived  int
	Progress trail.Progress
}

// Search is the repair of one route.
type Search struct {
	// Tries counts the variations that have been played.
	Tries int

	score    *timeline.Score
	follower *trail.Follower
	game     Game
	opts     Options
	random   *rand.Rand

	deadline time.Time
	maxTries int
	// tried has a digest of each timeline that has been chosen.
	tried  map[uint64]bool
	niches []*niche
	// root is the route as it was kept, and ladder the edits to all of it that are still to be tried.
	root   *node
	ladder []timeline.Variation
	// idle counts how often turning a knob has made no difference.
	idle map[timeline.Knob]int
	// stuck counts, for each measure, the trials since its best improved.
	stuck [measures]int
}

// New prepares a search near the score.
func New(score *timeline.Score, follower *trail.Follower, game Game, opts Options) *Search {
	s := &Search{
		score: score, follower: follower, game: game, opts: opts,
		random: rand.New(rand.NewPCG(uint64(opts.Seed), 0)),
		tried:  map[uint64]bool{}, idle: map[timeline.Knob]int{},
	}
	s.renewBudget()
	return s
}

func (s *Search) renewBudget() {
	s.deadline, s.maxTries = time.Now().Add(s.opts.For), s.Tries+s.opts.Tries
}

func (s *Search) spent() bool { return s.Tries >= s.maxTries || !time.Now().Before(s.deadline) }

// node is a variation, and once it has been tried, how that went.
type node struct {
	Found
	parent *node
	// edit is what it adds to its parent.
	edit timeline.Variation
	log  []trail.Progress
	// hints are the edits that its trial suggests, and that are still to be tried.
	hints  []timeline.Variation
	hinted bool
}

// Run searches until a variation arrives or the budget is spent.
func (s *Search) Run(ctx context.Context) (Found, error) {
	s.root = &node{Found: Found{Tape: s.score.Vary(nil)}}
	s.tried[digest(s.root.Tape.Timeline)] = true
	for nodes := []*node{s.root}; len(nodes) > 0; {
		if err := s.each(ctx, len(nodes), func(ctx context.Context, i int) error { return s.try(ctx, nodes[i]) }); err != nil {
			return s.best(), err
		}
		for _, n := range nodes {
			if n.Arrived > 0 {
				return n.Found, nil
			}
			s.admit(n)
			if n == s.root {
				s.ladder = s.paceLadder(n)
			}
		}
		if s.opts.OnTries != nil {
			s.opts.OnTries(s.Tries, s.best().Progress)
		}
		var err error
		nodes, err = s.choose(ctx)
		if err != nil {
			return s.best(), err
		}
	}
	return s.best(), nil
}

// each calls do for each index below n, at the same time if the game allows.
func (s *Search) each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	var group errgroup.Group
	if !s.opts.Concurrent {
		group.SetLimit(1)
	}
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// try plays a node. The part that it shares with its parent is not followed again.
func (s *Search) try(ctx context.Context, n *node) error {
	trial := Trial{Tape: n.Tape, Thorough: n.parent == nil}
	if n.parent != nil {
		shared := n.Tape.Shared(n.parent.Tape.Timeline)
		n.log = slices.DeleteFunc(slices.Clone(n.parent.log), func(p trail.Progress) bool { return p.Tick > shared })
		// What a stalled parent did afterwards says nothing, and must not stall its child.
		for len(n.log) > 1 && sameGround(n.log[len(n.log)-2], n.parent.Progress) {
			n.log = n.log[:len(n.log)-1]
		}
	}
	if len(n.log) > 0 {
		trial.From = n.log[len(n.log)-1]
	}
	out, err := s.game.Try(ctx, trial)
	n.Arrived, n.log = out.Arrived, append(n.log, out.Log...)
	if len(n.log) > 0 {
		n.Progress = n.log[len(n.log)-1]
	}
	return err
}

// sameGround reports whether two runs have got exactly as far, whenever that was.
func sameGround(a, b trail.Progress) bool {
	a.Tick = b.Tick
	return a == b
}

// choose returns the next variations to try. There are none once the budget is
// spent, or if no new one can be found.
func (s *Search) choose(ctx context.Context) (nodes []*node, err error) {
	const attempts = 300
	for i := 0; i < attempts && len(nodes) < batch && !s.spent(); i++ {
		if s.Tries%rungEvery == rungEvery-1 && len(s.ladder) > 0 {
			if n := s.child(s.root, s.ladder[0]); n != nil {
				nodes = append(nodes, n)
			}
			s.ladder = s.ladder[1:]
			continue
		}
		m := s.pickMeasure()
		niche := s.pickNiche(m)
		edit, err := s.edit(ctx, niche, m, i)
		if err != nil {
			return nil, err
		}
		if n := s.child(niche.best, edit); n != nil {
			nodes = append(nodes, n)
			s.stuck[m]++
			niche.tries++
		}
	}
	return nodes, nil
}

// child returns a node with one more edit and counts it as a try, or nil if its timeline has been tried.
func (s *Search) child(parent *node, edit timeline.Variation) *node {
	n := &node{parent: parent, edit: edit}
	n.Variation = parent.Variation.Plus(edit)
	n.Tape = s.score.Vary(n.Variation)
	key := digest(n.Tape.Timeline)
	if s.tried[key] {
		return nil
	}
	s.tried[key] = true
	s.Tries++
	return n
}

func digest(t timeline.Timeline) uint64 {
	h := fnv.New64a()
	fmt.Fprint(h, t.Length)
	for _, e := range t.Events {
		fmt.Fprint(h, " ", e.Tick, " ", e.Input.Name, " ", e.Input.X, " ", e.Input.Y)
	}
	return h.Sum64()
}
