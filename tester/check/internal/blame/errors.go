package blame

import (
	"net/http"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Thrown holds the errors that first came in one step, and that fail the gate even
// if no step asks about them.
type Thrown struct {
	errs []adapter.Incident
	// step and picture say where they came.
	step, picture string
	// outside is what the game could not reach at that time, if anything.
	outside string
}

// Thrown returns the errors that have come since it was last called, which was
// during the step that is named.
func (d *Doubts) Thrown(step, picture string) Thrown {
	t := Thrown{step: step, picture: picture, outside: d.outsideCause()}
	for _, in := range d.log.Incidents(failsGate) {
		if !d.noticed[in] {
			d.noticed[in] = true
			t.errs = append(t.errs, in)
		}
	}
	return t
}

// Any reports whether there is an error among them.
func (t Thrown) Any() bool { return len(t.errs) > 0 }

// Unreported returns a failure for those of the errors that no other failure has
// named, or nil if there are none.
func (d *Doubts) Unreported(t Thrown) *Failure {
	errs := list.Filter(t.errs, func(in adapter.Incident) bool { return !d.reported[in] })
	if len(errs) == 0 {
		return nil
	}
	had := "the game had " + plain.Some(describeAll(errs), 3)
	f := Game("%s. If it does not matter, add it to ignore", had)
	if t.outside != "" {
		f = Test("%s. %s", had, t.outside)
	}
	f.Step, f.Picture = t.step, t.picture
	return d.Excuse(d.cite(f, errs...))
}

// Errors describes what the game has thrown, logged as an error or failed to load.
func (d *Doubts) Errors() []string { return describeAll(d.log.Incidents(ownError)) }

// Unreached describes the failed loads whose server this machine could not reach.
func (d *Doubts) Unreached() []string {
	return describeAll(list.Filter(d.log.Incidents(isError), unreachable))
}

// Console returns the failure of a step that expects a clean console, or nil.
func (d *Doubts) Console() *Failure {
	errs := d.log.Incidents(isError)
	if own := list.Filter(errs, ownError); len(own) > 0 {
		return d.cite(Game("the game had %s", plain.Some(describeAll(own), 5)), own...)
	}
	if others := slices.DeleteFunc(errs, unreachable); len(others) > 0 {
		return Test("the page had %s. That comes from someone else's script or server, so the game may not be at fault. If it does not matter, add it to ignore",
			plain.Some(describeAll(others), 5))
	}
	if d.Overflowed() {
		return Test(TooManyErrors)
	}
	return nil
}

// failsGate reports whether an incident fails the run even if no step asks about it:
// the game's own code threw an error, or one of its own scripts did not load.
func failsGate(in adapter.Incident) bool {
	return kept.Thrown(in) || ownError(in) && in.Resource == adapter.ResourceScript
}

// breaksGame reports whether an incident can explain a missing element. Besides
// those that fail the gate, a failure of the game's own server can.
func breaksGame(in adapter.Incident) bool {
	return failsGate(in) || ownError(in) && in.Resource == "" && (in.Dropped || in.Status >= http.StatusInternalServerError)
}

// unreachable reports whether something was blocked, or someone else's server
// gave no answer at all.
func unreachable(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentBlocked || in.Kind == adapter.IncidentFailedLoad && in.Foreign && in.Status == 0
}

func isError(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentError || in.Kind == adapter.IncidentConsole || in.Kind == adapter.IncidentFailedLoad
}

func ownError(in adapter.Incident) bool { return isError(in) && !in.Foreign }

// describe describes an error in words that can follow "the game had".
func describe(in adapter.Incident) string {
	kind := "a failed load "
	switch {
	case in.Kind == adapter.IncidentError:
		kind = "an uncaught error "
	case kept.ScriptError(in):
		kind = "a script error "
	case in.Kind == adapter.IncidentConsole:
		kind = "a console error "
	}
	s := kind + plain.Quote(in.Text)
	if !strings.Contains(s, in.Source) {
		s += " at " + plain.Clip(plain.Line(in.Source), 200)
	}
	return s
}

func describeAll(incidents []adapter.Incident) []string {
	return list.Distinct(list.Map(incidents, describe))
}

// TooManyErrors is why a run that has [Doubts.Overflowed] is no pass.
const TooManyErrors = "the game had more errors than can be listed, so one that counts may be among the rest. Mend those that are listed or ignored"

// Overflowed reports whether the adapter lost count of the game's errors. The log's
// own limit hides nothing, since it keeps some errors of every class.
func (d *Doubts) Overflowed() bool {
	return len(d.log.Incidents(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentOverflow })) > 0
}
