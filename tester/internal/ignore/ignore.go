// Package ignore applies the owner's list of errors that don't count.
package ignore

import (
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

// Matches reports whether the incident is a failure whose text or source holds
// one of the parts. Nothing else, such as a dialog, can be ignored.
func Matches(parts []string, in adapter.Incident) bool {
	switch in.Kind {
	case adapter.IncidentError, adapter.IncidentConsole, adapter.IncidentFailedLoad, adapter.IncidentBlocked:
		return Text(parts, in.Text) || Text(parts, in.Source)
	}
	return false
}

// Text reports whether text holds one of the parts. An empty part matches nothing.
func Text(parts []string, text string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return part != "" && strings.Contains(text, part) })
}
