package sweep

import (
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// unmappedSlack is how far off, in world units, an avatar may be in a
// real-time game with no cells to measure by.
const unmappedSlack = 32

// moment is the game just before a failure. It holds what the tape had
// achieved and no more, so that a fix or new art does not change it.
type moment struct {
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
func thingAt(v *view, c image.Point) string {
	if v.ground == nil {
		return ""
	}
	return map[grid.Role]string{grid.Locked: "lock", grid.Key: "key", grid.Pickup: "pickup", grid.Shop: "shop", grid.Goal: "goal"}[v.ground.At(c)]
}

func thingsNear(v *view) (things []thing) {
	dirs := grid.Directions()
	for _, by := range append(dirs[:], image.Point{}) {
		if c := v.cell.Add(by); thingAt(v, c) != "" {
			things = append(things, thing{thingAt(v, c), c.X, c.Y})
		}
	}
	return things
}

// hasMoment reports whether all was well at some point of the tape. A state
// that holds where the setup ends may have held all along.
func (s sighting) hasMoment(t *adapter.Tape) bool {
	return len(t.Steps) > t.SetupSteps || !s.atBoot && !s.Kind.lasts()
}

func (r *rules) momentOf(c claim, e evidence, t *adapter.Tape) *moment {
	v := e.sound
	if v == nil || !c.hasMoment(t) {
		return nil
	}
	m := &moment{Steps: min(c.sound, len(t.Steps)), Scene: v.Scene, Ended: v.ended, Responsive: e.responsive, Stats: map[string]float64{}}
	for _, piece := range v.Text[:min(len(v.Text), maxState)] {
		if leak.MatchString(piece) {
			continue
		}
		m.Text = append(m.Text, template(piece))
		if !slices.Contains(e.start.Text, piece) && !t.RealTime {
			m.News = append(m.News, piece)
		}
	}
	// A game on its own clock never comes to quite the same place twice.
	if t.RealTime {
		return m
	}
	if v.located {
		m.Position, m.Within = []float64{v.world.x, v.world.y}, float64(r.pace(0, unmappedSlack))
		if v.ground != nil && !r.turnBased() {
			m.Within = max(1, v.Map.CellSize)
		}
	}
	m.Near = thingsNear(v)
	named := r.statNames()
	for name, value := range v.Stats {
		telling := slices.Contains(named, name) || value != e.start.Stats[name] && !strings.Contains(name, ".")
		count := value == math.Trunc(value) && !math.IsInf(value, 0)
		if telling && count && !slices.Contains(r.Clocks, name) && !slices.Contains(r.Position, name) {
			m.Stats[name] = value
		}
	}
	return m
}

// bare reports whether the game gave nothing by which to know the moment again.
func (m *moment) bare() bool { return m.Scene == "" && len(m.Position)+len(m.Stats)+len(m.Text) == 0 }

// missedBy returns how v is not the moment, or nothing if it is.
func (m *moment) missedBy(v *view) string {
	switch {
	case v.Scene != m.Scene:
		return fmt.Sprintf("the scene is %q where it was %q", quote(v.Scene), quote(m.Scene))
	case v.ended && !m.Ended:
		return "the game has ended by then"
	case len(m.Position) == 2 && !v.located:
		return "there is no avatar by then"
	case len(m.Position) == 2 && v.world.sub(point{m.Position[0], m.Position[1]}).length() > m.Within:
		return fmt.Sprintf("the player is at %g,%g where it was at %g,%g", v.world.x, v.world.y, m.Position[0], m.Position[1])
	}
	for _, t := range m.Near {
		if thingAt(v, image.Pt(t.X, t.Y)) != t.What {
			return fmt.Sprintf("there is no longer a %s at %d,%d", quote(t.What), t.X, t.Y)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Stats)) {
		if value, ok := v.Stats[name]; !ok {
			return "the game no longer has the stat " + quote(name)
		} else if value != m.Stats[name] {
			return fmt.Sprintf("%s is %g where it was %g", quote(name), value, m.Stats[name])
		}
	}
	// Wording changes, so some of the text will do.
	missing := slices.DeleteFunc(slices.Clone(m.News), func(piece string) bool { return slices.Contains(v.Text, piece) })
	if 2*len(missing) > len(m.News) {
		return fmt.Sprintf("the screen no longer shows %q by then", quote(missing[0]))
	}
	if len(m.Text) > 0 && !slices.ContainsFunc(v.Text, func(piece string) bool { return slices.Contains(m.Text, template(piece)) }) {
		return "the screen shows none of the text that it did"
	}
	return ""
}
