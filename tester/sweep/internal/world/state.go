package world

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/grid"
)

// avatarName is the port's name for the player's entity.
const avatarName = "player"

// Point is a place or an offset.
type Point struct{ X, Y float64 }

// Sub returns the offset from q to p.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Length returns the distance from the origin.
func (p Point) Length() float64 { return math.Hypot(p.X, p.Y) }

// Cell returns the cell of a point that is measured in cells.
func (p Point) Cell() image.Point { return image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y))) }

// Corner returns the top left corner of a cell.
func Corner(c image.Point) Point { return Point{float64(c.X), float64(c.Y)} }

// Centre returns the middle of a cell.
func Centre(c image.Point) Point { return Point{float64(c.X) + 0.5, float64(c.Y) + 0.5} }

// State is the game after one step: the adapter's observation, and what the
// profile makes of it. Nobody modifies it once [Rules.Read] has returned it.
type State struct {
	// Its Page and Listening are the last that were sensed, which may be from an earlier step.
	adapter.Observation

	// Ended is set if the game is over, and Won if it is won too. Ending is the
	// scene or the stat that says so.
	Won, Ended bool
	Ending     string
	// Hindrance, if set, is the first thing that the adapter has done since boot
	// that may keep the game from working as it does for a player.
	Hindrance string

	// Avatar is the avatar's position in world units, if Located is set.
	Located bool
	Avatar  Point

	// Ground is the map, or nil if there is none or the avatar is not located.
	// The fields below it are set only beside it.
	Ground *grid.Grid
	// Pos is the avatar's position measured in cells, and Cell the cell that it is in.
	Pos  Point
	Cell image.Point
	// Layout is a hash of the walls.
	Layout uint64
	// spots holds the exact place of the entity in each cell that has one.
	spots map[image.Point]Point
}

// Read interprets an observation. The previous state is nil at boot.
func (r *Rules) Read(obs adapter.Observation, previous *State) *State {
	s := &State{Observation: obs}
	s.Ending = r.wins.in(&s.World)
	s.Won = s.Ending != ""
	if !s.Won {
		s.Ending = r.ends.in(&s.World)
	}
	r.locate(s)
	s.Ended = s.Ending != ""
	if m := s.Map; s.Located && m != nil && m.Cols > 0 && m.Rows > 0 && m.Cols <= MaxCells/m.Rows {
		r.drawGround(s, previous)
	}
	if previous != nil {
		s.Page, s.Hindrance = cmp.Or(s.Page, previous.Page), previous.Hindrance
		if s.Listening == nil {
			s.Listening = previous.Listening
		}
	}
	for _, in := range s.Incidents {
		if in.Hinders && s.Hindrance == "" && !kept.Ignored(r.Ignore, in) {
			s.Hindrance = Quote(cmp.Or(in.Text, string(in.Kind)))
		}
	}
	return s
}

func isAvatar(e adapter.Entity) bool {
	return e.Name == avatarName || slices.Contains(e.Tags, avatarName)
}

// locate finds the avatar, by the profile's two stats or else among the entities.
func (r *Rules) locate(s *State) {
	if len(r.Position) == 2 {
		x, hasX := s.Stats[r.Position[0]]
		y, hasY := s.Stats[r.Position[1]]
		s.Avatar, s.Located = Point{x, y}, hasX && hasY
	} else if i := slices.IndexFunc(s.Entities, isAvatar); i >= 0 {
		e := s.Entities[i]
		s.Avatar, s.Located = Point{e.X, e.Y}, true
		if !e.Alive {
			s.Ending = cmp.Or(s.Ending, "a player that is not alive")
		}
	}
	// A position that is NaN or absurdly far away has no cell.
	s.Located = s.Located && s.Avatar.Length() < math.MaxInt32
}

// Stateful reports whether the game says anything about itself, beyond what is on its screen.
func (s *State) Stateful() bool {
	return s.Scene != "" || len(s.Stats)+len(s.Labels)+len(s.Entities) > 0 || s.Map != nil
}

// Messages returns what the game says happened in the step, a line for each message.
func (r *Rules) Messages(s *State) string {
	if len(s.Events) == 0 {
		return s.Labels[r.Message]
	}
	return strings.Join(append([]string{s.Labels[r.Message]}, s.Events...), "\n")
}

// Digest is a hash of all that the game says about itself, apart from its
// clocks and its message. It is the same in every process.
func (r *Rules) Digest(s *State) uint64 {
	sum := Hash(s.Scene) + Mix(Hash(s.Events...))
	for name, value := range s.Stats {
		if !slices.Contains(r.Clocks, name) {
			sum += Mix(Hash(name) ^ math.Float64bits(value))
		}
	}
	for name, value := range s.Labels {
		if name != r.Message {
			sum += Hash(name, value)
		}
	}
	for _, e := range s.Entities {
		if e.Alive {
			sum += Mix(Mix(Hash(e.Name)^math.Float64bits(e.X)) ^ math.Float64bits(e.Y))
		}
	}
	if s.Map != nil {
		sum += Hash(s.Map.Tiles...) + s.Layout
	}
	return sum
}
