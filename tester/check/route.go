package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/internal/clip"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/until"
	"github.com/playwitness/playwitness/tester/route"
)

// Route plays one of the project's routes, and expects it to arrive. It can only be
// the first step of a check. The game is opened as the route was kept, with its
// seed and its date.
type Route struct {
	// Name is the route's. With a milestone, as in "level-2:3", it stops there.
	Name string
}

// Validate implements [Step].
func (s Route) Validate() error {
	return need(strings.TrimSpace(s.Name) != "", "it needs the name of a route")
}

func (s Route) String() string { return "route " + s.Name }

func (s Route) expand(f func(string) string) Step { return Route{f(s.Name)} }

// way is a route as it arrives on this build.
type way struct {
	*adapter.Tape
	// arrival holds at the tape's end. It is the zero value for a milestone, and for
	// a route whose arrival is known only by its picture.
	arrival until.Condition
	// repaired names the routes of its chain that had to be repaired.
	repaired []string
	// placed is the route's [route.Route.Placed].
	placed []string
}

// run plays the tape that [gate.opening] has found.
func (s Route) run(ctx context.Context, r *runner) error {
	if len(r.way.placed) > 0 {
		r.notef("The route rests on a placement, so not all of it was played: %s.", plain.List(r.way.placed))
	}
	for _, name := range r.way.repaired {
		r.notef("The route %s no longer arrives as it was kept, and was repaired for this run.", name)
		// A repair only has to arrive. It may get there later, or with a life less.
		r.Doubts.Unlucky = fmt.Sprintf("That may be due to the repair of the route, so it says nothing about the game: keep a repair with playwitness route run %s --accept, and check again", name)
	}
	r.BeginInput()
	for i, step := range r.way.Steps {
		if i < r.way.SetupSteps {
			r.hideFromSetup(step.Inputs)
		}
		if err := r.Replay(ctx, step); err != nil {
			return err
		}
	}
	if r.way.arrival != (until.Condition{}) && !r.Screen.Meets(r.way.arrival) {
		return r.Doubts.Action("it arrived on this build a moment ago, and not when it was played again, so the game does not repeat")
	}
	return nil
}

// hideFromSetup keeps what the setup typed, such as a password, out of what is saved.
func (r *runner) hideFromSetup(inputs []adapter.Input) {
	for _, in := range inputs {
		if in.Kind != adapter.InputFill && in.Kind != adapter.InputText {
			continue
		}
		r.secrets.AddFromSetup(in.Text)
		takesPassword := func(e adapter.Element) bool {
			return e.Type == "password" && (in.Kind == adapter.InputText || e.Ref == in.Name)
		}
		if slices.ContainsFunc(r.Screen.Page.Elements, takesPassword) {
			r.secrets.AddPassword(in.Text)
		}
	}
}

// opening returns the options with which a visit opens the game. If the visit starts
// with a route, it also returns its way.
func (g *gate) opening(ctx context.Context, v visit) (open adapter.OpenOptions, w way, err error) {
	if first, ok := v.checks[0].Steps[0].(Route); ok {
		w, err = g.findWay(ctx, first.Name, fmt.Sprintf("step 1 (%s)", first))
		if err != nil {
			return open, w, err
		}
		open = w.Open
		open.Settled = true
		return open, w, nil
	}
	// The date is the real one, since a server's tokens expire by it.
	open = adapter.OpenOptions{Seed: g.opts.Seed, Date: time.Now()}
	if v.opener.StorageFrom != "" {
		open.Storage, err = g.storageAfter(ctx, v.opener.StorageFrom)
	}
	if len(v.opener.Storage) > 0 {
		local := map[string]string{}
		maps.Copy(local, open.Storage.Local)
		maps.Copy(local, v.opener.Storage)
		open.Storage.Local = local
	}
	return open, w, err
}

// findWay returns a route's way on this build. If it does not arrive, the failure
// is at the place that is named.
func (g *gate) findWay(ctx context.Context, name, place string) (way, error) {
	// A repair can take a minute, so the checks that start at one route share it.
	key := strings.ToLower(strings.TrimSpace(name))
	if g.ways[key] == nil {
		g.ways[key] = sync.OnceValues(func() (way, error) { return g.searchWay(ctx, name) })
	}
	w, err := g.ways[key]()
	if err == nil {
		return w, nil
	}
	if shown, ok := errors.AsType[*clip.Failure](err); ok {
		g.mishaps[len(g.report.Checks)] = func() clip.Reel { return shown.Reel }
	}
	return w, &blame.Failure{Games: kept.IsFault(err) || errors.Is(err, route.ErrLost), Step: place, Text: err.Error()}
}

// searchWay has the route replayed, and repaired if need be.
func (g *gate) searchWay(ctx context.Context, name string) (w way, err error) {
	opts := g.opts.Routes
	opts.Project, opts.Ignore = cmp.Or(opts.Project, g.opts.Project), slices.Concat(opts.Ignore, g.opts.Ignore)
	opts.OnRepair = func(repaired string) { w.repaired = append(w.repaired, repaired) }
	w.Tape, err = route.Way(ctx, g.game, name, opts)
	if err == nil {
		err = w.describe(opts.Project, name)
	}
	return w, err
}

// describe adds what the route's file says about it.
func (w *way) describe(project, to string) error {
	routes, err := route.Load(project)
	name, _, toMilestone := strings.Cut(strings.TrimSpace(to), ":")
	i := slices.IndexFunc(routes, func(r *route.Route) bool { return strings.EqualFold(r.Name, name) })
	if err != nil || i < 0 {
		return err
	}
	r := routes[i]
	w.placed = r.Placed
	if r.Until != "" && !toMilestone {
		w.arrival, err = until.Parse(r.Until)
	}
	return err
}

// storageAfter plays a route, and returns what it leaves stored.
func (g *gate) storageAfter(ctx context.Context, name string) (adapter.Storage, error) {
	place := "storage_from " + name
	w, err := g.findWay(ctx, name, place)
	if err != nil {
		return adapter.Storage{}, err
	}
	run, err := kept.Replay(ctx, g.game, w.Tape, adapter.ReplayOptions{}, kept.Options{})
	if err != nil {
		return adapter.Storage{}, err
	}
	offered := run.Capabilities().Senses & adapter.SenseStorage
	obs, err := run.Step(ctx, adapter.Step{Senses: offered})
	err = errors.Join(err, run.Close())
	var problem string
	switch {
	case err != nil:
		return adapter.Storage{}, err
	case offered == 0:
		problem = "this game's adapter cannot read its storage"
	case obs.Truncated.Has(adapter.SenseStorage):
		problem = "the route left more in storage than can be carried over"
	case obs.Storage.IsZero():
		problem = "the route left nothing in storage, so the game would start as on a first visit. Name a route that goes past a save"
	default:
		return obs.Storage, nil
	}
	return adapter.Storage{}, &blame.Failure{Step: place, Text: problem}
}
