// Package honesty holds the rules that keep a playtester from claiming more
// than it can show. They are pure functions over plain values, and import only
// the standard library.
//
// Reading never guesses. [ReadSeen], [ReadChange], [ReadPlan] and
// [RewriteMemory] read a model's four answers, and [AskSeen], [AskChange] and
// [AskPlan] ask once more for what could not be read.
//
// Every claim points at a picture. [Pictures] anchors observations and
// proposals, counts what it drops, tells placed from played, and keeps bugs
// above preferences.
//
// A verdict needs something to compare with. [Baseline] finds it, [Force]
// applies it, and [Reversals] shows where a tester contradicted itself.
package honesty
