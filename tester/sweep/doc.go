// Package sweep plays a game with seeded bots, and reports the failures that
// it can show.
//
// [Run] gives each bot one run on each seed. Oracles look at every step, and
// what they see is shrunk to a short tape and replayed before it becomes a
// [Finding]. Nothing in a bot or an oracle is particular to a game: that lies
// in a [Profile]. A game that says nothing about itself is still checked for
// crashes, missing files, hangs, blank screens, broken text and soft locks,
// and every check that could not run is listed in the [Report].
//
// [Verify] and [AssertFixed] play a finding's tape as a regression check.
// [Merge] joins the shards of a sweep that ran on several machines.
package sweep

// How the code is laid out, in the order of a sweep:
//
//   - rules is the profile made ready for use, and a view is an observation
//     read through it.
//   - A run is one bot (bot_*.go) on one seed. It chooses moves, and has
//     several lives, each from boot.
//   - A judge shows each step of a life to the oracles (oracle_*.go). What one
//     sees is a sighting, and with the moves that led to it, a claim.
//   - Claims wait in the docket until the harness settles them: it tests them on
//     twins, shrinks them and replays them. Only then is a claim a Finding.
//   - The ledger holds the results in a form that adds up, so that a sweep and
//     its merged shards give one Report. Its baseline is the last sweep.
