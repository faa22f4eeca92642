package adapter

// Step is one call into a game: inputs, then time, then a look.
type Step struct {
	// Inputs are delivered in order, before any time passes.
	Inputs []Input `json:"inputs,omitempty"`
	// Ticks is how far the game then advances. A turn-based game makes a move
	// for an input that goes down, and lets a turn pass if none does.
	Ticks int `json:"ticks,omitempty"`
	// Senses are wanted in the observation. They are not kept on a tape.
	Senses Sense `json:"-"`
}

// Sense is a set of the things that a step can look at, beyond what every
// observation holds. Looking costs time, so each is asked for.
type Sense uint32

// The senses, each with the fields of [Observation] that it fills.
const (
	SenseScene     Sense = 1 << iota // Scene
	SenseEvents                      // Events
	SenseEntities                    // Entities
	SenseMap                         // Map
	SenseStats                       // Stats and Labels
	SenseText                        // Text
	SensePage                        // Page
	SenseFiles                       // Files
	SenseSave                        // Saved
	SenseSounds                      // Sounds
	SenseCost                        // FrameCosts
	SenseAlive                       // Alive
	SenseStorage                     // Storage
	SenseListening                   // Listening
)

// Has reports whether s holds every sense in want.
func (s Sense) Has(want Sense) bool { return s&want == want }
