package sweep

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/runner"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// For each seed, a sweep starts at so many milestones, and varies one route.
	startsPerSeed = 2
	// A route that no longer arrives gets a brief repair. A long one is the job of route run.
	briefRepairTries, briefRepairTime = 30, 8 * time.Second
	// variationBot is the name under which the findings of a varied route are met.
	variationBot = "variation"
)

// way returns the tape that leads to a route's arrival or milestone on a build of the game.
func (s *sweeper) way(ctx context.Context, game adapter.GameAdapter, to string) (*adapter.Tape, error) {
	opts := route.Options{
		Project: s.opts.Project, Setup: s.game.Setup, Ignore: s.opts.Ignore,
		AllowRemote: s.opts.AllowRemote, ReplayWrites: s.opts.ReplayWrites, RepairFor: s.opts.RunTime,
	}
	opts.OnRepair = func(name string) {
		s.note("The route %s no longer gets there as it was kept, and was repaired for this sweep.", name)
	}
	if s.opts.From == "" {
		opts.RepairTries, opts.RepairFor = briefRepairTries, max(briefRepairTime, s.opts.RunTime)
	}
	tape, err := route.Way(ctx, game, to, opts)
	if err != nil {
		return nil, err
	}
	tape.Marks = nil
	return tape, nil
}

// findStart finds the way to [Options.From]. Without it there is nothing to sweep.
func (s *sweeper) findStart(ctx context.Context) error {
	if s.opts.From == "" {
		return nil
	}
	s.progress("Playing the route %s", s.opts.From)
	tape, err := s.way(ctx, s.adapter, s.opts.From)
	switch {
	case errors.Is(err, route.ErrOptions):
		return classify(ErrOptions, err)
	case err != nil:
		s.skipStart(s.opts.From, err)
		s.results.Stopped = "the start was skipped, so no bot played: " + world.Quote(err.Error())
		return ctx.Err()
	}
	s.from = runner.Start{Name: s.opts.From, Tape: tape, Placed: placed(tape)}
	return nil
}

// placed reports whether the tape puts the player somewhere, in place of playing there.
func placed(t *adapter.Tape) bool {
	return slices.ContainsFunc(t.Steps, func(s adapter.Step) bool {
		return slices.ContainsFunc(s.Inputs, func(in adapter.Input) bool { return in.Kind == adapter.InputEnter })
	})
}

func (s *sweeper) skipStart(name string, why error) {
	s.update(func(r *results) { r.SkippedRoutes[name] = world.Quote(why.Error()) })
}

// course is a route as it plays on today's game.
type course struct {
	*route.Route
	// way is its tape from boot, which is nil if the route is lost.
	way *adapter.Tape
	// play is all of the way that follows the setup. The route's own part begins at the tick first.
	play  timeline.Timeline
	first int
}

// at returns the start at a tick of the course's play.
func (c *course) at(name string, tick int) runner.Start {
	tape := c.way.Head(c.way.SetupSteps)
	tape.Steps = append(tape.Steps, c.play.Until(min(tick, c.play.Length)).Closed()...)
	return runner.Start{Name: name, Tape: tape, Placed: placed(tape)}
}

// milestone returns the start at the milestone with that index.
func (c *course) milestone(i int) runner.Start {
	if i == len(c.Milestones)-1 {
		return c.at(c.Name, c.play.Length)
	}
	return c.at(fmt.Sprintf("%s:%d", c.Name, i+1), c.first+c.Milestones[i].Tick)
}

// loadCourses plays the project's routes. One that is lost is noted, and has no way.
func (s *sweeper) loadCourses(ctx context.Context) ([]*course, error) {
	if s.opts.Project == "" || s.opts.From != "" || s.opts.NoRoutes {
		return nil, nil
	}
	routes, err := route.Load(s.opts.Project)
	if err != nil {
		s.skipStart("all routes", err)
		return nil, nil
	}
	var g errgroup.Group
	g.SetLimit(s.opts.Workers)
	courses := make([]*course, len(routes))
	for i, r := range routes {
		courses[i] = &course{Route: r}
		g.Go(func() error {
			s.progress("Playing the route %s", r.Name)
			way, err := s.way(ctx, s.adapter, r.Name)
			if err != nil {
				s.skipStart(r.Name, err)
				return ctx.Err()
			}
			courses[i].way, courses[i].play = way, timeline.New(way.Steps[way.SetupSteps:], way.Tick)
			return nil
		})
	}
	err = g.Wait()
	s.relate(courses)
	return courses, err
}

// relate works out where each course begins, and picks the starts for the conditions.
func (s *sweeper) relate(courses []*course) {
	lengths, longest := map[string]int{}, 0
	for _, c := range courses { // parents come first
		if c.way == nil {
			continue
		}
		c.first, lengths[c.Name] = lengths[c.After], c.play.Length
		if s.midway.Tape == nil {
			s.midway = c.milestone((len(c.Milestones) - 1) / 2)
		}
		if c.play.Length > longest {
			s.furthest, longest = c.milestone(len(c.Milestones)-1), c.play.Length
		}
	}
}

// routeRuns plans the runs that start from routes. The list depends on the route
// files alone, so every shard numbers it alike. A lost route's runs have no bot.
func (s *sweeper) routeRuns(courses []*course) (runs []runner.Options) {
	if len(courses) == 0 {
		return nil
	}
	if slices.Contains(s.results.Plan.Bots, bot.Mash) {
		for i, stop := range stops(courses, max(len(courses), startsPerSeed*s.opts.Seeds)) {
			var run runner.Options
			if stop.way != nil {
				run = runner.Options{Bot: bot.Underway(), Seed: s.opts.Seed + int64(i), From: stop.milestone(stop.index)}
			}
			runs = append(runs, run)
		}
	}
	if len(s.opts.Bots) > 0 {
		return runs
	}
	for i := range s.opts.Seeds {
		var run runner.Options
		if c := courses[len(courses)-1-i%len(courses)]; c.way != nil {
			run = s.variation(c, s.opts.Seed+int64(i))
		}
		runs = append(runs, run)
	}
	return runs
}

// stop is one milestone of a course.
type stop struct {
	*course
	index int
}

// stops returns at most so many milestones: every arrival, and then the others,
// taking turns among the routes and going backwards through each.
func stops(courses []*course, most int) (list []stop) {
	for back, more := 1, true; more; back++ {
		more = false
		for _, c := range courses {
			if back <= len(c.Milestones) && len(list) < most {
				list, more = append(list, stop{c, len(c.Milestones) - back}), true
			}
		}
	}
	return list
}

// variation returns a run that plays the route as a less practised player would,
// with a few presses early, late, longer, shorter or doubled.
func (s *sweeper) variation(c *course, seed int64) runner.Options {
	const changes, slip = 3, 300 * time.Millisecond
	rng := rand.New(rand.NewPCG(uint64(seed), world.Hash(c.Name)))
	// A route that is longer than a run is joined somewhere along its way.
	from := c.first + rng.IntN(1+max(0, c.play.Length-c.first-s.opts.Steps*s.game.StepTicks()))
	score := c.play.From(from).Score()
	var presses []int
	for i, e := range score.Events {
		if e.Input.IsPress() {
			presses = append(presses, i)
		}
	}
	v := timeline.Variation{}
	for range min(changes, len(presses)) {
		press, most := presses[rng.IntN(len(presses))], score.Ticks(slip)
		knob := timeline.Knob{Kind: []timeline.Kind{timeline.Shift, timeline.Length, timeline.Repeat}[rng.IntN(3)], Event: press}
		amount := rng.IntN(2*most+1) - most
		if knob.Kind == timeline.Repeat && score.Lone(press) {
			amount = 1
		} else if knob.Kind == timeline.Repeat {
			knob.Kind = timeline.Length
		}
		v = v.Plus(timeline.Variation{knob: amount})
	}
	name := c.After
	if from > c.first {
		name = fmt.Sprintf("%s, as far as %s in", c.Name, score.Time(from-c.first))
	}
	moves := s.game.MovesOf(score.Vary(v).Timeline, 0, s.opts.Steps)
	return runner.Options{Bot: bot.Scripted(variationBot, moves), Seed: seed, From: c.at(name, from), Once: true}
}

// playRouteRuns plays this shard's runs from routes. They are numbered from first.
func (s *sweeper) playRouteRuns(ctx context.Context, runs []runner.Options, first int) error {
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(s.opts.Workers)
	for i, run := range runs {
		if run.Bot.New == nil {
			continue
		}
		s.update(func(r *results) { r.RouteRuns++ })
		if !s.owns(first + i) {
			continue
		}
		g.Go(func() error {
			if s.outOfTime() {
				s.timedOut("The game is slow here or hangs, so some of the starts at routes were left out. Ask for a number of seeds to have them all played.")
				return nil
			}
			run.Index, run.Steps, run.Hasty = first+i, s.opts.Steps, s.hangs.Load
			r, err := runner.Run(running, s.game, run)
			s.count(run, r)
			s.progress("Run %d: %s, on a route, %s", run.Index+1, run.Bot.Name, plain.Count(r.Steps, "step"))
			return err
		})
	}
	return g.Wait()
}
