package prove

import (
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/condition"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// unmappedSlack is how far off, in world units, an avatar may be in a
// real-time game with no cells to measure by.
const unmappedSlack = 32

// Moment is the game just before a failure. A later build must get there again
// for the failure to count as gone. It holds only what the tape had achieved, so
// that a fix or new art does not change it.
type Moment struct {
	// Steps counts the tape's steps up to it.
	Steps    int       `json:"steps"`
	Scene    string    `json:"scene,omitempty"`
	Ended    bool      `json:"ended,omitempty"`
	Position []float64 `json:"position,omitempty"`
	Within   float64   `json:"within,omitempty"`
	// Stats are the counts that the profile names, or that play had changed.
	Stats map[string]float64 `json:"stats,omitempty"`
	// Near are the things on the map under and next to the avatar.
	Near []thing `json:"near,omitempty"`
	// Text is what was on screen, without its numbers, and News what play had put there.
	Text []string `json:"text,omitempty"`
	News []string `json:"news,omitempty"`
	// Routed is set if a route leads there. All of News must then show again, since
	// one piece, such as "Level 3", may be the only sign that the route still arrives.
	Routed bool `json:"routed,omitempty"`
	// Responsive is set if the inputs had changed the screen of a game with no state.
	Responsive bool `json:"responsive,omitempty"`
}

// thing is something on the map that a step may touch.
type thing struct {
	What string `json:"what"`
	X    int    `json:"x"`
	Y    int    `json:"y"`
}

// thingAt names what a cell holds, as a profile's legend does. Enemies move, and don't count.
func thingAt(s *world.State, c image.Point) string {
	if s.Ground == nil {
		return ""
	}
	return map[grid.Role]string{grid.Locked: "lock", grid.Key: "key", grid.Pickup: "pickup", grid.Shop: "shop", grid.Goal: "goal"}[s.Ground.At(c)]
}

func thingsNear(s *world.State) (things []thing) {
	dirs := grid.Directions()
	for _, by := range append(dirs[:], image.Point{}) {
		if c := s.Cell.Add(by); thingAt(s, c) != "" {
			things = append(things, thing{thingAt(s, c), c.X, c.Y})
		}
	}
	return things
}

// hasMoment reports whether all was well at some point of the failure's tape. If
// the tape ends with its setup, a lasting failure may have been there all along.
func hasMoment(f oracle.Failure, t *adapter.Tape) bool {
	return len(t.Steps) > t.SetupSteps || !f.AtBoot && !f.Kind.Lasting()
}

func (g *Game) momentOf(suspect Suspect, t *adapter.Tape) *Moment {
	e := suspect.Seen
	s := e.LastGood
	if s == nil || !hasMoment(suspect.Failure, t) {
		return nil
	}
	m := &Moment{Steps: min(suspect.LastGood, len(t.Steps)), Scene: s.Scene, Ended: s.Ended, Responsive: e.responsive, Routed: suspect.From != ""}
	for _, piece := range s.Text[:min(len(s.Text), world.MaxValues)] {
		if oracle.MayLeak(piece) {
			continue
		}
		m.Text = append(m.Text, world.Template(piece))
		if !slices.Contains(e.Start.Text, piece) && !t.RealTime {
			m.News = append(m.News, piece)
		}
	}
	// To fix what a condition proves changes the game's timing, and with it every number.
	if _, proved := condition.Proving(suspect.Kind); proved {
		m.News = nil
		return m
	}
	// A game on its own clock never comes to quite the same place twice.
	if t.RealTime {
		return m
	}
	if s.Located {
		m.Position, m.Within = []float64{s.Avatar.X, s.Avatar.Y}, float64(g.Pace(0, unmappedSlack))
		if s.Ground != nil && !g.TurnBased() {
			m.Within = max(1, s.Map.CellSize)
		}
	}
	m.Near, m.Stats = thingsNear(s), g.counts(e.Start, s)
	return m
}

// counts returns the whole-numbered stats that say how far play has got: those
// that the profile names, and those that have changed since the start.
func (g *Game) counts(start, s *world.State) map[string]float64 {
	counts := map[string]float64{}
	for name, value := range s.Stats {
		telling := slices.Contains(g.Named, name) || value != start.Stats[name] && !strings.Contains(name, ".")
		count := value == math.Trunc(value) && !math.IsInf(value, 0)
		if telling && count && !slices.Contains(g.Clocks, name) && !slices.Contains(g.Position, name) {
			counts[name] = value
		}
	}
	return counts
}

// bare reports whether the game gave nothing by which to know the moment again.
func (m *Moment) bare() bool { return m.Scene == "" && len(m.Position)+len(m.Stats)+len(m.Text) == 0 }

// missedBy returns how s is not the moment, or nothing if it is.
func (m *Moment) missedBy(s *world.State) string {
	switch {
	case s.Scene != m.Scene:
		return fmt.Sprintf("the scene is %q where it was %q", world.Quote(s.Scene), world.Quote(m.Scene))
	case s.Ended && !m.Ended:
		return "the game has ended by then"
	case len(m.Position) == 2 && !s.Located:
		return "there is no avatar by then"
	case len(m.Position) == 2 && s.Avatar.Sub(world.Point{X: m.Position[0], Y: m.Position[1]}).Length() > m.Within:
		return fmt.Sprintf("the player is at %g,%g where it was at %g,%g", s.Avatar.X, s.Avatar.Y, m.Position[0], m.Position[1])
	}
	for _, t := range m.Near {
		if thingAt(s, image.Pt(t.X, t.Y)) != t.What {
			return fmt.Sprintf("there is no longer a %s at %d,%d", world.Quote(t.What), t.X, t.Y)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Stats)) {
		if value, ok := s.Stats[name]; !ok {
			return "the game no longer has the stat " + world.Quote(name)
		} else if value != m.Stats[name] {
			return fmt.Sprintf("%s is %g where it was %g", world.Quote(name), value, m.Stats[name])
		}
	}
	// Wording changes from build to build, so half of the text will do.
	missing := slices.DeleteFunc(slices.Clone(m.News), func(piece string) bool { return slices.Contains(s.Text, piece) })
	if 2*len(missing) > len(m.News) || m.Routed && len(missing) > 0 {
		return fmt.Sprintf("the screen no longer shows %q by then", world.Quote(missing[0]))
	}
	if len(m.Text) > 0 && !slices.ContainsFunc(s.Text, func(piece string) bool { return slices.Contains(m.Text, world.Template(piece)) }) {
		return "the screen shows none of the text that it did"
	}
	return ""
}
