// Package lantern is the bundled web game: three levels on a 2D canvas, with a
// probe shim and bugs that can be switched on. README.md describes it.
package lantern

import "embed"

// Files holds the game, with index.html at its root.
//
//go:embed index.html *.js
var Files embed.FS
