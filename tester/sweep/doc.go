// Package sweep plays a game with seeded bots, and reports the failures that
// it can show.
//
// [Run] sweeps a game, and [Report.Passed] gives the verdict. [Verify] and
// [AssertFixed] play a finding's repro as a regression check. [Merge] joins the
// shards of a sweep that ran on several machines.
//
// No bot or oracle knows any game in particular: that lies in a [Profile]. A game
// that says nothing about itself is still checked for crashes, logged errors,
// missing files, hangs, blank screens, broken text and soft locks. Every check
// that could not run is listed in the [Report].
//
// # Terms
//
//   - A step is 100 ms of a real-time game, or one turn. A move is what a bot
//     does in a step.
//   - A run is one bot on one seed. It is made of playthroughs, each of which
//     starts the game from boot, and may follow a route before the bot takes over.
//   - An oracle is the check for one [Kind] of failure. It looks at the game's
//     state after each step.
//   - A suspect is a failure that a run met, with the moves that led to it.
//   - A lasting failure, such as a soft lock, is one that no single step shows.
//     It is tested with twins: two playthroughs that are the same but for some inputs.
//   - A condition is something that players meet and a test machine does not,
//     such as a 144 Hz screen or a reload.
//   - A [Finding] is a suspect that was shrunk to a few moves and replayed. Its
//     repro is the tape of those moves.
package sweep

// The private packages, each of which imports only those above it:
//
//	world    reads observations into states, and turns moves into a tape's steps
//	oracle   the oracles
//	bot      the bots
//	condition  the conditions, and the twins that prove their failures
//	prove    opens the game; twins, shrinking, replays and verification
//	runner   one run, which gives suspects
//
// This package plans the runs (sweeper.go), with those from routes (routes.go) and
// under conditions (conditions.go). It has their suspects settled (suspects.go),
// and adds it all up to a report (results.go).
