package eval

import (
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep"
)

// Score is how some bots did. Each seed is a sweep of its own.
type Score struct {
	Recall       float64   `json:"recall"`
	RecallBySeed []float64 `json:"recallBySeed"`
	// Precision is the share of findings that were of the kind of a bug that was on.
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

func score(game Game, alone []*trial, clean, together *trial) Scores {
	s := Scores{Game: game.Name, Score: newScore(game.Seeds), Baseline: newScore(game.Seeds), CleanSeeds: game.CleanSeeds}
	for _, t := range alone {
		s.add(t.bugs[0], t.reports)
		s.Baseline.add(t.bugs[0], t.mashed)
	}
	for _, r := range clean.reports {
		s.count(r, nil)
	}
	for _, r := range together.reports {
		s.count(r, game.Bugs)
		missed := slices.DeleteFunc(slices.Clone(game.Bugs), func(b Bug) bool { return first(r, b) != nil })
		s.Together = append(s.Together, len(game.Bugs)-len(missed))
	}
	s.sum()
	s.Baseline.sum()
	return s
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
