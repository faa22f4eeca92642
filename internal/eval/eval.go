// Package eval measures the sweep against games whose bugs are known.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/tester/sweep"
)

// maxCores bounds the runs that are open at once, each of which may be a browser.
const maxCores = 8

// Game is a game with bugs that can be switched on.
type Game struct {
	Name    string
	Bugs    []Bug
	Profile sweep.Profile
	// Seeds is how many seeds each bug is swept on, and CleanSeeds the game with none.
	Seeds, CleanSeeds int
	// Together is set if the game is also swept with all its bugs at once.
	Together bool
	// With calls use with the game that has the named bugs.
	With func(bugs []string, use func(adapter.GameAdapter) error) error
}

// Bug is a known bug, with the kind of finding that it should give.
type Bug struct {
	Name string     `json:"name"`
	Kind sweep.Kind `json:"kind"`
	What string     `json:"what"`
}

// Options configures an evaluation. The zero value works.
type Options struct {
	// Seeds replaces each game's own number of seeds.
	Seeds int
	// Model advises one further sweep, with all bugs on, within MaxCalls and MaxTokens.
	Model               backend.ModelBackend
	MaxCalls, MaxTokens int
	Progress            func(string)
}

// Result is an evaluation. It marshals to the JSON of the command.
type Result struct {
	// Unfinished is set if it ended early. The figures then cover only Games.
	Unfinished bool `json:"unfinished,omitempty"`

	// Passed is set if every bug was found on every seed, with no false alarm.
	Passed bool `json:"passed"`
	// Recall and Precision are over all the games.
	Recall    float64  `json:"recall"`
	Precision float64  `json:"precision"`
	Games     []Scores `json:"games"`
}

// Scores are one game's.
type Scores struct {
	Game string `json:"game"`
	Score
	// Baseline is the score of the mash bot alone, with as many steps as all the bots took.
	Baseline Score `json:"baseline"`
	// CleanSeeds is how many seeds the game without bugs was swept on.
	CleanSeeds int `json:"cleanSeeds"`
	// Together counts, for each seed, the bugs found with all of them on.
	Together []int `json:"together,omitempty"`
	// Advised is the report of the sweep that a model advised.
	Advised *sweep.Report `json:"advised,omitempty"`
}

// Score is how some bots did. Each seed is a sweep of its own.
type Score struct {
	Recall       float64   `json:"recall"`
	RecallBySeed []float64 `json:"recallBySeed"`
	// Precision is the share of findings that were of a bug that was on.
	Precision   float64    `json:"precision"`
	FalseAlarms []string   `json:"falseAlarms"`
	Bugs        []BugScore `json:"bugs"`

	rightFindings int
}

// BugScore is how one bug fared.
type BugScore struct {
	Bug
	// Found of Seeds found it. The medians are over those.
	Found       int `json:"found"`
	Seeds       int `json:"seeds"`
	MedianSteps int `json:"medianStepsToFind"`
	MedianRepro int `json:"medianReproSteps"`
}

// Run evaluates the sweep on the games. Beside an error, the result has the
// games that were finished, and has not passed.
func Run(ctx context.Context, games []Game, opts Options) (*Result, error) {
	result := &Result{Games: []Scores{}}
	var err error
	var found, sought, right, wrong int
	for _, game := range games {
		e := evaluation{Game: game, opts: opts}
		e.Seeds, e.CleanSeeds = cmp.Or(opts.Seeds, game.Seeds), cmp.Or(opts.Seeds, game.CleanSeeds)
		if err = e.run(ctx); err != nil {
			err = fmt.Errorf("%s: %w", game.Name, err)
			break
		}
		for _, b := range e.scores.Bugs {
			found, sought = found+b.Found, sought+b.Seeds
		}
		right, wrong = right+e.scores.rightFindings, wrong+len(e.scores.FalseAlarms)
		result.Games = append(result.Games, e.scores)
	}
	result.Recall, result.Precision = share(found, sought), share(right, right+wrong)
	result.Unfinished = err != nil
	result.Passed = err == nil && found == sought && wrong == 0
	return result, err
}

type evaluation struct {
	Game
	opts   Options
	scores Scores
}

func (e *evaluation) run(ctx context.Context) error {
	e.scores = Scores{Game: e.Name, Score: newScore(e.Seeds), Baseline: newScore(e.Seeds), CleanSeeds: e.CleanSeeds}
	for _, bug := range e.Bugs {
		e.progress(bug.Name)
		if err := e.With([]string{bug.Name}, func(game adapter.GameAdapter) error { return e.hunt(ctx, game, bug) }); err != nil {
			return err
		}
	}
	e.progress("no bugs")
	err := e.With(nil, func(game adapter.GameAdapter) error {
		reports, err := e.sweeps(ctx, game, e.CleanSeeds, sweep.Options{})
		for _, r := range reports {
			if e.scores.count(r, nil); r.Outcome == sweep.Inconclusive {
				return errors.New("the sweep of the clean game was inconclusive: " + r.Reason)
			}
		}
		return err
	})
	if err == nil && e.Together {
		err = e.allAtOnce(ctx)
	}
	e.scores.sum()
	e.scores.Baseline.sum()
	return err
}

// hunt sweeps for one bug, with all the bots and then with mash alone.
func (e *evaluation) hunt(ctx context.Context, game adapter.GameAdapter, bug Bug) error {
	reports, err := e.sweeps(ctx, game, e.Seeds, sweep.Options{})
	if err != nil {
		return err
	}
	e.scores.add(bug, reports)
	steps := 1
	for _, r := range reports {
		steps = max(steps, r.Steps)
	}
	reports, err = e.sweeps(ctx, game, e.Seeds, sweep.Options{Bots: []string{"mash"}, Steps: steps})
	e.scores.Baseline.add(bug, reports)
	return err
}

func (e *evaluation) allAtOnce(ctx context.Context) error {
	e.progress("all bugs at once")
	var names []string
	for _, bug := range e.Bugs {
		names = append(names, bug.Name)
	}
	return e.With(names, func(game adapter.GameAdapter) error {
		reports, err := e.sweeps(ctx, game, e.Seeds, sweep.Options{})
		for _, r := range reports {
			e.scores.count(r, e.Bugs)
			missed := slices.DeleteFunc(slices.Clone(e.Bugs), func(b Bug) bool { return first(r, b) != nil })
			e.scores.Together = append(e.scores.Together, len(e.Bugs)-len(missed))
		}
		if err == nil && e.opts.Model != nil {
			e.scores.Advised, err = sweep.Run(ctx, game, sweep.Options{
				Profile: e.Profile, Model: e.opts.Model, MaxCalls: e.opts.MaxCalls, MaxTokens: e.opts.MaxTokens,
			})
		}
		return err
	})
}

// sweeps runs one sweep for each seed, so that no seed covers for another.
// Whole sweeps share the cores better than one sweep's runs do.
func (e *evaluation) sweeps(ctx context.Context, game adapter.GameAdapter, seeds int, opts sweep.Options) ([]*sweep.Report, error) {
	cores := min(runtime.GOMAXPROCS(0), maxCores)
	abreast := min(seeds, cores)
	opts.Seeds, opts.Profile, opts.Workers = 1, e.Profile, cores/abreast
	reports := make([]*sweep.Report, seeds)
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(abreast)
	for seed := range seeds {
		g.Go(func() (err error) {
			opts := opts
			opts.Seed = int64(seed)
			reports[seed], err = sweep.Run(ctx, game, opts)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return reports, nil
}

func (e *evaluation) progress(what string) {
	if e.opts.Progress != nil {
		e.opts.Progress(e.Name + ": " + what)
	}
}

func newScore(seeds int) Score {
	return Score{RecallBySeed: make([]float64, seeds), FalseAlarms: []string{}}
}

// first returns the earliest finding of the bug's kind, or nil.
func first(r *sweep.Report, bug Bug) (earliest *sweep.Finding) {
	for i, f := range r.Findings {
		if f.Kind == bug.Kind && (earliest == nil || f.FoundAtStep < earliest.FoundAtStep) {
			earliest = &r.Findings[i]
		}
	}
	return earliest
}

func (s *Score) add(bug Bug, reports []*sweep.Report) {
	var steps, repros []int
	for seed, r := range reports {
		s.count(r, []Bug{bug})
		if f := first(r, bug); f != nil {
			steps, repros = append(steps, f.FoundAtStep), append(repros, f.Repro.Steps)
			s.RecallBySeed[seed]++
		}
	}
	s.Bugs = append(s.Bugs, BugScore{bug, len(steps), len(reports), median(steps), median(repros)})
}

// count sorts a report's findings into those of the bugs that are on, and false alarms.
func (s *Score) count(r *sweep.Report, on []Bug) {
	for _, f := range r.Findings {
		if slices.ContainsFunc(on, func(b Bug) bool { return b.Kind == f.Kind }) {
			s.rightFindings++
			continue
		}
		with := "all bugs on"
		switch len(on) {
		case 0:
			with = "no bug on"
		case 1:
			with = on[0].Name
		}
		s.FalseAlarms = append(s.FalseAlarms, fmt.Sprintf("%s, seed %d: %s: %s", with, f.Seed, f.Kind, f.Title))
	}
}

// sum turns the counts into shares.
func (s *Score) sum() {
	found := 0
	for seed, n := range s.RecallBySeed {
		found += int(n)
		s.RecallBySeed[seed] = share(int(n), len(s.Bugs))
	}
	s.Recall = share(found, len(s.Bugs)*len(s.RecallBySeed))
	s.Precision = share(s.rightFindings, s.rightFindings+len(s.FalseAlarms))
}

// share is zero of nothing, so that an empty evaluation never looks perfect.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// median rounds up between two values, against ourselves.
func median(values []int) int {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2] + 1) / 2
}
