package adapter

// World is what a game says about itself. Each field is filled only when its
// [Sense] is offered and wanted.
type World struct {
	Scene string
	// Events are those that happened since the last step that asked for events.
	Events   []string
	Entities []Entity
	// Map may be shared between observations, so nobody modifies it.
	Map *Map
	// Stats are the game's numbers by name. A nested name is joined by dots,
	// as in "player.0", and true and false are 1 and 0. A value may be NaN.
	Stats map[string]float64
	// Labels are the game's strings, named like Stats.
	Labels map[string]string
}

// Entity is a thing in the game's world, placed in world units. The avatar is
// named or tagged "player", and the goal is tagged "objective".
type Entity struct {
	ID    string   `json:"id"`
	Name  string   `json:"name,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	X     float64  `json:"x"`
	Y     float64  `json:"y"`
	Alive bool     `json:"alive"`
}

// Map is a grid over the game's world. It has Solid, Tiles or both.
type Map struct {
	// OriginX and OriginY place the first cell's corner, in world units.
	OriginX  float64 `json:"originX"`
	OriginY  float64 `json:"originY"`
	CellSize float64 `json:"cellSize"`
	Cols     int     `json:"cols"`
	Rows     int     `json:"rows"`
	// Solid says, row by row, which cells cannot be walked through.
	Solid []bool `json:"solid,omitempty"`
	// Tiles draws the map as text: a string for each row, a character for each cell.
	Tiles []string `json:"tiles,omitempty"`
}
