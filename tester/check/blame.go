package check

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	} else {
		f.text += r.failedRequest()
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

// outsideCause says what this machine kept from the game, if that explains a failure.
func (r *runner) outsideCause() string {
	for _, in := range r.incidents[r.sinceInput:] {
		if in.Kind == adapter.IncidentBlocked && in.Resource == "" && r.sinceInput > 0 {
			return "The last input led to something that was blocked, so this says nothing about the game: " + quote(in.Text+" "+in.Source)
		}
	}
	return r.lostScript()
}

// lostScript names a script from elsewhere that did not arrive and was missed.
func (r *runner) lostScript() string {
	lost := slices.IndexFunc(r.incidents, func(in adapter.Incident) bool {
		unreachable := in.Kind == adapter.IncidentFailedLoad && in.Foreign && !httpStatus.MatchString(in.Text)
		return in.Resource == adapter.ResourceScript && (unreachable || in.Kind == adapter.IncidentBlocked)
	})
	missed := slices.ContainsFunc(r.incidents, func(in adapter.Incident) bool {
		return in.Kind == adapter.IncidentError && strings.Contains(in.Text, "is not defined")
	})
	if lost >= 0 && (missed || len(r.text) == 0) {
		return fmt.Sprintf("The script %s could not be reached from here, so this says nothing about the game", quote(r.incidents[lost].Source))
	}
	return ""
}

func (r *runner) unanswered() string {
	if len(r.page.Pending) == 0 {
		return ""
	}
	return fmt.Sprintf("%s had no answer after %v, and the game may only be waiting for it", quote(r.page.Pending[0]), answerTimeouts*r.opts.Timeout)
}

func (r *runner) failedRequest() string {
	for _, in := range slices.Backward(r.incidents) {
		if ownError(in) && in.Kind == adapter.IncidentFailedLoad && in.Resource == "" {
			return ". Before that, the game had " + incidentText(in)
		}
	}
	return ""
}

var (
	httpStatus  = regexp.MustCompile(`\b[45]\d\d\b`)
	serverBroke = regexp.MustCompile(`\b5\d\d\b|ERR_(CONNECTION_|EMPTY_RESPONSE)`)
)

// breaksGame reports whether an incident explains a missing element: an
// uncaught error, a failed script, or a failure of the game's own server.
func breaksGame(in adapter.Incident) bool {
	if !ownError(in) || in.Kind == adapter.IncidentConsole {
		return false
	}
	return in.Kind == adapter.IncidentError || in.Resource == adapter.ResourceScript ||
		in.Resource == "" && serverBroke.MatchString(strings.ReplaceAll(in.Text, in.Source, ""))
}

func isError(in adapter.Incident) bool {
	return in.Kind == adapter.IncidentError || in.Kind == adapter.IncidentConsole || in.Kind == adapter.IncidentFailedLoad
}

func ownError(in adapter.Incident) bool { return isError(in) && !in.Foreign }

// incidentText completes "the game had".
func incidentText(in adapter.Incident) string {
	source := plain.Clip(plain.Line(in.Source), 200)
	if in.Kind == adapter.IncidentFailedLoad {
		return fmt.Sprintf("a failed load of %s (%s)", source, quote(in.Text))
	}
	s := "a console error " + quote(in.Text)
	if in.Kind == adapter.IncidentError {
		s = "an uncaught error " + quote(in.Text)
	}
	if source != "" {
		s += " at " + source
	}
	return s
}
