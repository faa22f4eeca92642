package kept

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

func TestOnlyAnEnginesExceptionIsAScriptError(t *testing.T) {
	for text, want := range map[string]bool{
		"NullReferenceException: Object reference not set to an instance of an object\n  at Door.Open ()": true,
		"System.InvalidOperationException: Sequence contains no elements":                                 true,
		"Exception: no save": true,
		"SCRIPT ERROR: Invalid get index 'hp' (on base: 'Nil').":               true,
		"USER SCRIPT ERROR: Assertion failed.":                                 true,
		"ERROR:SCRIPT: main/hero.script:12: attempt to index nil":              true,
		"thread 'main' panicked at src/main.rs:4:5":                            true,
		"TypeError: bag.add is not a function":                                 true,
		"ReferenceError: hero is not defined":                                  true,
		"TypeError: Cannot read properties of null (reading 'level')":          true,
		"No save: TypeError: Cannot read properties of null (reading 'level')": false,
		"TypeError: Failed to fetch":                                           false,
		"DOMException: play() failed":                                          false,
		"WARNING: the audio context was not allowed to start":                  false,
		"Could not reach the leaderboard, caught an Exception: 50":             false,
	} {
		assert.Equal(t, want, ScriptError(adapter.Incident{Kind: adapter.IncidentConsole, Text: text}), text)
	}
	assert.False(t, Thrown(adapter.Incident{Kind: adapter.IncidentConsole, Text: "Exception: an advert's", Foreign: true}))
}

func TestAnOverflowCannotBeIgnored(t *testing.T) {
	list := []string{"", "errors"}
	assert.False(t, Ignored(list, adapter.Incident{Kind: adapter.IncidentOverflow, Text: "too many errors"}))
	assert.True(t, Ignored(list, adapter.Incident{Kind: adapter.IncidentError, Text: "too many errors"}))
	assert.False(t, Ignored(list, adapter.Incident{Kind: adapter.IncidentError, Text: "x is null"}))
}
