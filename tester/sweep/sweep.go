package sweep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/tester/internal/guard"
	"github.com/playwitness/playwitness/tester/sweep/internal/bot"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

const (
	// A real-time game in which the map's bots play too gets fewer seeds, to end within a minute.
	defaultSeeds, mappedSeeds = 3, 2
	// The default steps of a run, in a turn-based game and in a real-time one.
	defaultTurns, defaultSteps = 600, 300
	// defaultStepWall is the wall time that a run gets for each of its steps.
	defaultStepWall = 40 * time.Millisecond
	minRunTime      = 12 * time.Second
	// defaultTime is what a sweep aims for if the caller sets no size. Half of it is for replays.
	defaultTime = 50 * time.Second
	maxWorkers  = 8

	maxSeeds = 100_000
	maxSteps = 1_000_000
)

// Options configures a sweep. The zero value works.
type Options struct {
	// Seeds is how many consecutive seeds are played, from Seed. Zero means 3,
	// or 2 for a real-time game in which the map's bots play. A slow game may get
	// fewer if Steps and RunTime are zero too.
	Seeds int
	Seed  int64
	// Steps bounds a run. A step is 100 ms of a real-time game, or one move.
	// Zero means 300 and 600 of them.
	Steps int
	// RunTime bounds the wall time of a run, of shrinking one finding, and of repairing From.
	// Zero means 40 ms for each step, and at least 12 s. Where it is reached,
	// the result depends on the machine, and the report says so.
	RunTime time.Duration
	// Bots names those that play: reckless, hoarder, seek, cautious, wander,
	// mash, explorer and idle. Empty means all that the game has the senses for.
	Bots []string
	// Conditions names those under which the game is tested too: refresh-rate,
	// focus, hidden, reload, resize, restart, phone and gamepad, or all or none.
	// Empty means all. One that does not apply to the game is listed as skipped.
	Conditions []string
	// From is a route of the Project, or a milestone as in "level-2:3", at which
	// the bots start. That counts as played. If it is empty they start at boot, and
	// further runs start at the routes' milestones and vary the routes, unless
	// NoRoutes is set.
	From     string
	NoRoutes bool
	// Against, if set, is an older build. The condition reload then also boots the
	// game with what that build stored.
	Against adapter.GameAdapter
	// Workers is how many runs are open at once, if the game allows several.
	// Zero means one more than the cores, up to 8. It does not change the result.
	Workers int
	// Shard of Shards picks a part of the runs. It counts from 1, and 0 is the
	// same as the last, so that counting from 0 covers them all too. Zero
	// Shards means a whole sweep.
	Shard, Shards int

	// Profile is laid over the built-in one that fits the game.
	Profile Profile
	// Ignore lists parts of errors, file names and texts that are not findings.
	Ignore []string
	// Setup runs at the start of every playthrough. What follows it counts as
	// placed, not played.
	Setup adapter.Setup
	// AllowRemote lets bots loose on a game that is served from beyond loopback.
	AllowRemote bool
	// ReplayWrites lets runs that wrote to a server be played again.
	ReplayWrites bool

	// Project is the folder under whose .hearth/sweeps the sweep is saved, and
	// whose last sweep it is compared with. Empty means neither.
	Project string
	// Clips gives each finding a GIF of its repro, for one more replay.
	Clips bool

	// Model, if set, suggests experiments and ranks the findings.
	Model backend.ModelBackend
	// MaxCalls bounds its calls, and one is always kept for the ranking. Zero
	// means 4. MaxTokens ends the experiments once half of it is used. Zero
	// means no limit.
	MaxCalls, MaxTokens int

	// Progress gets a line on what is happening, from one goroutine at a time.
	Progress func(line string)
}

var (
	// ErrOptions matches the errors of a wrong call.
	ErrOptions = errors.New("wrong call")
	// ErrFormat matches the error of a repro or a report that is damaged, too
	// large, from a newer release, or another kind of file.
	ErrFormat = errors.New("wrong format")
	// ErrShardMissing matches the error of a [Merge] that lacks a shard.
	ErrShardMissing = errors.New("a shard is missing")
)

// classified is an error that matches a sentinel without repeating its words.
type classified struct {
	error
	class error
}

func (e classified) Unwrap() []error { return []error{e.error, e.class} }

func classify(class, err error) error {
	if err == nil {
		return nil
	}
	return classified{err, class}
}

func invalidf(format string, args ...any) error {
	return classified{fmt.Errorf(format, args...), ErrOptions}
}

func malformedf(format string, args ...any) error {
	return classified{fmt.Errorf(format, args...), ErrFormat}
}

func (o Options) validate(game adapter.Traits) error {
	switch {
	case o.Seeds < 0 || o.Seeds > maxSeeds:
		return invalidf("a sweep takes 1 to %d seeds, not %d", maxSeeds, o.Seeds)
	case o.Steps < 0 || o.Steps > maxSteps:
		return invalidf("a run takes 1 to %d steps, not %d", maxSteps, o.Steps)
	case o.Shards < 0 || o.Shards > maxSeeds || o.Shard < 0 || o.Shard > o.Shards:
		return invalidf("there is no shard %d of %d", o.Shard, o.Shards)
	case o.RunTime < 0 || o.Workers < 0 || o.MaxCalls < 0 || o.MaxTokens < 0:
		return invalidf("the run time, the workers and the model's limits cannot be negative")
	case o.From != "" && o.Project == "":
		return invalidf("the route %s cannot be found without a project folder", o.From)
	case o.Against != nil && o.Against.Traits().Remote && !o.AllowRemote:
		return invalidf("the older build is not on this machine: if it is yours, allow remote games")
	case game.Remote && !o.AllowRemote:
		return invalidf("%s is not on this machine, and bots press every button that they find: if it is yours, allow remote games", game.Location)
	}
	return classify(ErrOptions, o.Profile.Validate())
}

// Run sweeps the game. The game's failures are findings, not errors, so a nil
// error does not mean that the game passed: ask [Report.Passed]. Unless the error
// is [ErrOptions], a report comes beside it with what was learned.
func Run(ctx context.Context, game adapter.GameAdapter, opts Options) (*Report, error) {
	game = guard.Adapter(game)
	bots, err := bot.Pick(opts.Bots)
	conditions, conditionErr := condition.Pick(opts.Conditions)
	if err := cmp.Or(classify(ErrOptions, cmp.Or(err, conditionErr)), opts.validate(game.Traits())); err != nil {
		return nil, err
	}
	began := time.Now()
	s := newSweeper(game, opts)
	s.conditions = conditions
	err = s.sweep(ctx, bots)
	if errors.Is(err, ErrOptions) {
		return nil, err
	}
	if err != nil {
		s.results.Stopped = "the sweep was stopped early: " + world.Quote(err.Error())
	}
	s.filmAll(ctx)
	s.results.ExtraSteps += s.game.ReplayedSteps()
	s.results.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	report := s.results.report()
	if opts.Shards > 0 {
		s.results.Last.packTapes(opts.Project)
		var jsonErr error
		report.ShardData, jsonErr = json.Marshal(s.results)
		err = errors.Join(err, jsonErr)
	}
	return report, errors.Join(err, report.save(opts.Project))
}

// guarded returns a setup that gives an error where it would panic.
func guarded(setup adapter.Setup) adapter.Setup {
	if setup == nil {
		return nil
	}
	return func(ctx context.Context, g adapter.Game) error {
		return guard.Do(func() error { return setup(ctx, g) })
	}
}

// nameOf returns what people call a game: its location or, if it is at the
// project's root, the name of the project.
func nameOf(location, project string) string {
	if dir, err := filepath.Abs(project); err == nil && location == "." {
		return filepath.Base(dir)
	}
	return location
}

// digest is a hash of what the owner has said about the game, by which a merge
// can tell that its shards agree.
func (o Options) digest() string {
	return fmt.Sprintf("%016x", world.Hash(fmt.Sprintf("%#v %q %t %t", o.Profile, o.Ignore, o.Setup != nil, o.ReplayWrites)))
}
