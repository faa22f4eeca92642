package repair

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/timeline"
)

// edit returns the next change to make to a niche's best variation. Repeats counts
// the edits just before that gave nothing new, and widens the choice.
func (s *Search) edit(ctx context.Context, niche *niche, m measure, repeats int) (timeline.Variation, error) {
	n := niche.best
	stall := s.stallTick(niche.stalls[m])
	if !n.hinted {
		aims, err := s.aimHints(ctx, n, s.stallTick(niche.stalls[untilMissed]))
		if err != nil {
			return nil, err
		}
		n.hinted, n.hints = true, slices.Concat(aims, s.timeHints(n, stall))
	}
	if len(n.hints) > 0 {
		hint := n.hints[0]
		n.hints = n.hints[1:]
		return hint, nil
	}
	// Boldness grows from 0 towards 1 as the search gets nowhere.
	vain := float64(max(niche.tries, s.stuck[m]/2) + repeats)
	boldness := vain / (vain + 40)
	edit := s.randomEdit(stall, boldness)
	for knob, amount := range edit {
		// A run that is late needs more time far oftener than less.
		if amount*s.leaning(n) < 0 && abs(n.Progress.Lag) > 1 && s.random.Float64() < 0.4*(1-boldness) {
			edit[knob] = -amount
		}
	}
	for s.random.Float64() < 0.1+0.4*boldness {
		edit = edit.Plus(s.randomEdit(stall, boldness))
	}
	return edit, nil
}

// stallTick returns the tick of the original by which a run that stalled at a
// waypoint had gone wrong.
func (s *Search) stallTick(waypoint int) int {
	if waypoint+1 < len(s.follower.Ticks) {
		return s.follower.Ticks[waypoint+1]
	}
	return s.score.Length
}

// randomEdit turns one knob. The nearer a beat is before the stall, the likelier it is chosen.
func (s *Search) randomEdit(stall int, boldness float64) timeline.Variation {
	var knobs []timeline.Knob
	var weights []float64
	offer := func(event int, nearness float64) {
		for _, option := range s.options(event) {
			idle := float64(s.idle[option.knob])
			knobs, weights = append(knobs, option.knob), append(weights, nearness*option.weight/(1+idle*idle))
		}
	}
	// The next beat may be at fault too, by coming too late.
	if next := s.score.FirstBeat(stall); next < len(s.score.Events) {
		offer(next, 0.4)
	}
	nearness := 1.0
	for event := s.score.Index(stall) - 1; event >= 0 && nearness > 1e-3; event-- {
		offer(event, nearness)
		if role := s.score.Roles[event]; role.Beat && !role.Release {
			nearness *= 0.35 + 0.45*boldness
		}
	}
	if len(knobs) == 0 {
		return nil
	}
	knob := knobs[s.pick(weights)]
	return timeline.Variation{knob: s.amount(knob, boldness)}
}

type option struct {
	knob   timeline.Knob
	weight float64
}

// options returns the knobs of a beat, with how likely each is to help.
func (s *Search) options(event int) []option {
	role, in := s.score.Roles[event], s.score.Events[event].Input
	knob := func(kind timeline.Kind, event int) timeline.Knob { return timeline.Knob{Kind: kind, Event: event} }
	wait := knob(timeline.Wait, s.score.FirstBeat(s.score.Events[event].Tick))
	switch {
	case !role.Beat || in.Kind == adapter.InputEnter:
		return nil
	case role.Release && role.Partner < 0:
		return []option{{wait, 1}}
	case role.Release && role.Brief:
		return []option{{knob(timeline.Length, role.Partner), 1}}
	case role.Release:
		return []option{{wait, 2.5}, {knob(timeline.Length, role.Partner), 1}}
	}
	options := []option{{wait, 3}, {knob(timeline.Tempo, wait.Event), 0.3}}
	if role.Holding || role.Partner >= 0 && !role.Brief {
		options = append(options, option{knob(timeline.Pace, wait.Event), 0.6})
	}
	if in.IsPress() && s.score.Tick > 0 {
		options = append(options, option{knob(timeline.Shift, event), 3})
	}
	if s.score.Lone(event) {
		options = append(options, option{knob(timeline.Repeat, event), 0.5})
	}
	return options
}

// amount draws how far to turn a knob. Small amounts are as likely as large ones
// on a logarithmic scale.
func (s *Search) amount(knob timeline.Knob, boldness float64) int {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, s.random.Float64()) }
	ticks := func(low, high float64) int { return s.score.Ticks(time.Duration(between(low, high) * 1e9)) }
	sign := 2*s.random.IntN(2) - 1
	switch idle := !s.score.Roles[knob.Event].Holding; {
	case knob.Kind == timeline.Repeat:
		return sign
	case knob.Kind == timeline.Pace || knob.Kind == timeline.Tempo:
		return sign * int(between(3, 20+15*boldness))
	case knob.Kind == timeline.Wait && idle && s.random.Float64() < 0.4:
		return ticks(0.3, 4+8*boldness) // something may take longer than it did, such as an intro
	}
	return sign * ticks(0.035-0.025*boldness, 0.25+0.6*boldness)
}
