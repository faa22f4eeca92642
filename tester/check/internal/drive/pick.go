package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
)

// maxChoices bounds the list that a model picks from.
const maxChoices = 150

// resolveByPick has a model pick the described element. If it finds none, the
// page gets the full timeout, and the model is asked again if the page has changed.
func (d *Driver) resolveByPick(ctx context.Context, l find.Locator, use screen.Purpose) error {
	var asked string
	for _, wait := range []time.Duration{settleTime, d.Timeout} {
		_, err := d.Await(ctx, wait, func() bool { return false })
		if err != nil {
			return err
		}
		choices := d.choices(use)
		names := strings.Join(list.Map(choices, find.Describe), "\n")
		if names == asked {
			continue
		}
		asked = names
		n, err := d.pick(ctx, l.Describe, choices)
		if err != nil {
			return err
		}
		if n > 0 {
			d.adopt(l, choices[n-1])
			return nil
		}
	}
	return d.Doubts.Action("the model found no element that fits the description. %s. Use one of these, or give the element a label or a data-testid", d.Screen.Controls())
}

// choices returns the elements to pick from, in the page's order. On a
// crowded page they are the controls.
func (d *Driver) choices(use screen.Purpose) []adapter.Element {
	choices := d.Screen.Usable(use)
	if use == screen.ToClick || len(choices) > maxChoices {
		choices = list.Prefer(choices, func(e adapter.Element) bool { return e.Interactive })
	}
	return choices[:min(len(choices), maxChoices)]
}

// pick returns the number of the choice that a model picks, or zero for none.
func (d *Driver) pick(ctx context.Context, description string, choices []adapter.Element) (int, error) {
	var png []byte
	if d.Caps.Pictures {
		taken, err := d.Look(ctx)
		if err != nil {
			return 0, err
		}
		png = taken.PNG
	}
	list := list.Map(choices, func(e adapter.Element) string { return fmt.Sprintf("%s at %d, %d", find.Describe(e), e.X, e.Y) })
	n, err := d.Judges.Pick(ctx, description, list, png)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if unreadable, ok := errors.AsType[judge.Unreadable](err); ok {
		return 0, blame.Test("the model's answer %s is not one of the %d elements. %s", plain.Quote(unreadable.Reply), len(choices), d.Screen.Controls())
	}
	if err != nil {
		return 0, blame.Test("describe needs a model, and none could be asked: %v. %s", err, d.Screen.Controls())
	}
	return n, nil
}

// adopt uses a model's pick from now on, and notes that it is only a guess.
func (d *Driver) adopt(l find.Locator, e adapter.Element) {
	d.Screen.Adopt(l, e)
	fix := "Add " + find.SuggestHook(d.Screen.Page.Elements, slices.Index(d.Screen.Page.Elements, e)).Add + " to it, and use that"
	if stable, ok := find.For(e, d.Screen.Page.Elements); ok {
		fix = "Use " + stable.String()
	}
	d.Note("A model picked the %s for %s. %s.", find.Describe(e), l, fix)
	d.Doubts.Guess = "A model picked an element on the way here and may have picked wrongly, so this says nothing about the game. " + fix
}
