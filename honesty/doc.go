// Package honesty holds the rules that keep a playtester from claiming more
// than it can show. They are pure functions over plain values, and import only
// the standard library.
//
// A tester is a model that plays a game from numbered pictures, and is then
// asked four questions: what it saw, whether a change helped, what is worth
// changing, and what it will remember.
//
// # Reading never guesses
//
// [ReadSeen], [ReadChange], [ReadPlan] and [RewriteMemory] read the four
// answers. [AskSeen], [AskChange] and [AskPlan] also ask once more if an answer
// could not be read.
//
// # Every claim points at a picture
//
// A claim is an observation or a proposal. It is anchored if it cites a picture
// that was really taken. [Pictures] keeps the anchored claims, counts the rest,
// and lists bugs before preferences. It also marks a claim as played, if the
// tester got there by playing, or as placed, if the game put it there.
//
// # A verdict needs something to compare with
//
// The baseline is the earlier session that a verdict is against. [Baseline]
// finds it, and [Force] withholds the verdict if there is none. [Reversals]
// shows where a tester contradicted itself.
package honesty
