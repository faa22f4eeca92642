package honesty

import "fmt"

// RewindCaveat returns what a reader must know about anywhere that a tester got
// to after so many rewinds. It is empty if there were none.
//
// A rewind is no placement: the straight way to each picture is inputs that a
// player could give. But a player has to get them right in one go.
func RewindCaveat(rewinds int) string {
	if rewinds <= 0 {
		return ""
	}
	times := fmt.Sprintf("%d times", rewinds)
	if rewinds == 1 {
		times = "once"
	}
	return "It rewound the game " + times + ", which a player cannot do. This shows that a thing can be done, not that it is easy."
}
