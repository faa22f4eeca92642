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
		return slices.ContainsFunc(parts, func(part string) bool {
			return part != "" && (strings.Contains(in.Text, part) || strings.Contains(in.Source, part))
		})
	}
	return false
}
