package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/examples/platformer"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/route"
)

// Platformer names the bundled game on which routes are measured.
const Platformer = "platformer"

// mustArrive is the share of the harmless edits on which every route has to arrive.
const mustArrive = 0.9

// RouteOptions configures [Routes]. The zero value measures every edit.
type RouteOptions struct {
	Browser web.Options
	// Edits, if any, are parts of the names of the edits to measure.
	Edits []string
	// Shim is "with" or "without" for only those builds.
	Shim string
	// RepairFor and RepairTries are those of [route.Options].
	RepairFor   time.Duration
	RepairTries int
	// Progress gets each result as it comes. It may be nil.
	Progress func(string)
}

// RouteScores are the routes' results on the platformer, with or without its shim.
type RouteScores struct {
	Shim bool `json:"shim"`
	// GameSeconds is the length of all the routes, and HealthySeconds how long they
	// took to run on the unedited game, each from boot, with the browser already started.
	GameSeconds    float64     `json:"gameSeconds"`
	HealthySeconds float64     `json:"healthySeconds"`
	Edits          []EditScore `json:"edits"`
}

// EditScore is what became of the routes on one edited build.
type EditScore struct {
	Name       string `json:"name"`
	Finishable bool   `json:"finishable"`
	// Arrived is set if every route did, as it was or repaired.
	Arrived bool           `json:"arrived"`
	Routes  []route.Result `json:"routes"`
}

// Routes keeps a route through each level of the platformer, and runs them on its
// edited builds. Beside an error, the result has the edits that were finished.
func Routes(ctx context.Context, opts RouteOptions) (*Result, error) {
	result := &Result{Games: []Scores{}, Passed: true}
	for _, shim := range []bool{true, false} {
		if opts.Shim == "with" && !shim || opts.Shim == "without" && shim {
			continue
		}
		scores, err := measureRoutes(ctx, shim, opts)
		result.Routes = append(result.Routes, scores)
		result.Passed = result.Passed && err == nil && scores.passed()
		if err != nil {
			result.Unfinished = true
			return result, err
		}
	}
	return result, nil
}

// ChosenEdits returns the edits whose names hold one of the parts, or all if there are no parts.
func ChosenEdits(parts []string) []platformer.Edit {
	return slices.DeleteFunc(platformer.Edits(), func(e platformer.Edit) bool {
		return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(e.Name, part) })
	})
}

func measureRoutes(ctx context.Context, shim bool, opts RouteOptions) (scores RouteScores, err error) {
	scores.Shim = shim
	project, err := os.MkdirTemp("", "playwitness-eval-")
	if err != nil {
		return scores, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(project)) }()
	run := route.RunOptions{Options: route.Options{Project: project, RepairFor: opts.RepairFor, RepairTries: opts.RepairTries}}
	with := func(edit platformer.Edit, use func(adapter.GameAdapter) error) error {
		dir := filepath.Join(project, "build-"+edit.Name)
		if err := platformer.Write(dir, platformer.Options{NoShim: !shim, Edit: edit}); err != nil {
			return err
		}
		game, err := web.New(dir, opts.Browser)
		if err != nil {
			return err
		}
		return errors.Join(use(game), game.Close())
	}
	err = with(platformer.Edit{}, func(game adapter.GameAdapter) error { return scores.keepAndRun(ctx, game, run) })
	for _, edit := range ChosenEdits(opts.Edits) {
		if err != nil {
			break
		}
		err = with(edit, func(game adapter.GameAdapter) error { return scores.runOn(ctx, game, edit, run) })
		if err == nil && opts.Progress != nil {
			opts.Progress(scores.Edits[len(scores.Edits)-1].String())
		}
	}
	return scores, err
}

// keepPlatformer keeps the platformer's walkthrough as a chain of routes, one for each level.
func keepPlatformer(ctx context.Context, game adapter.GameAdapter, opts route.Options) (routes []*route.Route, err error) {
	tape := &adapter.Tape{Version: adapter.TapeVersion, Game: game.Traits().Location, Tick: time.Second / 60, Steps: slices.Concat(platformer.Walkthrough()...)}
	after := ""
	for i, until := range []string{"Level 2", "Level 3", "You win"} {
		r, err := route.Keep(ctx, game, fmt.Sprint("level-", i+1), tape, route.KeepOptions{Options: opts, After: after, Until: until})
		if err != nil {
			return nil, err
		}
		routes, after = append(routes, r), r.Name
	}
	return routes, nil
}

func (s *RouteScores) keepAndRun(ctx context.Context, game adapter.GameAdapter, opts route.RunOptions) error {
	routes, err := keepPlatformer(ctx, game, opts.Options)
	if err != nil {
		return err
	}
	report, err := route.Run(ctx, game, opts)
	if err != nil {
		return err
	}
	for i, r := range report.Routes {
		if r.Status != route.Same {
			return fmt.Errorf("on the unedited game, %s is %s: %s", r.Name, r.Status, r.Reason)
		}
		s.GameSeconds += routes[i].Length.Seconds()
	}
	s.HealthySeconds = report.Seconds
	return nil
}

func (s *RouteScores) runOn(ctx context.Context, game adapter.GameAdapter, edit platformer.Edit, opts route.RunOptions) error {
	report, err := route.Run(ctx, game, opts)
	if err == nil {
		s.Edits = append(s.Edits, EditScore{Name: edit.Name, Finishable: edit.Finishable, Arrived: report.Passed(), Routes: report.Routes})
	}
	return err
}

// count returns how many of the finishable edits, or of the others, arrived.
func (s RouteScores) count(finishable bool) (arrived, of int) {
	for _, e := range s.Edits {
		if e.Finishable == finishable {
			of++
		}
		if e.Finishable == finishable && e.Arrived {
			arrived++
		}
	}
	return arrived, of
}

func (s RouteScores) passed() bool {
	arrived, harmless := s.count(true)
	wrongly, _ := s.count(false)
	return float64(arrived) >= mustArrive*float64(harmless) && wrongly == 0
}

func (e EditScore) String() string {
	line := fmt.Sprintf("%-26s", e.Name)
	for _, r := range e.Routes {
		cell := string(r.Status)
		if r.Tries > 0 {
			cell += fmt.Sprintf(" (%d, %.0f s)", r.Tries, r.Seconds)
		}
		line += fmt.Sprintf(" %-22s", cell)
	}
	return strings.TrimSpace(line)
}

func (s RouteScores) write(b *strings.Builder) {
	fmt.Fprintf(b, "ROUTES ON THE PLATFORMER, %s its shim. Each level's result, with its trials and time:\n", map[bool]string{true: "with", false: "without"}[s.Shim])
	var seconds, tries []float64
	for _, e := range s.Edits {
		fmt.Fprintf(b, "  %s\n", e)
		for _, r := range e.Routes {
			if r.Status == route.Repaired {
				seconds, tries = append(seconds, r.Seconds), append(tries, float64(r.Tries))
			}
		}
	}
	arrived, harmless := s.count(true)
	wrongly, fatal := s.count(false)
	fmt.Fprintf(b, "  Harmless edits: %d of %d arrive, as they are or repaired.\n", arrived, harmless)
	fmt.Fprintf(b, "  Edits that make it unfinishable: %d of %d arrive.\n", wrongly, fatal)
	if n := len(seconds); n > 0 {
		slices.Sort(seconds)
		slices.Sort(tries)
		fmt.Fprintf(b, "  Of %s, the median took %.0f trials and %.1f s.\n", plain.Count(n, "repair"), tries[n/2], seconds[n/2])
	}
	fmt.Fprintf(b, "  The healthy routes, %.0f s of play, ran in %.1f s.\n\n", s.GameSeconds, s.HealthySeconds)
}
