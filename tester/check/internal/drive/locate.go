package drive

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// settleTime is the game time that a page gets before a model picks from it.
const settleTime = time.Second

// Locate waits until the locator names one element, and that element is ready for use.
func (d *Driver) Locate(ctx context.Context, l find.Locator, use screen.Purpose) (adapter.Element, error) {
	if !d.Caps.Senses.Has(adapter.SensePage) {
		return adapter.Element{}, blame.Test("this game has no page of elements: use tap, hold or a click at a point")
	}
	found := func() []adapter.Element { return d.Screen.Candidates(l, use) }
	if len(found()) != 1 {
		if err := d.resolve(ctx, l, use); err != nil {
			return adapter.Element{}, err
		}
	}
	if len(found()) != 1 {
		return adapter.Element{}, d.notLocated(l, found())
	}
	return d.ready(ctx, found, use)
}

// resolve waits for a single match. Only when the wait is over does it settle for
// part of a name, or ask a model, since the right element may just be late.
func (d *Driver) resolve(ctx context.Context, l find.Locator, use screen.Purpose) error {
	single := func() bool { return len(d.Screen.Candidates(l, use)) == 1 }
	if l == (find.Locator{Describe: l.Describe, Exact: l.Exact}) {
		return d.resolveByPick(ctx, l, use)
	}
	deadline := time.Now().Add(d.Timeout)
	ok, err := d.Await(ctx, d.Timeout, single)
	if ok || err != nil {
		return err
	}
	if near := d.Screen.Narrow(l, use, match.Part); len(near) == 1 {
		d.Screen.Adopt(l, near[0])
		d.Note("%s matched only part of the %s: write it in full.", l, find.Describe(near[0]))
		d.Doubts.Guess = fmt.Sprintf("On the way here, %s was taken to mean the %s, which may be wrong, so this says nothing about the game", l, find.Describe(near[0]))
		return nil
	}
	if l.Describe != "" {
		return d.resolveByPick(ctx, l, use)
	}
	_, err = d.awaitServer(ctx, deadline, single)
	return err
}

// ready waits until a player could use the element that found returns.
func (d *Driver) ready(ctx context.Context, found func() []adapter.Element, use screen.Purpose) (adapter.Element, error) {
	e := found()[0]
	usable := func() bool {
		now := found()
		if len(now) != 1 {
			return false
		}
		e = now[0]
		return use == screen.ToSee || e.Reachable && !e.Disabled
	}
	// The page may move again while it settles, so it is scrolled twice.
	for _, limit := range []time.Duration{min(settleTime, d.Timeout), d.Timeout} {
		if !usable() && !e.Reachable && len(found()) == 1 {
			if err := d.Step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputReveal, Name: e.Ref}}}); err != nil {
				return e, err
			}
		}
		ok, err := d.AwaitFully(ctx, limit, usable)
		if ok || err != nil {
			return e, err
		}
	}
	return e, d.notReady(e, len(found()))
}

func (d *Driver) notReady(e adapter.Element, matches int) error {
	switch {
	case matches != 1:
		return d.Doubts.Action("the %s went away before it could be used. %s", find.Describe(e), d.Screen.Controls())
	case e.Cover != "":
		return d.Doubts.Action("the %s was still covered by %s after %v. Add a step that closes it first", find.Describe(e), e.Cover, d.Timeout)
	case e.Disabled:
		return d.Doubts.Action("the %s was still disabled after %v. Add the step that enables it or, if it should be enabled by now, expect that first", find.Describe(e), d.Timeout)
	}
	return d.Doubts.Action("the %s is outside the picture, and scrolling does not bring it in. Open what holds it first, or set a larger viewport", find.Describe(e))
}

func (d *Driver) notLocated(l find.Locator, found []adapter.Element) error {
	if len(found) == 0 {
		found = d.Screen.Narrow(l, screen.ToSee, match.Part)
	}
	if len(found) > 1 {
		return blame.Test("it matches %d elements: %s. Name one by a label, a role and name, or a test id of its own",
			len(found), plain.Some(list.Map(found, find.Describe), 8))
	}
	fix := "Use one of these, or give the element a label or a data-testid"
	if len(found) == 1 && found[0].Type == "" {
		fix = fmt.Sprintf("The %s matches, but it is not a field", find.Describe(found[0]))
	} else if want := cmp.Or(l.Text, l.Name, l.Label); want != "" && d.Screen.OnlyOnCanvas(want) {
		fix = fmt.Sprintf("%s is drawn on a canvas, where there are no elements: click its point, as in {x: 480, y: 270}, or tap a key", plain.Quote(want))
	}
	return d.Doubts.Action("no visible element matched within %v. %s. %s", d.Timeout, d.Screen.Controls(), fix)
}
