package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

const (
	// maxState is how many values of the game's state a finding shows.
	maxState = 60
	// mapWindow is how many cells a finding's map shows on each side of the avatar.
	mapWindow = 40
)

// evidence is what a run of a failing tape showed.
type evidence struct {
	// The game at the start, at the last sound moment, and at the failure. The
	// second is nil if the failure is there from boot.
	start, sound, end *view
	png               []byte
	// others are the errors on the way, and the other failures of its kind.
	others []failure
	// responsive is set if the inputs up to the sound moment changed the screen.
	responsive bool
}

// document plays the claim's tape once more, for what its finding shows. A
// game that is about to die or hang is pictured one step earlier.
func (h *harness) document(ctx context.Context, c *claim) (evidence, error) {
	t, ends := h.tapeOf(*c)
	if c.Kind.lasts() {
		c.sound = t.SetupSteps
		if n := len(ends); n > 1 && c.Kind != DeadInput {
			c.sound += ends[n-2]
		}
	}
	if c.Kind == Hang && len(t.Steps) == 0 {
		return c.seen, nil
	}
	e := evidence{sound: c.before}
	l, err := h.retrace(ctx, h.forReplay(), t, func(l *life) (_ bool, err error) {
		atSound := l.played == c.sound && c.hasMoment(t)
		if atSound {
			e.sound = l.now
		}
		if !l.failed() && (atSound && c.breaks() || l.played == len(t.Steps)) {
			e.end = l.now
			var png []byte
			if png, err = l.picture(ctx); png != nil {
				e.png = png
			}
		}
		return atSound && c.Kind == Hang, err
	})
	if err != nil {
		return evidence{start: c.seen.start, sound: c.before, end: c.seen.end, png: c.seen.png}, err
	}
	e.start = l.start
	for _, s := range l.sightings {
		if (s.breaks() || s.Kind == c.Kind) && s.id() != c.id() {
			e.others = append(e.others, s.id())
		}
	}
	if c.sound > t.SetupSteps && e.sound != nil && !e.sound.stateful() {
		e.responsive, err = h.inputsMatter(ctx, t.Head(c.sound))
	}
	return e, err
}

// inputsMatter reports whether the tape ends differently without its inputs.
func (h *harness) inputsMatter(ctx context.Context, t *adapter.Tape) (bool, error) {
	steps := h.condense(t).Steps[t.SetupSteps:]
	if !slices.ContainsFunc(steps, func(s adapter.Step) bool { return len(s.Inputs) > 0 }) {
		return false, nil
	}
	result, _, err := h.compare(ctx, contrast{
		start: t.Head(t.SetupSteps), omit: everyInput, control: true,
		plan: func(*view) []shot { return shotsOf(steps) },
	})
	return result == different, err
}

// describe writes a claim up as a finding.
func (h *harness) describe(c claim, e evidence, s score, limit CaveatKind, caveat string) Finding {
	t, _ := h.tapeOf(c)
	f := Finding{
		ID: c.id().String(), Kind: c.Kind, Subject: c.Subject, Place: c.Place,
		Severity: c.severity, Title: c.title, Hint: c.hint, Caveat: caveat, CaveatKind: limit,
		Status: FirstSeen, Bot: c.bot, Seed: c.base.Open.Seed, FoundAtStep: c.step, Placed: t.SetupSteps > 0,
		PNG:   e.png,
		Repro: Repro{Steps: countSteps(c.moves), Words: inWords(c.moves, h.turnBased()), Reproduced: s.hits, Tries: s.tries},
	}
	if c.canvasOnly {
		f.Hint += " Only its canvas was compared, so the page around it may still respond: see whether the game's loop still runs."
	}
	end := e.end
	if e.sound != nil && (end == nil || c.breaks() && !end.stateful()) {
		end = e.sound
	}
	if end != nil {
		f.State, f.Map = stateOf(end), mapOf(end)
	}
	file := reproFile{
		Tape: *t, ReproVersion: reproVersion, ID: f.ID, Failure: c.id(), Title: c.title, Words: f.Repro.Words,
		Reproduced: s.hits, Tries: s.tries, Moment: h.momentOf(c, e, t), Others: e.others, CanvasOnly: c.canvasOnly,
		FirstScreen: e.start.Text[:min(len(e.start.Text), maxState)], Profile: h.Profile, Ignore: h.ignore,
	}
	var err error
	if f.Repro.Data, err = json.MarshalIndent(file, "", " "); err != nil {
		f.Caveat = errors.Join(errors.New("its tape could not be written"), err).Error()
	}
	return f
}

// stateOf returns the game's own account of itself, as text since a stat may be NaN.
func stateOf(v *view) map[string]string {
	state := map[string]string{}
	for name, value := range v.Stats {
		state[quote(name)] = strconv.FormatFloat(value, 'g', -1, 64)
	}
	for name, value := range v.Labels {
		state[quote(name)] = quote(value)
	}
	// Nested names go first, being the least telling.
	names := slices.Sorted(maps.Keys(state))
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	for _, name := range names[min(len(names), maxState):] {
		delete(state, name)
	}
	if v.Scene != "" {
		state["scene"] = quote(v.Scene)
	}
	if v.located {
		state["position"] = fmt.Sprintf("%.6g,%.6g", v.world.x, v.world.y)
	}
	if len(v.Text) > 0 {
		state["text on screen"] = quote(strings.Join(v.Text, " | "))
	}
	return state
}

// mapOf returns the game's own drawing of its map, or else ours.
func mapOf(v *view) []string {
	var rows []string
	switch {
	case v.Map != nil && len(v.Map.Tiles) > 0:
		rows = v.Map.Tiles
	case v.ground != nil:
		glyphs := [...]byte{
			grid.Floor: '.', grid.Solid: '#', grid.Locked: '+', grid.Key: 'k', grid.Pickup: '*',
			grid.Shop: 's', grid.Goal: '>', grid.Enemy: 'e', grid.Gate: '#',
		}
		cells := make([]byte, len(v.ground.Roles))
		for i, role := range v.ground.Roles {
			if cells[i] = glyphs[role]; v.ground.Cell(i) == v.cell {
				cells[i] = '@'
			}
		}
		for row := range slices.Chunk(cells, v.ground.Bounds.Dx()) {
			rows = append(rows, string(row))
		}
	}
	var window []string
	for _, row := range around(rows, v.cell.Y) {
		window = append(window, string(around([]rune(row), v.cell.X)))
	}
	return window
}

func around[T any](items []T, middle int) []T {
	from := max(0, min(middle-mapWindow, len(items)-2*mapWindow))
	return items[from:min(len(items), from+2*mapWindow)]
}
