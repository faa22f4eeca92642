package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

// wait is the action that lets a turn pass, in a game that has it.
const wait = "wait"

// basicRun is a run in playtest-agent's protocol.
type basicRun struct {
	*conn
	caps       adapter.Capabilities
	cols, rows number
	now        view // the game after its last move
}

// view is the reply to reset, step, state and render.
type view struct {
	status
	State  *json.RawMessage `json:"state"`
	Render *string          `json:"render"`
}

func openBasic(ctx context.Context, c *conn) (adapter.Game, error) {
	r := &basicRun{conn: c}
	var actions struct {
		status
		Actions []string `json:"actions"`
	}
	var bounds struct {
		status
		Width  number `json:"width"`
		Height number `json:"height"`
	}
	err := c.must(ctx, "reset", nil, &r.now, adapter.FaultLoad)
	if err == nil {
		err = c.must(ctx, "actions", nil, &actions, adapter.FaultLoad)
	}
	if errors.Is(err, errRefused) {
		return nil, fmt.Errorf(`%w. It is taken for a playtest-agent server, since its reply to "hello" was not {"ok":true,"protocol":%d}`, err, protocol)
	} else if err != nil {
		return nil, err
	}
	// Without bounds, the render's own size serves.
	if err := c.call(ctx, "bounds", nil, &bounds); err != nil {
		return nil, err
	}
	if err := checkNames("action", actions.Actions); err != nil {
		return nil, violation("actions", err)
	}
	r.cols, r.rows = bounds.Width, bounds.Height
	for _, name := range actions.Actions {
		r.caps.Actions = append(r.caps.Actions, adapter.Action{Name: name})
	}
	if r.now.State != nil {
		r.caps.Senses |= adapter.SenseStats
	}
	if r.now.Render != nil {
		r.caps.Senses |= adapter.SenseMap
	}
	return r, nil
}

func (r *basicRun) Capabilities() adapter.Capabilities { return r.caps }

func (r *basicRun) Picture(context.Context) ([]byte, error) { return nil, errors.ErrUnsupported }

func (r *basicRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	var obs adapter.Observation
	if err := ctx.Err(); err != nil {
		return obs, err
	}
	turns := 0
	for _, in := range s.Inputs {
		refusal := r.caps.Refusal(in)
		if refusal == "" && in.Down {
			var err error
			refusal, err = r.move(ctx, in.Name, &obs)
			if err != nil {
				return obs, err
			}
			turns++
		}
		if refusal != "" {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: refusal})
		}
	}
	for ; turns < s.Ticks && slices.Contains(r.caps.Actions, adapter.Action{Name: wait}); turns++ {
		if _, err := r.move(ctx, wait, &obs); err != nil {
			return obs, err
		}
	}
	err := r.sense(ctx, s.Senses&r.caps.Senses, &obs.World)
	return obs, err
}

// move plays one action. It returns the game's words if the game refused it.
func (r *basicRun) move(ctx context.Context, action string, obs *adapter.Observation) (refusal string, err error) {
	r.now = view{}
	if err := r.call(ctx, "step", fields{"action": action}, &r.now); err != nil {
		return "", err
	}
	switch {
	case r.now.ok():
		return "", nil
	case !r.now.raised():
		return "the game refused it: " + r.now.summary(), nil
	}
	obs.Incidents = append(obs.Incidents, r.now.incident())
	if r.now.Crash {
		return "", r.now.err("step", adapter.FaultGone)
	}
	return "", nil
}

// sense reads the last reply, and asks only for what that left out.
func (r *basicRun) sense(ctx context.Context, want adapter.Sense, w *adapter.World) error {
	if want.Has(adapter.SenseStats) {
		if r.now.State == nil {
			if err := r.refresh(ctx, "state"); err != nil {
				return err
			}
		}
		if err := readState(r.now.State, w); err != nil {
			return violation("step", err)
		}
	}
	if want.Has(adapter.SenseMap) {
		if r.now.Render == nil {
			if err := r.refresh(ctx, "render"); err != nil {
				return err
			}
		}
		return r.readRender(w)
	}
	return nil
}

func (r *basicRun) refresh(ctx context.Context, cmd string) error {
	r.now.status = status{}
	return r.must(ctx, cmd, nil, &r.now, adapter.FaultGone)
}

func (r *basicRun) readRender(w *adapter.World) (err error) {
	if r.now.Render == nil || strings.Trim(*r.now.Render, "\r\n") == "" {
		return nil
	}
	var tiles []string
	for row := range strings.Lines(*r.now.Render) {
		tiles = append(tiles, strings.TrimRight(row, "\r\n"))
	}
	w.Map, err = tileMap(tiles, r.cols, r.rows)
	if err != nil {
		return violation("step", err)
	}
	return nil
}
