package adaptertest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
)

// driver is the fake with some of its methods replaced. Each replacement gets
// the fake's own run.
type driver struct {
	fake    adaptertest.Fake
	traits  func(*adapter.Traits)
	open    func(context.Context, adapter.OpenOptions, opener) (adapter.Game, error)
	caps    func(*adapter.Capabilities)
	step    func(context.Context, adapter.Game, adapter.Step) (adapter.Observation, error)
	picture func(context.Context, adapter.Game) ([]byte, error)
	close   func(adapter.Game) error
}

type opener = func(context.Context, adapter.OpenOptions) (adapter.Game, error)

func (d *driver) Traits() adapter.Traits {
	traits := adapter.Traits{Location: "broken"}
	if d.traits != nil {
		d.traits(&traits)
	}
	return traits
}

func (d *driver) Open(ctx context.Context, opts adapter.OpenOptions) (g adapter.Game, err error) {
	if d.open != nil {
		g, err = d.open(ctx, opts, d.fake.Open)
	} else {
		g, err = d.fake.Open(ctx, opts)
	}
	return run{g, d}, err
}

type run struct {
	adapter.Game
	d *driver
}

func (r run) Capabilities() adapter.Capabilities {
	caps := r.Game.Capabilities()
	if r.d.caps != nil {
		r.d.caps(&caps)
	}
	return caps
}

func (r run) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	if r.d.step != nil {
		return r.d.step(ctx, r.Game, s)
	}
	return r.Game.Step(ctx, s)
}

func (r run) Picture(ctx context.Context) ([]byte, error) {
	if r.d.picture != nil {
		return r.d.picture(ctx, r.Game)
	}
	return r.Game.Picture(ctx)
}

func (r run) Close() error {
	if r.d.close != nil {
		return r.d.close(r.Game)
	}
	return r.Game.Close()
}

// before is a driver that alters each step on its way in.
func before(alter func(adapter.Game, *adapter.Step)) *driver {
	return &driver{step: func(ctx context.Context, g adapter.Game, s adapter.Step) (adapter.Observation, error) {
		alter(g, &s)
		return g.Step(ctx, s)
	}}
}

// after is a driver that alters each observation on its way out.
func after(alter func(run int, s adapter.Step, obs *adapter.Observation) error) *driver {
	d := &driver{}
	d.fake.OnStep = func(_ context.Context, run int, s adapter.Step, obs *adapter.Observation) error {
		return alter(run, s, obs)
	}
	return d
}

// brokenDrivers are keyed by the rule that each breaks, then by how.
func brokenDrivers() map[string]*driver {
	drivers := map[string]*driver{
		"traits/no location": {traits: func(t *adapter.Traits) { t.Location = "" }},
		"open/needs a seed": {open: func(ctx context.Context, opts adapter.OpenOptions, open opener) (adapter.Game, error) {
			if opts.Seed == 0 {
				return nil, errors.New("no seed")
			}
			return open(ctx, opts)
		}},
		"open/panics": before(func(adapter.Game, *adapter.Step) { panic("boom") }),
		"capabilities/an action twice": {caps: func(c *adapter.Capabilities) {
			c.Actions = append(slices.Clone(c.Actions), c.Actions[0])
		}},
		"capabilities/a key misspelled": {caps: func(c *adapter.Capabilities) {
			c.Axes = []adapter.Axis{{Name: "lift", Plus: "uparrow"}}
		}},
		"context/ignored by Step": {step: func(_ context.Context, g adapter.Game, s adapter.Step) (adapter.Observation, error) {
			return g.Step(context.Background(), s)
		}},
		"context/ignored by Open": {open: func(_ context.Context, opts adapter.OpenOptions, open opener) (adapter.Game, error) {
			return open(context.Background(), opts)
		}},
		"context/blamed on the game": {step: func(ctx context.Context, g adapter.Game, s adapter.Step) (adapter.Observation, error) {
			if ctx.Err() != nil {
				return adapter.Observation{}, errors.Join(ctx.Err(), &adapter.Fault{Kind: adapter.FaultHang})
			}
			return g.Step(ctx, s)
		}},
		"picture/another size": {caps: func(c *adapter.Capabilities) { c.Viewport.Width++ }},
		"picture/not declared": {caps: func(c *adapter.Capabilities) { c.Pictures = false }},
		"picture/a JPEG": {picture: func(context.Context, adapter.Game) ([]byte, error) {
			return []byte("\xff\xd8\xff\xe0 and so on"), nil
		}},
		"delivered/no pointer after all": after(func(_ int, s adapter.Step, obs *adapter.Observation) error {
			for _, in := range s.Inputs {
				if in.Kind == adapter.InputButton {
					obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: "not written yet"})
				}
			}
			return nil
		}),
		"undelivered/dropped in silence": after(func(_ int, _ adapter.Step, obs *adapter.Observation) error {
			obs.Undelivered = nil
			return nil
		}),
		"undelivered/as an error": after(func(_ int, _ adapter.Step, obs *adapter.Observation) error {
			if len(obs.Undelivered) > 0 {
				return errors.New("unknown input")
			}
			return nil
		}),
		"keys/ignored": {open: func(ctx context.Context, opts adapter.OpenOptions, open opener) (adapter.Game, error) {
			opts.Keys = nil
			return open(ctx, opts)
		}},
		"senses/not wanted":  before(func(_ adapter.Game, s *adapter.Step) { s.Senses |= adapter.SenseStats }),
		"senses/not offered": {caps: func(c *adapter.Capabilities) { c.Senses &^= adapter.SenseText }},
		"events/never drained": after(func(_ int, s adapter.Step, obs *adapter.Observation) error {
			if s.Senses.Has(adapter.SenseEvents) {
				obs.Events = append(obs.Events, "started")
			}
			return nil
		}),
		"stands-still/a look is a tick": before(func(_ adapter.Game, s *adapter.Step) { s.Ticks = max(s.Ticks, 1) }),
		"repeatable/chance is not seeded": after(func(run int, s adapter.Step, obs *adapter.Observation) error {
			if s.Ticks > 0 {
				obs.Draws += run
			}
			return nil
		}),
		"sensing/costs a tick": before(func(_ adapter.Game, s *adapter.Step) {
			if s.Ticks > 0 && s.Senses != 0 {
				s.Ticks++
			}
		}),
		"shared-key/one release lets it up": before(func(_ adapter.Game, s *adapter.Step) {
			if slices.Contains(s.Inputs, adapter.Input{Kind: adapter.InputKey, Name: "ArrowLeft"}) {
				s.Inputs = append(slices.Clip(s.Inputs), adapter.Input{Kind: adapter.InputAction, Name: "left"})
			}
		}),
		"ticks/one for each step": before(func(_ adapter.Game, s *adapter.Step) { s.Ticks = min(s.Ticks, 1) }),
	}
	maps.Copy(drivers, driversThatRemember())
	maps.Copy(drivers, driversWithABrokenMachine())
	return drivers
}

func driversThatRemember() map[string]*driver {
	closed := map[adapter.Game]bool{}
	steps, scores := 0, map[string]float64{}
	saved, loaded := false, map[int]bool{}
	lastStep := map[adapter.Game]time.Time{}
	var shared adapter.Game

	unsettled := before(func(adapter.Game, *adapter.Step) { steps++ })
	unsettled.caps = func(c *adapter.Capabilities) { c.Renderer = fmt.Sprint(steps) }
	return map[string]*driver{
		"close/twice is an error": {close: func(g adapter.Game) error {
			if closed[g] {
				return errors.New("closed already")
			}
			closed[g] = true
			return nil
		}},
		"settled/a changing renderer": unsettled,
		"ownership/one map for every step": after(func(_ int, _ adapter.Step, obs *adapter.Observation) error {
			if obs.Stats != nil {
				maps.Copy(scores, obs.Stats)
				obs.Stats = scores
			}
			return nil
		}),
		"stands-still/its own clock": before(func(g adapter.Game, s *adapter.Step) {
			if last, ok := lastStep[g]; ok {
				s.Ticks += int(time.Since(last) / g.Capabilities().Tick)
			}
			lastStep[g] = time.Now()
		}),
		"fresh-start/a saved game is loaded": after(func(run int, s adapter.Step, obs *adapter.Observation) error {
			if _, booted := loaded[run]; !booted {
				loaded[run], saved = saved, false
			}
			saved = saved || len(s.Inputs) > 0
			if loaded[run] && obs.Scene != "" {
				obs.Scene = "continue?"
			}
			return nil
		}),
		"concurrent/one game for all": {
			traits: func(t *adapter.Traits) { t.Concurrent = true },
			open: func(ctx context.Context, opts adapter.OpenOptions, open opener) (g adapter.Game, err error) {
				shared, err = open(ctx, opts)
				return shared, err
			},
			step: func(ctx context.Context, _ adapter.Game, s adapter.Step) (adapter.Observation, error) {
				return shared.Step(ctx, s)
			},
			close: func(adapter.Game) error { return nil },
		},
	}
}

// check runs the suite on a fake clock, and groups the rules by outcome.
func check(t *testing.T, a adapter.GameAdapter) map[adaptertest.Outcome][]string {
	t.Helper()
	rules := map[adaptertest.Outcome][]string{}
	synctest.Test(t, func(t *testing.T) {
		for _, r := range adaptertest.Check(t.Context(), a) {
			rules[r.Outcome] = append(rules[r.Outcome], r.Rule)
			if r.Outcome == adaptertest.Broken {
				t.Log(r.Rule, ": ", r.Detail)
			}
		}
	})
	return rules
}

func TestTheFakeKeepsEveryRule(t *testing.T) {
	for _, fake := range []*adaptertest.Fake{{}, {Animated: true}, {NoKeyboard: true}} {
		rules := check(t, fake)
		assert.ElementsMatch(t, []adaptertest.Outcome{adaptertest.Kept, adaptertest.NotChecked}, slices.Collect(maps.Keys(rules)))
		assert.Equal(t, []string{"restores"}, rules[adaptertest.NotChecked], "it does not save its state")
	}
}

func TestABrokenDriverFailsItsRuleAndNoOther(t *testing.T) {
	for name, d := range brokenDrivers() {
		t.Run(name, func(t *testing.T) {
			rule, _, _ := strings.Cut(name, "/")
			assert.Equal(t, []string{rule}, check(t, d)[adaptertest.Broken])
		})
	}
}

func TestEveryRuleHasADriverThatBreaksIt(t *testing.T) {
	covered := map[string]bool{"responds": true} // it is seen or not checked, as the next test shows
	for name := range brokenDrivers() {
		rule, _, _ := strings.Cut(name, "/")
		covered[rule] = true
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(covered)), check(t, &adaptertest.Fake{})[adaptertest.Kept])
}

func TestInputThatChangesNothingIsNotPassed(t *testing.T) {
	deaf := before(func(_ adapter.Game, s *adapter.Step) { s.Inputs = nil })
	assert.Contains(t, check(t, deaf)[adaptertest.NotChecked], "responds")
}

func TestWhatIsNotOfferedIsNotChecked(t *testing.T) {
	rules := check(t, &driver{caps: func(c *adapter.Capabilities) { c.RealTime = true }})
	assert.Empty(t, rules[adaptertest.Broken])
	assert.Subset(t, rules[adaptertest.NotChecked], []string{"stands-still", "repeatable", "concurrent"})
}

func TestNaNEqualsItself(t *testing.T) {
	rules := check(t, after(func(_ int, _ adapter.Step, obs *adapter.Observation) error {
		if obs.Stats != nil {
			obs.Stats["speed"] = math.NaN()
		}
		return nil
	}))
	assert.Contains(t, rules[adaptertest.Kept], "repeatable")
}

func TestTheGamesCrashIsNotTheAdaptersFault(t *testing.T) {
	rules := check(t, after(func(_ int, _ adapter.Step, obs *adapter.Observation) error {
		if obs.Scene == "summit" {
			return &adapter.Fault{Kind: adapter.FaultGone, Text: "it fell off"}
		}
		return nil
	}))
	assert.Empty(t, rules[adaptertest.Broken])
	assert.NotEmpty(t, rules[adaptertest.GameFailed])
}

// recorder is a test that keeps its failures.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestRunNamesTheRule(t *testing.T) {
	r := &recorder{TB: t}
	adaptertest.Run(r, brokenDrivers()["picture/another size"])
	require.Len(t, r.failures, 1)
	assert.Contains(t, r.failures[0], `rule "picture" is broken: the picture is 160x90 and the viewport 161x90`)
}
