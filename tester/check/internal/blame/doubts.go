package blame

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/request"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Doubts are the reasons why a failure in one run might not be the game's. Each
// string is empty, or explains its reason to the reader.
type Doubts struct {
	// Guess is set if an input may not have been the one that the checklist meant.
	// An expectation that shows the inputs' effect clears it.
	Guess string
	// Unlucky is set if the game may not be where the checklist takes it to be,
	// through no fault of its own.
	Unlucky string
	// FirstFailed names the first check that a failure ended.
	FirstFailed string

	// outage is set if something that the game asked for could not be reached. It is
	// cleared by the first input after an expectation that shows an effect.
	outage string
	// hindrance describes the first thing that the adapter did which may keep the
	// game from working. The log had unhindered entries before it.
	hindrance  string
	unhindered int

	log      *kept.Log
	requests *request.Log
	patience time.Duration
	page     adapter.Page
	hadInput bool
	// logged counts the log's entries before the step that is observed next.
	logged int
	// noticed holds the errors that [Doubts.Thrown] has returned, and reported
	// those that a failure has named.
	noticed, reported map[adapter.Incident]bool
}

// NewDoubts returns the doubts of a run that has these logs, and in which a server
// gets patience to answer.
func NewDoubts(log *kept.Log, requests *request.Log, patience time.Duration) *Doubts {
	return &Doubts{
		log: log, requests: requests, patience: patience,
		noticed: map[adapter.Incident]bool{}, reported: map[adapter.Incident]bool{},
	}
}

// Observe takes in a step of the game's, which the logs already have.
func (d *Doubts) Observe(obs adapter.Observation) {
	if obs.Page != nil {
		d.page = *obs.Page
	}
	for _, in := range obs.Incidents {
		if in.Hinders && d.hindrance == "" {
			d.hindrance, d.unhindered = kept.Describe(in), d.logged
		}
		if d.outage == "" && d.isOutage(in) {
			d.outage = fmt.Sprintf("On the way here, %s could not be reached from here (%s), so this says nothing about the game. If that does not matter, add it to ignore",
				plain.Quote(in.Source), plain.Quote(in.Text))
		}
		if in.Kind == adapter.IncidentDialog && in.Answer != "" && in.Answer != "ok" {
			d.Guess = fmt.Sprintf("The dialog %s was answered with %s, and not by the checklist, so this says nothing about the game", plain.Quote(in.Text), plain.Quote(in.Answer))
		}
	}
	d.logged = len(d.log.Entries())
}

// BeginInputs is called before the first input, and before the first one after
// each expectation that showed an effect. The game has then got past any outage.
func (d *Doubts) BeginInputs() { d.hadInput, d.outage = true, "" }

// HadInput reports whether a step has given the game an input.
func (d *Doubts) HadInput() bool { return d.hadInput }

// Excuse makes a failure the test's if it came after the adapter had hindered the game.
func (d *Doubts) Excuse(f *Failure) *Failure {
	if d.hindrance != "" && !f.settled {
		f.Games = false
		f.Text += fmt.Sprintf(". Before that, the run differed from a player's (%s), so this says nothing about the game", d.hindrance)
	}
	f.settled = true
	return f
}

// cite notes that f names these errors of the game's. If one of them came before
// anything hindered the game, the failure stays the game's.
func (d *Doubts) cite(f *Failure, errs ...adapter.Incident) *Failure {
	early := d.log.Entries()[:d.unhindered]
	for _, in := range errs {
		d.reported[in] = true
		f.settled = f.settled || slices.ContainsFunc(early, func(e kept.Entry) bool { return e.Incident == in })
	}
	return f
}

// Action is the failure of a step that could not be done. It is the test's,
// unless the game had already broken.
func (d *Doubts) Action(format string, args ...any) *Failure {
	f := Test(format, args...)
	if explained := d.explain(*f); explained != nil {
		return explained
	}
	f.Text += d.failedRequest()
	if d.FirstFailed != "" {
		f.Text += fmt.Sprintf(". It may only follow from the failure of %q", d.FirstFailed)
	}
	return f
}

// Expectation is the failure of an expectation. It is the game's, unless there
// is a doubt that the steps before it did what they were meant to.
func (d *Doubts) Expectation(format string, args ...any) *Failure {
	f := Game(format, args...)
	if explained := d.explain(*f); explained != nil {
		return explained
	}
	if doubt := cmp.Or(d.unanswered(), d.Guess, d.Unlucky); doubt != "" {
		return Test("%s. %s", f.Text, doubt)
	}
	f.Text += d.failedRequest()
	if d.hadInput && len(d.page.Unsendable) > 0 {
		f.Text += fmt.Sprintf(". The page also listens for %s, which cannot be sent", plain.List(d.page.Unsendable))
	}
	return f
}

// explain returns the failure with its cause, if an outage or an earlier error of
// the game's accounts for it. Otherwise it returns nil.
func (d *Doubts) explain(f Failure) *Failure {
	if outside := d.outsideCause(); outside != "" {
		return Test("%s. %s", f.Text, outside)
	}
	if broken := d.log.Incidents(breaksGame); len(broken) > 0 {
		return d.cite(Game("%s. Before that, the game had %s", f.Text, describe(broken[0])), broken[0])
	}
	return nil
}

// outsideCause says what the game needed and could not get from here, if anything.
func (d *Doubts) outsideCause() string {
	lost := d.log.Incidents(func(in adapter.Incident) bool {
		// If someone else's server answers 404, the URL is wrong, and that is the game's fault.
		return in.Resource == adapter.ResourceScript && (unreachable(in) || in.Foreign && in.Status != http.StatusNotFound)
	})
	missed := d.log.Incidents(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentError && in.Foreign })
	if d.outage == "" && len(lost) > 0 && len(missed) > 0 {
		return fmt.Sprintf("The script %s could not be reached from here, so this says nothing about the game", plain.Quote(lost[0].Source))
	}
	return d.outage
}

// isOutage reports whether the incident kept something from the game that it may
// need, such as an API or the next page. A missing font or picture is no outage.
func (d *Doubts) isOutage(in adapter.Incident) bool {
	if in.Resource != "" || !unreachable(in) {
		return false
	}
	return in.Kind == adapter.IncidentBlocked && d.hadInput || d.requests.Has(in.Source)
}

func (d *Doubts) unanswered() string {
	if len(d.page.Pending) == 0 {
		return ""
	}
	first := d.page.Pending[0]
	return fmt.Sprintf("%s had no answer after %v, and the game may only be waiting for it", plain.Quote(first.Method+" "+first.URL), d.patience)
}

// failedRequest names the game's latest failed request, as a hint to end a failure with.
func (d *Doubts) failedRequest() string {
	failed := d.log.Incidents(func(in adapter.Incident) bool {
		return ownError(in) && in.Kind == adapter.IncidentFailedLoad && in.Resource == ""
	})
	if len(failed) == 0 {
		return ""
	}
	return ". Before that, the game had " + describe(failed[len(failed)-1])
}

// Astray says why the game may not be where the checklist means it to be. It is
// empty if there is no such reason.
func (d *Doubts) Astray() string {
	if broken := d.log.Incidents(breaksGame); len(broken) > 0 {
		return "Before that, the game had " + describe(broken[0])
	}
	if d.FirstFailed != "" {
		return fmt.Sprintf("Before that, %q failed", d.FirstFailed)
	}
	return cmp.Or(d.Unlucky, d.outsideCause(), d.unanswered())
}
