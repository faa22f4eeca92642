// Package adaptertest checks an adapter against the rules of the port, and has
// a fake game for testing code that drives games.
package adaptertest
