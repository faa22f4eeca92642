package check

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// settleTime is the game time that a page gets before a model picks from it.
const settleTime = time.Second

// purpose is what an element is wanted for.
type purpose int

const (
	toClick purpose = iota
	toFill
	toSee
)

// locate waits until the locator names one element, and that element is ready for use.
func (r *runner) locate(ctx context.Context, l Locator, use purpose) (adapter.Element, error) {
	if !r.caps.Senses.Has(adapter.SensePage) {
		return adapter.Element{}, testFailure("this game has no page of elements: use tap, hold or a click at a point")
	}
	found := func() []adapter.Element { return r.candidates(l, use) }
	if len(found()) != 1 {
		if err := r.resolve(ctx, l, use); err != nil {
			return adapter.Element{}, err
		}
	}
	if len(found()) != 1 {
		return adapter.Element{}, r.notLocated(l, found())
	}
	return r.ready(ctx, found, use)
}

// resolve waits for a single match. Only when the wait is over does it settle for
// part of a name, or ask a model, since the right element may just be late.
func (r *runner) resolve(ctx context.Context, l Locator, use purpose) error {
	single := func() bool { return len(r.candidates(l, use)) == 1 }
	if l == (Locator{Describe: l.Describe, Exact: l.Exact}) {
		return r.resolveByPick(ctx, l, use)
	}
	deadline := time.Now().Add(r.opts.Timeout)
	ok, err := r.await(ctx, r.opts.Timeout, single)
	if ok || err != nil {
		return err
	}
	if near := r.narrow(l, use, match.Part); len(near) == 1 {
		r.resolved[l] = near[0]
		r.notef("%s matched only part of the %s: write it in full.", l, describe(near[0]))
		r.guess = fmt.Sprintf("On the way here, %s was taken to mean the %s, which may be wrong, so this says nothing about the game", l, describe(near[0]))
		return nil
	}
	if l.Describe != "" {
		return r.resolveByPick(ctx, l, use)
	}
	_, err = r.awaitServer(ctx, deadline, single)
	return err
}

// candidates returns the elements that the locator names now.
func (r *runner) candidates(l Locator, use purpose) []adapter.Element {
	found := r.narrow(l, use, match.Decorated)
	if was, ok := r.resolved[l]; ok && len(found) != 1 {
		if e, ok := r.again(was); ok {
			return []adapter.Element{e}
		}
	}
	return found
}

// narrow returns the elements that an input may be meant for, which fit the locator
// at least as closely as least.
func (r *runner) narrow(l Locator, use purpose, least match.Fit) []adapter.Element {
	if use == toFill && l.Label == "" {
		l.Label, l.Text = l.Text, ""
	}
	return l.finder().Targets(r.page, r.usable(use), least)
}

func (r *runner) usable(use purpose) []adapter.Element {
	if use == toFill {
		return find.Filter(r.page.Elements, func(e adapter.Element) bool { return e.Type != "" })
	}
	return r.page.Elements
}

// ready waits until a player could use the element that found returns.
func (r *runner) ready(ctx context.Context, found func() []adapter.Element, use purpose) (adapter.Element, error) {
	e := found()[0]
	usable := func() bool {
		now := found()
		if len(now) != 1 {
			return false
		}
		e = now[0]
		return use == toSee || e.Reachable && !e.Disabled
	}
	// The page may move again while it settles, so it is scrolled twice.
	for _, limit := range []time.Duration{min(settleTime, r.opts.Timeout), r.opts.Timeout} {
		if !usable() && !e.Reachable && len(found()) == 1 {
			if err := r.step(ctx, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputReveal, Name: e.Ref}}}); err != nil {
				return e, err
			}
		}
		ok, err := r.awaitFully(ctx, limit, usable)
		if ok || err != nil {
			return e, err
		}
	}
	return e, r.notReady(e, len(found()))
}

func (r *runner) notReady(e adapter.Element, matches int) error {
	switch {
	case matches != 1:
		return r.blameAction("the %s went away before it could be used. %s", describe(e), r.onPage())
	case e.Cover != "":
		return r.blameAction("the %s was still covered by %s after %v. Add a step that closes it first", describe(e), e.Cover, r.opts.Timeout)
	case e.Disabled:
		return r.blameAction("the %s was still disabled after %v. Add the step that enables it or, if it should be enabled by now, expect that first", describe(e), r.opts.Timeout)
	}
	return r.blameAction("the %s is outside the picture, and scrolling does not bring it in. Open what holds it first, or set a larger viewport", describe(e))
}

func (r *runner) notLocated(l Locator, found []adapter.Element) error {
	if len(found) == 0 {
		found = r.narrow(l, toSee, match.Part)
	}
	if len(found) > 1 {
		return testFailure("it matches %d elements: %s. Name one by a label, a role and name, or a test id of its own",
			len(found), some(each(found, describe), 8))
	}
	fix := "Use one of these, or give the element a label or a data-testid"
	if len(found) == 1 && found[0].Type == "" {
		fix = fmt.Sprintf("The %s matches, but it is not a field", describe(found[0]))
	} else if want := cmp.Or(l.Text, l.Name, l.Label); want != "" && r.hasCanvas() && r.shows(Locator{Text: want}) && !r.inElement(want) {
		fix = fmt.Sprintf("%s is drawn on a canvas, where there are no elements: click its point, as in {x: 480, y: 270}, or tap a key", quote(want))
	}
	return r.blameAction("no visible element matched within %v. %s. %s", r.opts.Timeout, r.onPage(), fix)
}

func (r *runner) inElement(text string) bool {
	return len(find.Locator{Text: text}.All(r.page.Elements, match.Part)) > 0
}

// onPage says which elements could have been named.
func (r *runner) onPage() string {
	named := find.Filter(r.page.Elements, func(e adapter.Element) bool { return e.Interactive || e.TestID != "" })
	if len(named) == 0 {
		return "The page had no controls and no test ids"
	}
	return "On the page: " + some(each(named, describe), 20)
}
