// Package eval measures the sweep against games whose bugs are known, and
// routes against edits whose effect is known.
package eval

import (
	"cmp"
	"context"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/tester/sweep"
)

// Game is a game with bugs that can be switched on.
type Game struct {
	Name    string
	Bugs    []Bug
	Profile sweep.Profile
	// Seeds is how many seeds each bug is swept on, and CleanSeeds the game with none.
	Seeds, CleanSeeds int
	// Together is set if the game is also swept with all its bugs at once.
	Together bool
	// With calls use with the game that has the named bugs. Several calls run at once.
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
	// Progress gets each result as it comes, from one goroutine at a time.
	Progress func(string)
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
	// Routes are set in place of Games if routes were measured. Passed then says
	// that nine in ten harmless edits arrived, and no other did.
	Routes []RouteScores `json:"routes,omitempty"`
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

// Run evaluates the sweep on the games. Beside an error, the result has the
// games that were finished, and has not passed.
func Run(ctx context.Context, games []Game, opts Options) (*Result, error) {
	result := &Result{Games: []Scores{}}
	var err error
	var found, sought, right, wrong int
	for _, game := range games {
		game.Seeds, game.CleanSeeds = cmp.Or(opts.Seeds, game.Seeds), cmp.Or(opts.Seeds, game.CleanSeeds)
		var scores Scores
		scores, err = evaluate(ctx, game, opts)
		if err != nil {
			err = fmt.Errorf("%s: %w", game.Name, err)
			break
		}
		for _, b := range scores.Bugs {
			found, sought = found+b.Found, sought+b.Seeds
		}
		right, wrong = right+scores.rightFindings, wrong+len(scores.FalseAlarms)
		result.Games = append(result.Games, scores)
	}
	result.Recall, result.Precision = share(found, sought), share(right, right+wrong)
	result.Unfinished = err != nil
	result.Passed = err == nil && found == sought && wrong == 0
	return result, err
}
