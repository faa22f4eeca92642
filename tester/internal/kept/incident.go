package kept

import (
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// Ignored reports whether the incident is a failure whose text or source holds
// one of the parts on the owner's list. Nothing else, such as a dialog or an
// overflow, can be ignored.
func Ignored(list []string, in adapter.Incident) bool {
	switch in.Kind {
	case adapter.IncidentError, adapter.IncidentConsole, adapter.IncidentFailedLoad, adapter.IncidentBlocked:
		return IgnoredText(list, in.Text) || IgnoredText(list, in.Source)
	}
	return false
}

// IgnoredText reports whether text holds one of the parts on the list. An
// empty part matches nothing.
func IgnoredText(list []string, text string) bool {
	return slices.ContainsFunc(list, func(part string) bool { return part != "" && strings.Contains(text, part) })
}

// scriptError matches how engines log an exception that they caught in the
// game's own code.
var scriptError = regexp.MustCompile(`(?m)` + strings.Join([]string{
	`^\s*(?:[\w.]*[a-z])?Exception(?::|\s*$)`,  // Unity and other .NET engines, but no DOMException
	`^\s*Unhandled [Ee]xception\b`,             // .NET, GameMaker
	`^\s*(?:USER )?SCRIPT ERROR:`,              // Godot
	`^\s*ERROR:SCRIPT:`,                        // Defold
	`\bpanicked at `,                           // Rust
	`^\s*Traceback \(most recent call last\):`, // Python
	// KAPLAY logs the bare error and stops. Only mistakes in code count, since a
	// failed request is a TypeError too, and a game that words its own message expected it.
	`\A(?:ReferenceError: |TypeError: (?:Cannot (?:read|set) propert|.* is not (?:a function|a constructor|iterable)))`,
}, "|"))

// ScriptError reports whether the incident is an exception in the game's code
// that its engine caught and logged. That is as grave as an uncaught error.
func ScriptError(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentConsole && !in.Foreign && scriptError.MatchString(in.Text)
}

// Thrown reports whether the game's own code threw an error, whether nothing
// caught it or its engine did.
func Thrown(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentError && !in.Foreign || ScriptError(in)
}

// ByTool reports whether the incident is the tool's doing: it blocked
// something, stood in for it, left it on real time or lost count of errors.
// Every job's report lists these.
func ByTool(in adapter.Incident) bool {
	switch in.Kind {
	case adapter.IncidentBlocked, adapter.IncidentEmulated, adapter.IncidentUncontrolled, adapter.IncidentOverflow:
		return true
	}
	return false
}

// maxDescription keeps a game's long message from burying the lines around it.
const maxDescription = 400

// Describe puts an incident into words, on one line, as in "uncaught error: x
// is null (game.js:12)".
func Describe(in adapter.Incident) string {
	words := Label(in.Kind) + plain.Clip(plain.Line(in.Text), maxDescription)
	if !strings.Contains(in.Text, in.Source) {
		words += " (" + plain.Clip(plain.Line(in.Source), maxDescription) + ")"
	}
	return words
}

// Label returns what goes before the text of an incident of that kind.
func Label(kind adapter.IncidentKind) string {
	switch kind {
	case adapter.IncidentError:
		return "uncaught error: "
	case adapter.IncidentConsole:
		return "logged error: "
	case adapter.IncidentFailedLoad:
		return "failed to load: "
	case adapter.IncidentDialog:
		return "dialog: "
	case adapter.IncidentServerWrite:
		return "wrote to a server: "
	case adapter.IncidentBlocked:
		return "blocked by Playwitness: "
	case adapter.IncidentEmulated:
		return "emulated by Playwitness: "
	case adapter.IncidentUncontrolled:
		return "keeps real time: "
	case adapter.IncidentOverflow:
		return "too many errors to list: "
	}
	return ""
}

// HinderedCaveat goes beside an incident whose Hinders is set.
const HinderedCaveat = "The game may not work here as it does for a player, so a failure that follows may be the test's."
