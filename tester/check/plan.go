package check

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/match"
)

const routeGoesFirst = "a route plays from the game's start, so it can only be the first step of a check. To go on from one route with another, keep the second with --after"

// visit is one opening of the game, with the checks that share it.
type visit struct {
	// opener is the first of those checks, which says how the game is opened. It
	// may not be among the chosen ones.
	opener Check
	// checks are those to run.
	checks []Check
	// lacks maps the place of a check in checks to a check before it that was left
	// out, although it would have moved the game on.
	lacks map[int]string
}

// plan validates the checks, fills in their variables and groups them into visits.
// If only is not empty, it also returns the names of the checks that are not in it.
func plan(checks []Check, only []string, values map[string]string) (visits []visit, leftOut []string, err error) {
	checks, err = prepareChecks(checks, values)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range only {
		if !slices.ContainsFunc(checks, func(c Check) bool { return c.isNamed(name) }) {
			names := list.Map(checks, func(c Check) string { return plain.Quote(c.Name) })
			return nil, nil, fmt.Errorf("no check is named %s. The checks are %s", plain.Quote(name), plain.Some(names, 20))
		}
	}
	for i, c := range checks {
		if i == 0 || c.Fresh {
			visits = append(visits, visit{opener: c, lacks: map[int]string{}})
		}
		v := &visits[len(visits)-1]
		if len(only) == 0 || slices.ContainsFunc(only, c.isNamed) {
			v.checks = append(v.checks, c)
			continue
		}
		leftOut = append(leftOut, c.Name)
		if slices.ContainsFunc(flatten(c.Steps), func(s Step) bool { return isInput(s) || is[Wait](s) }) {
			v.lacks[len(v.checks)] = c.Name
		}
	}
	return list.Filter(visits, func(v visit) bool { return len(v.checks) > 0 }), leftOut, nil
}

func (c Check) isNamed(name string) bool {
	return match.Normal(c.Name) == match.Normal(name) || match.Normal(c.Name) == match.Normal(match.Unquote(name))
}

func prepareChecks(checks []Check, values map[string]string) ([]Check, error) {
	if len(checks) == 0 {
		return nil, errors.New("it has no checks, and checking nothing is not a pass")
	}
	prepared := make([]Check, len(checks))
	for i, c := range checks {
		var err error
		c.Name = cmp.Or(c.Name, fmt.Sprintf("check %d", i+1))
		prepared[i], err = c.prepare(values)
		if err != nil {
			return nil, fmt.Errorf("check %d (%s): %w", i+1, checks[i].Name, err)
		}
	}
	return prepared, nil
}

// Validate says what is wrong with the check as written.
func (c Check) Validate() error {
	if len(c.Steps) == 0 {
		return errors.New("it has no steps")
	}
	return cmp.Or(
		validateSteps(c.Steps),
		need(!slices.ContainsFunc(c.Steps[1:], is[Route]), routeGoesFirst),
		need(!is[Route](c.Steps[0]) || !c.hasStorage(), "a route starts with the storage that it was kept with, so its check cannot have storage or storage_from"))
}

func (c Check) hasStorage() bool { return len(c.Storage) > 0 || c.StorageFrom != "" }

// prepare returns the check with its variables filled in, if it is valid.
func (c Check) prepare(values map[string]string) (Check, error) {
	if err := c.Validate(); err != nil {
		return c, err
	}
	f := filler{values: values}
	c.Name, c.StorageFrom, c.Steps = f.fill(c.Name), f.fillSome(c.StorageFrom), f.steps(c.Steps)
	c.Storage = mapValues(c.Storage, f.fill)
	c.Fresh = c.Fresh || c.hasStorage() || is[Route](c.Steps[0])
	return c, cmp.Or(f.problem, c.Validate())
}

// prepareSetup is [Check.prepare] for the steps of a setup.
func prepareSetup(steps []Step, values map[string]string) ([]Step, error) {
	if err := validateSteps(steps); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(flatten(steps), func(s Step) bool { return is[Route](s) || is[Picture](s) }) {
		return nil, errors.New("only a check can have a route or a picture step. To start play or a sweep from a route, use --from")
	}
	f := filler{values: values}
	steps = f.steps(steps)
	return steps, cmp.Or(f.problem, validateSteps(steps))
}

// filler fills in variables, and remembers the first problem with one.
type filler struct {
	values  map[string]string
	problem error
}

func (f *filler) fill(text string) string {
	filled, err := vars.Expand(text, f.values)
	f.problem = cmp.Or(f.problem, err)
	return filled
}

// fillSome refuses an empty value, which would make an expectation that cannot fail.
func (f *filler) fillSome(text string) string {
	filled := f.fill(text)
	if text != "" && filled == "" {
		f.problem = cmp.Or(f.problem, fmt.Errorf("%s is empty: give it a value", text))
	}
	return filled
}

func (f *filler) steps(steps []Step) []Step {
	return list.Map(steps, func(s Step) Step {
		if is[Fill](s) { // a field may be emptied
			return s.expand(f.fill)
		}
		return s.expand(f.fillSome)
	})
}

func mapValues(texts map[string]string, f func(string) string) map[string]string {
	mapped := make(map[string]string, len(texts))
	for name, text := range texts {
		mapped[name] = f(text)
	}
	return mapped
}

// withUnique adds ${unique}, whose value is valid in an email address and in a user name.
func withUnique(values map[string]string) map[string]string {
	if _, ok := values["unique"]; ok {
		return values
	}
	return vars.With(values, "unique", strings.ToLower(rand.Text()[:8]))
}
