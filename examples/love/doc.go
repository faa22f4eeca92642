// Package love holds no Go but the tests of a LÖVE game, main.lua, and of the
// drop-in file, playwitness.lua, that puts any LÖVE game on the wire. They need
// the programs love and Xvfb. docs/adapters.md is the guide.
package love
