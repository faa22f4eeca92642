package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
)

// maxChoices bounds the list that a model picks from.
const maxChoices = 150

// resolveByPick has a model pick the described element. If it finds none, the
// page gets the full timeout, and the model is asked again if the page has changed.
func (r *runner) resolveByPick(ctx context.Context, l Locator, use purpose) error {
	var asked string
	for _, wait := range []time.Duration{settleTime, r.opts.Timeout} {
		_, err := r.await(ctx, wait, func() bool { return false })
		if err != nil {
			return err
		}
		choices := r.choices(use)
		names := strings.Join(each(choices, describe), "\n")
		if names == asked {
			continue
		}
		asked = names
		n, err := r.pick(ctx, l.Describe, choices)
		if err != nil {
			return err
		}
		if n > 0 {
			r.adopt(l, choices[n-1])
			return nil
		}
	}
	return r.blameAction("the model found no element that fits the description. %s. Use one of these, or give the element a label or a data-testid", r.onPage())
}

// choices returns the elements to pick from, in the page's order. On a
// crowded page they are the controls.
func (r *runner) choices(use purpose) []adapter.Element {
	choices := r.usable(use)
	if use == toClick || len(choices) > maxChoices {
		choices = find.Prefer(choices, func(e adapter.Element) bool { return e.Interactive })
	}
	return choices[:min(len(choices), maxChoices)]
}

// pick returns the number of the choice that a model picks, or zero for none.
func (r *runner) pick(ctx context.Context, description string, choices []adapter.Element) (int, error) {
	var png []byte
	if r.caps.Pictures {
		picture, err := r.look(ctx)
		if err != nil {
			return 0, err
		}
		png = picture.PNG
	}
	list := each(choices, func(e adapter.Element) string { return fmt.Sprintf("%s at %d, %d", describe(e), e.X, e.Y) })
	n, err := r.judges.Pick(ctx, description, list, png)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if unreadable, ok := errors.AsType[judge.Unreadable](err); ok {
		return 0, testFailure("the model's answer %s is not one of the %d elements. %s", quote(unreadable.Reply), len(choices), r.onPage())
	}
	if err != nil {
		return 0, testFailure("describe needs a model, and none could be asked: %v. %s", err, r.onPage())
	}
	return n, nil
}

// adopt uses a model's pick from now on, and notes that it is only a guess.
func (r *runner) adopt(l Locator, e adapter.Element) {
	r.resolved[l] = e
	fix := "Add " + find.SuggestHook(r.page.Elements, slices.Index(r.page.Elements, e)).Add + " to it, and use that"
	if stable, ok := find.For(e, r.page.Elements); ok {
		fix = "Use " + Locator(stable).String()
	}
	r.notef("A model picked the %s for %s. %s.", describe(e), l, fix)
	r.guess = "A model picked an element on the way here and may have picked wrongly, so this says nothing about the game. " + fix
}
