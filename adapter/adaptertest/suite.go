package adaptertest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// ruleTimeout bounds one rule. The few runs that a rule opens take far less.
const ruleTimeout = 2 * time.Minute

// Outcome is what became of a rule.
type Outcome string

// The outcomes.
const (
	Kept       Outcome = "kept"
	Broken     Outcome = "broken"
	NotChecked Outcome = "not-checked" // the game lacks what the rule is about, or the rule rests on a broken one
	GameFailed Outcome = "game-failed" // the game crashed or hung, which says nothing about the adapter
)

// Result is the outcome of one rule.
type Result struct {
	// Rule is the rule's short name, and Demand is what it asks of an adapter.
	Rule    string  `json:"rule"`
	Demand  string  `json:"demand"`
	Outcome Outcome `json:"outcome"`
	// Detail says what happened, unless the rule was kept.
	Detail string `json:"detail,omitempty"`
}

// T is the part of [testing.T] that [Run] uses.
type T interface {
	Context() context.Context
	Helper()
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Run fails the test for each rule that the adapter breaks, or that the game's
// own failure leaves open, and logs the rules that were not checked.
func Run(t T, a adapter.GameAdapter) {
	t.Helper()
	for _, r := range Check(t.Context(), a) {
		switch r.Outcome {
		case Broken:
			t.Errorf("rule %q is broken: %s\nThe rule: %s", r.Rule, r.Detail, r.Demand)
		case GameFailed:
			t.Errorf("rule %q needs a game that works: %s", r.Rule, r.Detail)
		case NotChecked:
			t.Logf("rule %q was not checked: %s", r.Rule, r.Detail)
		}
	}
}

// Check tests the adapter against every rule, and returns a result for each, in
// order. It closes every run that it opens.
func Check(ctx context.Context, a adapter.GameAdapter) []Result {
	s := &suite{adapter: a}
	outcomes := map[string]Outcome{}
	var results []Result
	for _, r := range rules() {
		var err error
		if r.needs == "" || outcomes[r.needs] == Kept {
			err = s.apply(ctx, r)
		} else {
			err = unchecked(fmt.Sprintf("it rests on the rule %q", r.needs))
		}
		result := Result{Rule: r.name, Demand: r.demand, Outcome: classify(err)}
		if err != nil {
			result.Detail = err.Error()
		}
		outcomes[r.name] = result.Outcome
		results = append(results, result)
	}
	return results
}

// rule is one demand of the port.
type rule struct {
	name string
	// needs names an earlier rule. If that was not kept, this one is skipped, since
	// it would only report the same failure again.
	needs  string
	check  func(*suite, context.Context) error
	demand string
}

// unchecked is the reason why a rule does not apply.
type unchecked string

func (u unchecked) Error() string { return string(u) }

func classify(err error) Outcome {
	if err == nil {
		return Kept
	}
	if _, ok := errors.AsType[unchecked](err); ok {
		return NotChecked
	}
	if _, ok := errors.AsType[*adapter.Fault](err); ok {
		return GameFailed
	}
	return Broken
}

// suite is what the rules share.
type suite struct {
	adapter adapter.GameAdapter
	// caps and script are set by the rule "open".
	caps   adapter.Capabilities
	script []adapter.Step
	// reference is a run of the script, set by the rule "fresh-start".
	reference []moment
}

func (s *suite) apply(ctx context.Context, r rule) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the adapter panicked: %v\n%s", p, debug.Stack())
		}
	}()
	limited, cancel := context.WithTimeout(ctx, ruleTimeout)
	defer cancel()
	err = r.check(s, limited)
	if ctx.Err() != nil {
		return unchecked("the check was cancelled")
	}
	return err
}

// with opens a run, calls use on it and closes it. Only the rule "close" looks at
// the error from Close.
func (s *suite) with(ctx context.Context, opts adapter.OpenOptions, use func(adapter.Game) error) error {
	g, err := s.adapter.Open(ctx, opts)
	if err != nil {
		return fmt.Errorf("opening a run: %w", err)
	}
	defer g.Close() //nolint:errcheck // see above
	return use(g)
}
