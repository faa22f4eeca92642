package route

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/route/internal/repair"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
)

// lose says how far the best variation got, and where it parted from the route.
func (a *attempt) lose(ctx context.Context, asKept *stage.Take, trials *stage.Trials, best repair.Found) error {
	r, follower := a.route, trials.Follower
	for a.Reached < a.Milestones-1 && passed(follower, best.Progress, r.Milestones[a.Reached]) {
		a.Reached++
	}
	missed := r.Milestones[a.Reached]
	parted := min(missed.Tick, follower.Ticks[best.Progress.Unsurprised])
	shots := []int{best.Tape.At(parted), best.Tape.At(missed.Tick)}
	take, err := a.stage.Take(ctx, best.Tape.Until(max(1, shots[1])), stage.Watch{Shots: shots})
	if err != nil {
		return err
	}
	a.end(Lost, "neither its inputs nor the %s that were tried arrive at %q", plain.Count(a.Tries, "variation"), r.Until)
	if a.Tries == 0 {
		a.end(Lost, "its inputs do not arrive at %q, and no variation was tried", r.Until)
	}
	a.Parting = &Parting{At: r.inputs.Time(parted), Missed: r.describe(a.Reached), Surprise: best.Progress.Surprise, Estimated: !follower.ByPlace()}
	a.Command = a.command()
	if take.Fault == nil {
		a.Parting.Picture = a.put("parting.png", take.Shots[0].PNG)
		a.pairUp(ctx, a.Reached, take.Shots[1].PNG)
	}
	a.filmLost(ctx, asKept, best.Tape, parted)
	if thrown := trials.Log.Incidents(kept.Thrown); len(thrown) > 0 {
		a.Notes = append(a.Notes, "In one of the variations, the game failed: "+kept.Describe(thrown[0]))
	}
	if hindrance, hindered := asKept.Log.Hindrance(); hindered {
		a.end(Inconclusive, "%s. That may only follow from this: %s", a.Reason, kept.Describe(hindrance))
	} else if len(asKept.Undelivered) > 0 {
		a.end(Inconclusive, "%s, but %s", a.Reason, undelivered(asKept.Undelivered))
	}
	return nil
}

// command returns the command that lets a model try from the last milestone that was reached.
func (a *attempt) command() string {
	r, from := a.route, ""
	if a.Reached > 0 {
		from = fmt.Sprintf(" --from %s:%d", r.Name, a.Reached)
	} else if r.After != "" {
		from = " --from " + r.After
	}
	game := a.run.game.Traits().Location
	if _, err := os.Stat(filepath.Join(r.project, game)); err == nil && !filepath.IsAbs(game) {
		game = nearby(filepath.Join(r.project, game))
	} else if !filepath.IsAbs(game) && !strings.Contains(game, "://") {
		game = "" // it is the config's to find
	}
	if game != "" {
		game = " " + plain.ShellWord(withoutSecrets(game))
	}
	return fmt.Sprintf("playwitness play%s%s --goal %s --until %s", game, from, plain.ShellWord("get to "+r.Until), plain.ShellWord(r.Until))
}

// nearby returns a path as seen from the current folder, if it lies within that.
func nearby(path string) string {
	here, hereErr := os.Getwd()
	abs, absErr := filepath.Abs(path)
	if rel, err := filepath.Rel(here, abs); errors.Join(hereErr, absErr, err) == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
