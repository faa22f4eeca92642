package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/ignore"
)

// maxQuote is how much of a game's own words goes into a title.
const maxQuote = 200

func quote(text string) string { return plain.Clip(plain.Line(text), maxQuote) }

func (j *judge) crash() bool {
	explained := false
	for _, in := range j.now.Incidents {
		switch {
		case in.Foreign && in.Resource == adapter.ResourceScript:
			j.missingScript = cmp.Or(j.missingScript, in.Source, in.Text)
		case in.Kind == adapter.IncidentError && !in.Foreign:
			explained = true
			if !ignore.Matches(j.ignore, in) {
				j.report(j.uncaught(in))
			}
		}
	}
	if f := j.fault; f != nil && f.Kind != adapter.FaultHang && f.Kind != adapter.FaultLoad && !explained {
		j.report(sighting{
			Kind: Crash, title: quote(f.Error()),
			hint: "It gave no error of its own. Look at the end of its log.",
		})
	}
	return true
}

func (j *judge) uncaught(in adapter.Incident) sighting {
	s := sighting{
		Kind: Crash, Subject: template(quote(in.Text)), Place: quote(in.Source),
		title: "Uncaught error: " + quote(in.Text),
		hint:  "Look at what the last input sets off.",
	}
	if j.played == 0 {
		s.hint = "It is thrown while the game loads."
	}
	if in.Stack != "" {
		s.hint += " Stack: " + plain.Clip(plain.Line(in.Stack), 2*maxQuote)
	}
	// This is how a browser reports the use of a library that never arrived.
	if j.missingScript != "" && strings.Contains(in.Text, "is not defined") {
		s.doubt = "it may only follow from a script of someone else's that did not load: " + quote(j.missingScript)
	}
	return s
}

func (j *judge) loadFailure() bool {
	for _, in := range j.now.Incidents {
		if in.Kind != adapter.IncidentFailedLoad || in.Foreign || ignore.Matches(j.ignore, in) {
			continue
		}
		file, _, _ := strings.Cut(quote(cmp.Or(in.Source, in.Text)), "?")
		s := sighting{
			Kind: LoadFailure, Subject: file, severity: Low,
			title: fmt.Sprintf("The %s %s did not load", cmp.Or(in.Resource, "file"), file),
			hint:  "Check its path and letter case, and that the build includes it: " + quote(in.Text),
		}
		if in.Resource == adapter.ResourceScript {
			s.severity = Critical
		}
		j.report(s)
	}
	if f := j.fault; f != nil && f.Kind == adapter.FaultLoad && !slices.ContainsFunc(j.sightings, sighting.breaks) {
		j.report(sighting{Kind: LoadFailure, title: quote(f.Error()), hint: "Start the game by hand and read its log."})
	}
	return true
}

func (j *judge) hang() bool {
	if j.failed() && j.fault.Kind == adapter.FaultHang {
		s := sighting{
			Kind: Hang, title: "The game hangs", guessed: j.stalled,
			hint: "Look for a loop that the last input keeps from ending, or a wait that nothing answers.",
		}
		if j.before != nil {
			s.Place = quote(j.before.Scene)
		} else {
			s.title += " while it loads"
		}
		j.report(s)
	}
	return true
}
