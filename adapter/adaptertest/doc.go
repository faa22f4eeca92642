// Package adaptertest checks an adapter against the rules of the port, and has
// a fake game for testing code that drives games.
//
// An adapter signs up with one test:
//
//	func TestConformance(t *testing.T) {
//		adaptertest.Run(t, myAdapter{})
//	}
//
// The suite knows nothing of the game's own rules. It plays a few seconds of
// whatever the run declares and compares runs with each other, so a game that
// moves, uses chance and answers input from its first screen tells it the most.
// It cannot tell whether "left" goes left.
package adaptertest
