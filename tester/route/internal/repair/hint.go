package repair

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// aimHints looks for the targets of the last clicks before a stall, and returns
// the edits that move each click to where its target is now.
func (s *Search) aimHints(ctx context.Context, n *node, stall int) (hints []timeline.Variation, err error) {
	const clicks, sameSpot = 2, 4
	recent := s.startsBefore(stall+1, 3)
	targets := slices.DeleteFunc(slices.Clone(s.follower.Targets), func(t trail.Target) bool {
		return t.Event < 0 || t.Event >= len(s.score.Events) || !slices.Contains(recent, s.score.FirstBeat(s.score.Events[t.Event].Tick))
	})
	for _, target := range slices.Backward(targets[max(0, len(targets)-clicks):]) {
		tick := n.Tape.At(s.score.Events[target.Event].Tick)
		points, err := s.game.Locate(ctx, n.Tape.Timeline, tick, target)
		if err != nil {
			return nil, err
		}
		for _, point := range points {
			by := point.Sub(s.score.Aim(n.Variation, target.Event))
			if by.In(image.Rectangle{}.Inset(-sameSpot)) {
				break // the likeliest place is where the click already lands
			}
			move := func(x, y timeline.Kind) timeline.Variation {
				return timeline.Variation{{Kind: x, Event: target.Event}: by.X, {Kind: y, Event: target.Event}: by.Y}
			}
			hints = append(hints, move(timeline.AimX, timeline.AimY), move(timeline.PanX, timeline.PanY))
		}
	}
	return hints, nil
}

// timeHints returns the edits that would bring a trial's inputs back in step
// with what happened in it.
func (s *Search) timeHints(n *node, stall int) []timeline.Variation {
	hints := append(s.signHints(n), s.endHints(n, stall)...)
	lags := s.lags(n)
	beats := s.startsBefore(stall, 2)
	for _, beat := range beats {
		lag, drift := lags.at(s.score.Events[beat].Tick), lags.drift(s.score, s.score.Events[beat].Tick)
		wait := timeline.Variation{{Kind: timeline.Wait, Event: beat}: lag}
		if drift != 0 {
			// The game's speed has changed: mend that from where it began to tell, or from here on.
			hints = append(hints, s.paceHints(n, lags, beat, drift)...)
			hints = append(hints, wait.Plus(timeline.Variation{{Kind: timeline.Pace, Event: beat}: drift}))
		}
		if max(lag, -lag) > 1 {
			hints = append(hints, wait)
		}
	}
	if len(n.Variation) == 0 {
		hints = append(hints, s.patienceLadder(stall)...)
	}
	return append(hints, s.stretchHints(n, stall)...)
}

// endHints wait longer for an arrival if a trial got past the last input, as for a longer fade.
func (s *Search) endHints(n *node, stall int) (hints []timeline.Variation) {
	end := timeline.Knob{Kind: timeline.Wait, Event: len(s.score.Events)}
	if s.score.FirstBeat(stall) < end.Event || n.Progress.Surprise != "" && len(n.Variation) > 0 {
		return nil
	}
	return []timeline.Variation{{end: s.score.Ticks(3 * time.Second)}, {end: s.score.Ticks(15 * time.Second)}}
}

// paceLadder returns paces for the whole route, the likeliest first. A changed
// speed is common, and is hard to read from a trial in which the player often
// stands still. Even its direction may be misread, so the ladder has both.
func (s *Search) paceLadder(root *node) (ladder []timeline.Variation) {
	first := -1
	for event, role := range slices.Backward(s.score.Roles) {
		if s.score.Events[event].Input.IsPress() && !role.Brief {
			first = s.score.FirstBeat(s.score.Events[event].Tick)
		}
	}
	lags := s.lags(root)
	if first < 0 || !slices.ContainsFunc(lags, func(l lag) bool { return abs(l.late) > 2 }) {
		return nil
	}
	for _, percent := range []int{8, 16, 4, -8, 12, -4, -16, 20, -12} {
		ladder = append(ladder, timeline.Variation{{Kind: timeline.Pace, Event: first}: percent * lags.leaning()})
	}
	return ladder
}

// patienceLadder gives a route of taps and clicks more time: before the tap that
// went wrong, and between all of them. A game that ignores input during an
// animation shows no lag, since it only misses a move.
func (s *Search) patienceLadder(stall int) (hints []timeline.Variation) {
	for _, beat := range s.startsBefore(stall+1, 3) {
		if s.score.Tick == 0 || !s.score.Lone(beat) || !s.score.Roles[beat].Brief {
			return nil
		}
		hints = []timeline.Variation{{{Kind: timeline.Wait, Event: beat}: s.score.Ticks(3 * time.Second)}}
	}
	if hints == nil {
		return nil
	}
	slower := timeline.Knob{Kind: timeline.Tempo, Event: s.score.FirstBeat(0)}
	return append(hints, timeline.Variation{slower: 50}, timeline.Variation{slower: 200})
}

// stretchHints hold on for longer if the last thing before a stall was to let go
// of a long press. The player may simply have stopped short.
func (s *Search) stretchHints(n *node, stall int) (hints []timeline.Variation) {
	for event := s.score.Index(stall) - 1; event >= 0; event-- {
		if role := s.score.Roles[event]; role.Release && !role.Brief {
			for _, d := range []time.Duration{80 * time.Millisecond, 200 * time.Millisecond} {
				wait := timeline.Knob{Kind: timeline.Wait, Event: s.score.FirstBeat(s.score.Events[event].Tick)}
				hints = append(hints, timeline.Variation{wait: s.leaning(n) * s.score.Ticks(d)})
			}
			break
		}
	}
	return hints
}

// leaning is -1 if a trial was mostly early at its last waypoints, and otherwise 1.
func (s *Search) leaning(n *node) int {
	all := s.lags(n)
	return all[max(0, len(all)-8):].leaning()
}

func (s *Search) paceHints(n *node, lags lags, beat, drift int) []timeline.Variation {
	from := s.score.FirstBeat(0)
	for event, role := range s.score.Roles[:beat] {
		if tick := s.score.Events[event].Tick; role.Beat && !role.Release && !role.Brief && abs(lags.at(tick)) <= 1 {
			from = s.score.FirstBeat(tick)
			break
		}
	}
	if slices.ContainsFunc(n.Variation.Knobs(), func(k timeline.Knob) bool { return k.Event > from && k.Kind.Timing() }) {
		return nil // it would undo what has been mended since
	}
	return []timeline.Variation{{{Kind: timeline.Pace, Event: from}: drift}, {{Kind: timeline.Tempo, Event: from}: drift}}
}

func abs(n int) int { return max(n, -n) }

// startsBefore returns the beats of the last few ticks before a stall at which
// something is pressed, the latest first.
func (s *Search) startsBefore(stall, few int) (beats []int) {
	for event := s.score.Index(stall) - 1; event >= 0 && len(beats) < few; event-- {
		if role := s.score.Roles[event]; role.Beat && !role.Release {
			event = s.score.FirstBeat(s.score.Events[event].Tick)
			beats = append(beats, event)
		}
	}
	return beats
}

// signHints waits for the first signs that came late, or hurries after those that came early.
func (s *Search) signHints(n *node) (hints []timeline.Variation) {
	look := s.score.Ticks(trail.LookEvery)
	before := 0
	for i, sign := range s.follower.Signs {
		seen := slices.IndexFunc(n.log, func(p trail.Progress) bool { return p.Saw(i) })
		if seen < 0 {
			continue
		}
		late := n.log[seen].Tick - n.Tape.At(sign.Tick)
		if abs(late) > look && abs(late-before) > look && len(hints) < 4 {
			// The sign may have appeared at any time since the look before.
			for _, beat := range []int{s.score.FirstBeat(sign.Tick), s.score.FirstBeat(sign.Tick - look)} {
				if beat < len(s.score.Events) {
					hints = append(hints, timeline.Variation{{Kind: timeline.Wait, Event: beat}: late})
				}
			}
		}
		before = late
	}
	return hints
}

// lag is how late a trial was at one waypoint.
type lag struct{ tick, late int }

// lags are those of one trial, in order, until its first surprise.
type lags []lag

func (s *Search) lags(n *node) (all lags) {
	reached := 0
	for _, p := range n.log {
		if p.Reached > reached && p.Reached <= n.Progress.Unsurprised {
			reached, all = p.Reached, append(all, lag{s.follower.Ticks[p.Reached], p.Lag})
		}
	}
	return all
}

// leaning is -1 if the trial was early at most of these waypoints, and otherwise 1.
func (all lags) leaning() int {
	sum := 0
	for _, l := range all {
		sum += cmp.Compare(l.late, 0)
	}
	if sum < 0 {
		return -1
	}
	return 1
}

func (all lags) until(tick int) lags {
	return slices.DeleteFunc(slices.Clone(all), func(l lag) bool { return l.tick > tick })
}

// at returns how late the trial was when it last passed a waypoint before a tick of the original.
func (all lags) at(tick int) int {
	if before := all.until(tick); len(before) > 0 {
		return before[len(before)-1].late
	}
	return 0
}

// drift returns by how many percent the trial was falling behind, in the moments
// around a tick of the original. It is zero if that is too little to tell. It takes
// the median over all pairs of waypoints, since a few are always misjudged.
func (all lags) drift(score *timeline.Score, tick int) int {
	const least, most = 3, 40
	recent := all.until(tick + score.Ticks(400*time.Millisecond))
	recent = recent[max(0, len(recent)-10):]
	var slopes []int
	for i, a := range recent {
		for _, b := range recent[i+1:] {
			slopes = append(slopes, 100*(b.late-a.late)/(b.tick-a.tick))
		}
	}
	slices.Sort(slopes)
	if len(slopes) < 3 || abs(slopes[len(slopes)/2]) < least || abs(slopes[len(slopes)/2]) > most {
		return 0
	}
	return slopes[len(slopes)/2]
}
