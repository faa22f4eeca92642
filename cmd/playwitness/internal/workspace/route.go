package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/route"
)

// KeepRoute is what the caller asks of a new route.
type KeepRoute struct {
	Name, After, Until string
	Replace            bool
}

// KeepSession keeps the straight way to a moment, given as SESSION or
// SESSION:PICTURE. A session that reached its goal lends the route its arrival.
func (w *Workspace) KeepSession(ctx context.Context, from string, keep KeepRoute) (*route.Route, error) {
	if from == "" {
		return nil, WrongCall("say which session to keep, as in --from 3, or --from 3:12 for the way to its picture 12")
	}
	moment, err := parseMoment(from)
	if err != nil {
		return nil, err
	}
	session, err := w.Report(ctx, moment.Session)
	if err != nil {
		return nil, err
	}
	if goal := session.Goal; goal != nil && goal.Reached && keep.Until == "" && moment.Picture == 0 {
		keep.Until, moment.Picture = goal.Until, goal.Picture
	}
	tape, err := w.tapeTo(ctx, moment)
	if err != nil {
		return nil, err
	}
	files, err := w.Store.Files(ctx, moment.Session)
	if err != nil {
		return nil, err
	}
	ending, err := fs.ReadFile(files, store.FrameFile(tape.Marks[len(tape.Marks)-1].Picture))
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // without the picture, the replays alone decide
		return nil, err
	}
	game, err := w.RecordedGame(ctx, tape.Game)
	if err != nil {
		return nil, err
	}
	defer w.Leave(game)
	return w.KeepTape(ctx, game, tape, ending, keep)
}

// KeepTape keeps a tape that was played on the game. Ending is its last picture, or nil.
func (w *Workspace) KeepTape(ctx context.Context, game *config.Game, tape *adapter.Tape, ending []byte, keep KeepRoute) (*route.Route, error) {
	w.Options.Progress("Replaying it, to find its milestones and to see that it arrives.")
	return route.Keep(ctx, game, keep.Name, tape, route.KeepOptions{
		Options: w.RouteOptions(game), After: keep.After, Until: keep.Until, Ending: ending, Replace: keep.Replace,
	})
}

// RouteOptions returns the config's options for routes, with the caller's progress.
func (w *Workspace) RouteOptions(game *config.Game) route.Options {
	opts := game.RouteOptions()
	opts.Progress = w.Options.Progress
	return opts
}

// KeptText tells of a route that has just been kept. Proposed is set if the caller named no arrival.
func KeptText(r *route.Route, proposed bool) string {
	text := fmt.Sprintf("Kept %s/%s.json. It was replayed, and it arrives. Commit it together with its folder.\n\n%s", route.Folder, r.Name, r.Text())
	if proposed && r.Until != "" {
		text += fmt.Sprintf("\nIts arrival is %q. If that does not show what it was meant to reach, keep it again with --until and --replace.\n", r.Until)
	}
	return text
}

// RoutesText lists routes with their milestones.
func RoutesText(routes []*route.Route) string {
	if len(routes) == 0 {
		return "No routes yet. Make one with: playwitness route record NAME, or route keep NAME --from SESSION\n"
	}
	var texts []string
	for _, r := range routes {
		texts = append(texts, r.Text())
	}
	return strings.Join(texts, "\n")
}

// RunRoutes is what the caller asks of a run of routes. Whatever is set wins over the config.
type RunRoutes struct {
	Names []string
	// Against is the older build, as GAME.
	Against, FailOn string
	Accept          bool
	Shard, Shards   int
	// RepairFor is negative for no repair.
	RepairFor   time.Duration
	RepairTries int
	Seed        int64
	// Masks are each "X,Y,WIDTH,HEIGHT", and Tolerance is a percentage such as "0.1%".
	Masks     []string
	Tolerance string
}

// RunRoutes runs routes on the game that the caller named, or else the config's,
// or else the one that they were made on.
func (w *Workspace) RunRoutes(ctx context.Context, run RunRoutes) (*route.Report, error) {
	opts := route.RunOptions{
		Names: run.Names, Shard: run.Shard, Shards: run.Shards, Accept: run.Accept, FailOn: route.Status(strings.ToLower(run.FailOn)),
		Clips: !w.Options.NoClips,
	}
	game, err := w.routesGame(ctx, run.Names)
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		opts.Options = route.Options{Project: w.Dir, ReplayWrites: true, Setup: func(context.Context, adapter.Game) error { return fault }}
		return route.Run(ctx, unlaunched{fault}, opts)
	}
	if err != nil {
		return nil, err
	}
	defer w.Leave(game)
	opts.Options = w.RouteOptions(game)
	opts.RepairFor, opts.RepairTries, opts.Seed = cmp.Or(run.RepairFor, opts.RepairFor), run.RepairTries, run.Seed
	if err := run.readPictureRules(&opts.Options); err != nil {
		return nil, err
	}
	if run.Against != "" {
		older, err := w.Older(ctx, run.Against)
		if err != nil {
			return nil, err
		}
		defer w.Leave(older)
		opts.Against = older
	}
	return route.Run(ctx, game, opts)
}

// unlaunched is a game whose build or server failed, so that each route fails on it.
type unlaunched struct{ fault *adapter.Fault }

func (unlaunched) Traits() adapter.Traits { return adapter.Traits{Location: "the config's game"} }

func (u unlaunched) Open(context.Context, adapter.OpenOptions) (adapter.Game, error) {
	return nil, u.fault
}

func (w *Workspace) routesGame(ctx context.Context, names []string) (*config.Game, error) {
	routes, err := route.Load(w.Dir)
	if err != nil {
		return nil, err
	}
	if len(routes) == 0 {
		return nil, WrongCall("there are no routes in %s, and running none is not a pass: make one with playwitness route record or route keep, or name another project with --project", w.Path(route.Folder))
	}
	if !errors.Is(w.ProbeGame(), config.ErrInvalid) {
		return w.Game(ctx)
	}
	madeOn := ""
	for _, r := range routes {
		chosen := len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, r.Name) })
		if chosen && madeOn != "" && r.Game != madeOn {
			return nil, WrongCall("the routes were made on different games (%s and %s): name the one to run them on with --game", madeOn, r.Game)
		}
		if chosen {
			madeOn = r.Game
		}
	}
	return w.RecordedGame(ctx, cmp.Or(madeOn, routes[0].Game))
}

func (run RunRoutes) readPictureRules(opts *route.Options) error {
	for _, mask := range run.Masks {
		var x, y, width, height int
		_, err := fmt.Sscanf(strings.ReplaceAll(mask, " ", "")+";", "%d,%d,%d,%d;", &x, &y, &width, &height)
		if err != nil || width < 1 || height < 1 {
			return WrongCall("the mask %q is no region: write X,Y,WIDTH,HEIGHT in pixels, as in 0,0,200,40", mask)
		}
		opts.Masks = append(slices.Clip(opts.Masks), image.Rect(x, y, x+width, y+height))
	}
	if run.Tolerance == "" {
		return nil
	}
	number, hasSign := strings.CutSuffix(strings.TrimSpace(run.Tolerance), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !hasSign && percent != 0 {
		return WrongCall("the tolerance is %q: write a percentage with its sign, such as 0.1%%", run.Tolerance)
	}
	opts.Tolerance = percent / 100
	return nil
}

// EvalRoutes measures routes on the bundled platformer.
func (w *Workspace) EvalRoutes(ctx context.Context, opts eval.RouteOptions) (*eval.Result, error) {
	if len(eval.ChosenEdits(opts.Edits)) == 0 {
		return nil, WrongCall("no edit of the platformer has %s in its name", plain.List(opts.Edits))
	}
	if !slices.Contains([]string{"", "with", "without"}, opts.Shim) {
		return nil, WrongCall("--shim is %q: write with or without", opts.Shim)
	}
	opts.Browser = web.Options{BrowserPath: w.Options.Getenv("CHROMIUM_PATH"), Progress: w.Options.Progress}
	opts.Progress = w.Options.Progress
	return eval.Routes(ctx, opts)
}
