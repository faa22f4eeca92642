package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/live"
)

// ErrNoWindow is wrapped by the error of [Adapter.Record] if there is no display,
// or no browser that can show a window.
var ErrNoWindow = chrome.ErrNoWindow

// maxCatchUp is how far the game may jump ahead to keep pace with a person. A
// machine that falls further behind plays in slow motion.
const maxCatchUp = 50 * time.Millisecond

// Record opens the game in a real window, plays the tape lead there, and lets a
// person play on at normal speed, with sound. It returns lead, followed by each of
// their keys, clicks, moves and turns of the wheel at its tick.
//
// Play ends when the window is gone or ctx ends, and neither is an error. If it ends
// otherwise, as when the game hangs, the tape so far is returned beside the error.
// Now and then, soFar is given what has been played until then. It may be nil.
func (a *Adapter) Record(ctx context.Context, lead *adapter.Tape, soFar func(*adapter.Tape)) (tape *adapter.Tape, err error) {
	if a.opts.RealTime {
		return nil, fmt.Errorf("%w to record it: what is played in real time does not repeat", ErrOptions)
	}
	program, err := chrome.FindWindowed(a.opts.BrowserPath)
	if err != nil {
		return nil, err
	}
	s, err := newShared(a.site, a.opts, program, new(live.Log))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }() // this ends the run too
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.life, cancel)()

	w := &window{Adapter: a, shared: s}
	run, err := adapter.Replay(ctx, w, lead, adapter.ReplayOptions{})
	if err != nil {
		return nil, err
	}
	g, before := w.game, run.Tape().Steps
	start := g.frame
	if err := g.handOver(ctx); err != nil {
		return nil, err
	}
	a.opts.Progress("Play now. Close the window, or press Ctrl-C here, when you are done.")
	played := func() *adapter.Tape {
		tape := *run.Tape()
		tape.Game, tape.Steps = lead.Game, slices.Concat(before, s.person.Steps(g.caps, start, g.frame))
		tape.SetVersion()
		return &tape
	}
	due := time.Second
	err = g.keepPace(ctx, run, func() {
		if now := time.Duration(g.frame-start) * g.caps.Tick; soFar != nil && now >= due {
			due = now + time.Second + now/60 // a longer tape costs more to save, so it is saved less often
			soFar(played())
		}
	})
	if ctx.Err() != nil || chrome.IsGone(err) || chrome.IsGone(g.tab.Err()) {
		err = nil
	}
	return played(), err
}

// window is the adapter with a real window in place of its headless browsers.
type window struct {
	*Adapter
	shared *shared
	game   *game // the run that it has opened
}

func (w *window) Open(ctx context.Context, opts adapter.OpenOptions) (_ adapter.Game, err error) {
	if w.game, err = w.openIn(ctx, w.shared, opts); err != nil {
		return nil, err
	}
	return shielded{w.game}, nil
}

// shielded is a run in a real window that is not yet the person's to play. The browser
// ignores either all input or none, so it takes input only while we send some.
type shielded struct{ *game }

func (s shielded) Step(ctx context.Context, step adapter.Step) (adapter.Observation, error) {
	if len(step.Inputs) == 0 {
		return s.game.Step(ctx, step)
	}
	if err := s.ignoreInput(ctx, false); err != nil {
		return adapter.Observation{}, err
	}
	first, err := s.game.Step(ctx, adapter.Step{Inputs: step.Inputs})
	if err = cmp.Or(err, s.ignoreInput(ctx, true)); err != nil {
		return first, err
	}
	obs, err := s.game.Step(ctx, adapter.Step{Ticks: step.Ticks, Senses: step.Senses})
	obs.Incidents, obs.Undelivered = append(first.Incidents, obs.Incidents...), first.Undelivered
	return obs, err
}

func (g *game) ignoreInput(ctx context.Context, ignore bool) error {
	_, err := chrome.Do(ctx, g.tab, input.SetIgnoreInputEvents, input.SetIgnoreInputEventsParams{Ignore: ignore})
	return err
}

// handOver lets the person's keyboard and mouse through to the page.
func (g *game) handOver(ctx context.Context) error {
	if err := g.awaitFrame(ctx); err != nil {
		return err
	}
	g.person.Clear() // the page has reported the lead's inputs too
	if err := g.ignoreInput(ctx, false); err != nil {
		return err
	}
	// A page that ignores input may not be given the keyboard, so this comes last.
	_, err := chrome.Do(ctx, g.tab, page.BringToFront, cdp.Empty{})
	return err
}

// keepPace runs the game's ticks as real time passes, until something fails. It
// steps through the recording, which notes dialogs and writes to servers.
func (g *game) keepPace(ctx context.Context, run *adapter.Recording, afterStep func()) error {
	tick := g.caps.Tick
	for reached := time.Now(); ; {
		time.Sleep(time.Until(reached.Add(tick)))
		if limit := time.Now().Add(-max(tick, maxCatchUp)); reached.Before(limit) {
			reached = limit
		}
		due := max(1, int(time.Since(reached)/tick))
		reached = reached.Add(time.Duration(due) * tick)
		g.documents.forgetReloads() // the person may have asked for each
		if _, err := run.Step(ctx, adapter.Step{Ticks: due}); err != nil {
			return err
		}
		if err := g.develop(ctx); err != nil && !errors.Is(err, chrome.ErrNavigated) {
			return err
		}
		afterStep()
	}
}
