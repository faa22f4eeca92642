// Package love holds a LÖVE game, main.lua, and the drop-in file that puts any
// LÖVE game on the wire. Its tests need the programs love and Xvfb.
// docs/adapters.md is the guide.
package love

import _ "embed" // for the drop-in file

// DropIn is the text of playwitness.lua.
//
//go:embed playwitness.lua
var DropIn string
