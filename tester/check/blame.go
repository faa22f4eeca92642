package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// failure is what went wrong in a step, and whose fault it is.
type failure struct {
	cause Cause
	text  string
	// step says which step failed.
	step string
	// picture is the path of a picture that shows it.
	picture string
	// settled is set once nothing that the adapter stood in for can change the cause.
	settled bool
	// harmless is set if the next step can still run, because the game is where it should be.
	harmless bool
	// completed is set on the failure of a repeat that ran all its rounds.
	completed bool
	// err is set if the game cannot be stepped again.
	err error
}

func (f *failure) Error() string {
	if f.step == "" {
		return f.text
	}
	return f.step + ": " + f.text
}

func (f *failure) Unwrap() error { return f.err }

func testFailure(format string, args ...any) *failure {
	return &failure{cause: CauseTest, text: fmt.Sprintf(format, args...)}
}

func gameFailure(format string, args ...any) *failure {
	return &failure{cause: CauseGame, text: fmt.Sprintf(format, args...)}
}

func (f *failure) goOn() *failure {
	f.harmless = true
	return f
}

// asFailure turns any error into a failure. An adapter's error is the game's only
// if it is an [*adapter.Fault].
func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	f := &failure{cause: CauseTest, text: err.Error(), err: err}
	if kept.IsFault(err) {
		f.cause = CauseGame
	}
	return f
}

// doubts are the reasons why a failure might not be the game's. Each string is
// empty, or explains its reason to the reader.
type doubts struct {
	// guess is set if an input may not have been the one that the checklist meant.
	// An expectation that shows the inputs' effect clears it.
	guess string
	// outage is set if something that the game asked for could not be reached. It is
	// cleared by the first input after an expectation that shows an effect.
	outage string
	// unlucky is set if an earlier check ended without what it waited for, through
	// no fault of the game's.
	unlucky string
	// hindrance describes the first thing that the adapter did which may keep the
	// game from working. The log had unhindered entries before it.
	hindrance  string
	unhindered int

	// beforeInputs is the screen as it was before the inputs whose effect no
	// expectation has shown yet. It is nil if there are none.
	beforeInputs *screen
	// firstFailed names the first check that a failure ended.
	firstFailed string
	// reported holds the errors that a failure has already named.
	reported map[adapter.Incident]bool
}

// excuse makes a failure the test's if it came after the adapter had hindered the game.
func (r *runner) excuse(f *failure) *failure {
	if r.hindrance != "" && !f.settled {
		f.cause = CauseTest
		f.text += fmt.Sprintf(". Before that, the run differed from a player's (%s), so this says nothing about the game", r.hindrance)
	}
	f.settled = true
	return f
}

// cite notes that f names these errors of the game's. If one of them came before
// anything hindered the game, the failure stays the game's.
func (r *runner) cite(f *failure, errs ...adapter.Incident) *failure {
	early := r.log.Entries()[:r.unhindered]
	for _, in := range errs {
		r.reported[in] = true
		f.settled = f.settled || slices.ContainsFunc(early, func(e kept.Entry) bool { return e.Incident == in })
	}
	return f
}

// blameAction is the failure of a step that could not be done. It is the test's,
// unless the game had already broken.
func (r *runner) blameAction(format string, args ...any) *failure {
	f := testFailure(format, args...)
	if explained := r.explain(*f); explained != nil {
		return explained
	}
	f.text += r.failedRequest()
	if r.firstFailed != "" {
		f.text += fmt.Sprintf(". It may only follow from the failure of %q", r.firstFailed)
	}
	return f
}

// blameExpectation is the failure of an expectation. It is the game's, unless there
// is a doubt that the steps before it did what they were meant to.
func (r *runner) blameExpectation(format string, args ...any) *failure {
	f := gameFailure(format, args...)
	if explained := r.explain(*f); explained != nil {
		return explained
	}
	if doubt := cmp.Or(r.unanswered(), r.guess, r.unlucky); doubt != "" {
		return testFailure("%s. %s", f.text, doubt)
	}
	f.text += r.failedRequest()
	if r.hadInput && len(r.page.Unsendable) > 0 {
		f.text += fmt.Sprintf(". The page also listens for %s, which cannot be sent", plain.List(r.page.Unsendable))
	}
	return f
}

// explain returns the failure with its cause, if an outage or an earlier error of
// the game's accounts for it. Otherwise it returns nil.
func (r *runner) explain(f failure) *failure {
	if outside := r.outsideCause(); outside != "" {
		return testFailure("%s. %s", f.text, outside)
	}
	if broken := r.log.Incidents(breaksGame); len(broken) > 0 {
		return r.cite(gameFailure("%s. Before that, the game had %s", f.text, incidentText(broken[0])), broken[0])
	}
	return nil
}

// outsideCause says what the game needed and could not get from here, if anything.
func (r *runner) outsideCause() string {
	lost := r.log.Incidents(func(in adapter.Incident) bool {
		// If someone else's server answers 404, the URL is wrong, and that is the game's fault.
		return in.Resource == adapter.ResourceScript && (unreachable(in) || in.Foreign && in.Status != http.StatusNotFound)
	})
	missed := r.log.Incidents(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentError && in.Foreign })
	if r.outage == "" && len(lost) > 0 && len(missed) > 0 {
		return fmt.Sprintf("The script %s could not be reached from here, so this says nothing about the game", quote(lost[0].Source))
	}
	return r.outage
}

// isOutage reports whether the incident kept something from the game that it may
// need, such as an API or the next page. A missing font or picture is no outage.
func (r *runner) isOutage(in adapter.Incident) bool {
	if in.Resource != "" || !unreachable(in) {
		return false
	}
	return in.Kind == adapter.IncidentBlocked && r.hadInput ||
		slices.ContainsFunc(r.requests, func(req adapter.Request) bool { return withoutQuery(req.URL) == in.Source })
}

// unreachable reports whether something was blocked, or someone else's server
// gave no answer at all.
func unreachable(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentBlocked || in.Kind == adapter.IncidentFailedLoad && in.Foreign && in.Status == 0
}

func (r *runner) unanswered() string {
	if len(r.page.Pending) == 0 {
		return ""
	}
	first := r.page.Pending[0]
	return fmt.Sprintf("%s had no answer after %v, and the game may only be waiting for it", quote(first.Method+" "+first.URL), answerTimeouts*r.opts.Timeout)
}

// failedRequest names the game's latest failed request, as a hint to end a failure with.
func (r *runner) failedRequest() string {
	failed := r.log.Incidents(func(in adapter.Incident) bool {
		return ownError(in) && in.Kind == adapter.IncidentFailedLoad && in.Resource == ""
	})
	if len(failed) == 0 {
		return ""
	}
	return ". Before that, the game had " + incidentText(failed[len(failed)-1])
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

func isError(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentError || in.Kind == adapter.IncidentConsole || in.Kind == adapter.IncidentFailedLoad
}

func ownError(in adapter.Incident) bool { return isError(in) && !in.Foreign }

// incidentText describes an error in words that can follow "the game had".
func incidentText(in adapter.Incident) string {
	kind := "a failed load "
	switch {
	case in.Kind == adapter.IncidentError:
		kind = "an uncaught error "
	case kept.ScriptError(in):
		kind = "a script error "
	case in.Kind == adapter.IncidentConsole:
		kind = "a console error "
	}
	s := kind + quote(in.Text)
	if !strings.Contains(s, in.Source) {
		s += " at " + plain.Clip(plain.Line(in.Source), 200)
	}
	return s
}

func incidentTexts(incidents []adapter.Incident) []string {
	return distinct(each(incidents, incidentText))
}

const tooManyErrors = "the game had more errors than can be listed, so one that counts may be among the rest. Mend those that are listed or ignored"

// overflowed reports whether the adapter lost count of the game's errors. The log's
// own limit hides nothing, since it keeps some errors of every class.
func (r *runner) overflowed() bool {
	return len(r.log.Incidents(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentOverflow })) > 0
}

func (ExpectCleanConsole) run(_ context.Context, r *runner) error {
	errs := r.log.Incidents(isError)
	if lost := find.Filter(errs, unreachable); len(lost) > 0 {
		r.notef("Not counted, since this machine could not reach the server: %s.", some(incidentTexts(lost), 3))
	}
	if own := find.Filter(errs, ownError); len(own) > 0 {
		return r.cite(gameFailure("the game had %s", some(incidentTexts(own), 5)), own...).goOn()
	}
	if others := slices.DeleteFunc(errs, unreachable); len(others) > 0 {
		return testFailure("the page had %s. That comes from someone else's script or server, so the game may not be at fault. If it does not matter, add it to ignore",
			some(incidentTexts(others), 5)).goOn()
	}
	if r.overflowed() {
		return testFailure(tooManyErrors).goOn()
	}
	return nil
}
