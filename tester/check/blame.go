package check

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// failure is a step's failure, with whose it is.
type failure struct {
	cause Cause
	text  string
	// step says which step failed.
	step string
	// picture is set if the failure has its own.
	picture string
	// harmless is set if the game is where the next step expects it all the same.
	harmless bool
	// completed is set if a repeat took all its rounds.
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

// asFailure takes an error of the port for the game's only if it is a fault.
func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	f := &failure{cause: CauseTest, text: err.Error(), err: err}
	if _, ok := errors.AsType[*adapter.Fault](err); ok {
		f.cause = CauseGame
	}
	return f
}

// blameAction is the failure of a step that could not be done. It is the
// test's, unless the game had already broken.
func (r *runner) blameAction(format string, args ...any) *failure {
	f := testFailure(format, args...)
	if outside := r.outsideCause(); outside != "" {
		f.text += ". " + outside
	} else if i := slices.IndexFunc(r.incidents, breaksGame); i >= 0 {
		f.cause = CauseGame
		f.text += ". Before that, the game had " + incidentText(r.incidents[i])
	} else if f.text += r.failedRequest(); r.earlier != "" {
		f.text += fmt.Sprintf(". It may only follow from the failure of %q", r.earlier)
	}
	return f
}

// blameExpectation is the failure of an expectation. It is the game's, unless
// something leaves open whether the steps before it did what they were meant to.
func (r *runner) blameExpectation(format string, args ...any) *failure {
	f := gameFailure(format, args...)
	if outside := r.outsideCause(); outside != "" {
		f.cause, f.text = CauseTest, f.text+". "+outside
	} else if i := slices.IndexFunc(r.incidents, breaksGame); i >= 0 {
		f.text += ". Before that, the game had " + incidentText(r.incidents[i])
	} else if doubt := cmp.Or(r.unanswered(), r.guess, r.unlucky); doubt != "" {
		f.cause, f.text = CauseTest, f.text+". "+doubt
	} else {
		f.text += r.failedRequest()
	}
	return f
}

// outsideCause says what did not reach the game from beyond it, if that may
// explain a failure.
func (r *runner) outsideCause() string {
	for _, in := range r.incidents[r.sinceProof:] {
		// A font that stays away explains nothing, but an API or the next page does.
		asked := slices.ContainsFunc(r.requests, func(req adapter.Request) bool { return withoutQuery(req.URL) == in.Source })
		if in.Resource == "" && unreachable(in) && (asked || in.Kind == adapter.IncidentBlocked && r.hadInput) {
			return fmt.Sprintf("On the way here, %s could not be reached from here (%s), so this says nothing about the game. If that does not matter, add it to ignore",
				quote(in.Source), quote(in.Text))
		}
	}
	lost := slices.IndexFunc(r.incidents, func(in adapter.Incident) bool {
		// A script that is not on someone else's server has a wrong URL, which is the game's.
		return in.Resource == adapter.ResourceScript && (unreachable(in) || in.Foreign && in.Status != http.StatusNotFound)
	})
	missed := slices.ContainsFunc(r.incidents, func(in adapter.Incident) bool { return in.Kind == adapter.IncidentError && in.Foreign })
	if lost >= 0 && missed {
		return fmt.Sprintf("The script %s could not be reached from here, so this says nothing about the game", quote(r.incidents[lost].Source))
	}
	return ""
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

func (r *runner) failedRequest() string {
	for _, in := range slices.Backward(r.incidents) {
		if ownError(in) && in.Kind == adapter.IncidentFailedLoad && in.Resource == "" {
			return ". Before that, the game had " + incidentText(in)
		}
	}
	return ""
}

// breaksGame reports whether an incident explains a missing element: an
// uncaught error, a failed script, or a failure of the game's own server.
func breaksGame(in adapter.Incident) bool {
	if !ownError(in) || in.Kind == adapter.IncidentConsole {
		return false
	}
	return in.Kind == adapter.IncidentError || in.Resource == adapter.ResourceScript ||
		in.Resource == "" && (in.Dropped || in.Status >= http.StatusInternalServerError)
}

func isError(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentError || in.Kind == adapter.IncidentConsole || in.Kind == adapter.IncidentFailedLoad
}

func ownError(in adapter.Incident) bool { return isError(in) && !in.Foreign }

// incidentText completes "the game had".
func incidentText(in adapter.Incident) string {
	s := map[adapter.IncidentKind]string{
		adapter.IncidentError: "an uncaught error ", adapter.IncidentConsole: "a console error ", adapter.IncidentFailedLoad: "a failed load ",
	}[in.Kind] + quote(in.Text)
	if !strings.Contains(s, in.Source) {
		s += " at " + plain.Clip(plain.Line(in.Source), 200)
	}
	return s
}

// errorsOf describes the errors that keep accepts, each once.
func (r *runner) errorsOf(keep func(adapter.Incident) bool) []string {
	return distinct(each(filter(r.incidents, func(in adapter.Incident) bool { return isError(in) && keep(in) }), incidentText))
}

// masked hides the passwords that were typed, also as a form or JSON spells them.
func (r *runner) masked(text string) string {
	for _, password := range r.passwords {
		for _, spelling := range []string{password, url.QueryEscape(password), strings.Trim(strconv.Quote(password), `"`)} {
			text = strings.ReplaceAll(text, spelling, "[password]")
		}
	}
	return text
}
