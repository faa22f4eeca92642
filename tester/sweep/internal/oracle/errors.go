package oracle

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// errorMemory is what the oracles of errors remember.
type errorMemory struct {
	// missingScript is the first script of someone else's that did not load.
	missingScript string
}

// MissesScript reports whether a script of someone else's, such as a library, did not load.
func (w *Watcher) MissesScript() bool { return w.errors.missingScript != "" }

// crash reports an uncaught error, or a game that went away without one.
func (w *Watcher) crash() Reach {
	explained := false
	for _, in := range w.now.Incidents {
		switch {
		case in.Foreign && in.Resource == adapter.ResourceScript:
			w.errors.missingScript = cmp.Or(w.errors.missingScript, in.Source, in.Text)
		case in.Kind == adapter.IncidentError && !in.Foreign && !kept.Ignored(w.rules.Ignore, in):
			explained = true
			w.report(w.uncaught(in))
		}
	}
	gone := w.Failed() && w.Fault.Kind != adapter.FaultHang && w.Fault.Kind != adapter.FaultLoad
	if gone && !explained && !kept.IgnoredText(w.rules.Ignore, w.Fault.Text) {
		w.report(Failure{
			Kind: Crash, Title: world.Quote(w.Fault.Error()),
			Hint: "It gave no error of its own. Look at the end of its log.",
		})
	}
	return Exercised
}

func (w *Watcher) uncaught(in adapter.Incident) Failure {
	f := Failure{
		Kind: Crash, Subject: world.Template(world.Quote(in.Text)), Place: world.Quote(in.Source),
		Title: "Uncaught error: " + world.Quote(in.Text),
		Hint:  "Look at what the last input sets off.",
	}
	if w.Played == 0 {
		f.Hint = "It is thrown while the game loads."
	}
	if in.Stack != "" {
		f.Hint += " Stack: " + plain.Clip(plain.Line(in.Stack), 2*world.MaxQuote)
	}
	f.Doubt = w.doubtOfError(in)
	return f
}

// doubtOfError spares an error that is how a browser reports the use of a
// library that never arrived.
func (w *Watcher) doubtOfError(in adapter.Incident) string {
	if w.MissesScript() && strings.Contains(in.Text, "is not defined") {
		return "it may only follow from a script of someone else's that did not load: " + world.Quote(w.errors.missingScript)
	}
	return ""
}

// loggedError reports what the game writes to console.error. An engine such as
// Unity or Godot catches a script's exception and logs it there, so that is the
// only sign of it.
func (w *Watcher) loggedError() Reach {
	for _, in := range w.now.Incidents {
		if in.Kind != adapter.IncidentConsole || in.Foreign || kept.Ignored(w.rules.Ignore, in) {
			continue
		}
		f := Failure{
			Kind: LoggedError, Subject: world.Template(world.Quote(in.Text)), Place: world.Quote(in.Source), Doubt: w.doubtOfError(in),
			Title: "Logged error: " + world.Quote(in.Text),
			Hint:  "The game logged it as an error. If it is harmless, list it under ignore.",
		}
		if kept.ScriptError(in) {
			f.Severity = High
			f.Hint = "This is how the engine reports an exception in one of the game's scripts. The rest of that script's work was skipped."
		}
		w.report(f)
	}
	return Exercised
}

func (w *Watcher) loadFailure() Reach {
	for _, in := range w.now.Incidents {
		if in.Kind != adapter.IncidentFailedLoad || in.Foreign || kept.Ignored(w.rules.Ignore, in) {
			continue
		}
		file, _, _ := strings.Cut(world.Quote(cmp.Or(in.Source, in.Text)), "?")
		f := Failure{
			Kind: LoadFailure, Subject: file, Severity: Low,
			Title: fmt.Sprintf("The %s %s did not load", cmp.Or(in.Resource, "file"), file),
			Hint:  "Check its path and letter case, and that the build includes it: " + world.Quote(in.Text),
		}
		if in.Resource == adapter.ResourceScript {
			f.Severity = Critical
		}
		w.report(f)
	}
	if w.Failed() && w.Fault.Kind == adapter.FaultLoad && !w.Broken() {
		w.report(Failure{Kind: LoadFailure, Title: world.Quote(w.Fault.Error()), Hint: "Start the game by hand and read its log."})
	}
	return Exercised
}

func (w *Watcher) hang() Reach {
	if w.Failed() && w.Fault.Kind == adapter.FaultHang {
		f := Failure{
			Kind: Hang, Title: "The game hangs", Guessed: w.Stalled,
			Hint: "Look for a loop that the last input keeps from ending, or a wait that nothing answers.",
		}
		if w.before != nil || w.leapt {
			f.Place = world.Quote(w.prior.Scene)
		} else {
			f.Title += " while it loads"
		}
		w.report(f)
	}
	return Exercised
}
