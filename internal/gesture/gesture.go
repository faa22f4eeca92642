// Package gesture forwards to the gestures of package adapter.
package gesture

import "github.com/playwitness/playwitness/adapter"

// The gestures.
var (
	Release = adapter.Release
	Tap     = adapter.Capabilities.Tap
	Click   = adapter.Capabilities.Click
	Drag    = adapter.Capabilities.Drag
)
