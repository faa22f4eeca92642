package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// maxKept bounds the requests that a run remembers, and the dialogs after one input.
const maxKept = 10_000

// manyRequests in one reading of a truncated page may mean that the adapter dropped
// some. With fewer, it was the elements that did not fit.
const manyRequests = 100

// screen is what the game shows at one moment.
type screen struct {
	page adapter.Page
	// text has one entry for each separate piece of text.
	text []string
	// dialogs holds the words of the dialogs, such as an alert, since the last input.
	dialogs []string
	// truncated are the senses that had more to report than the adapter could read.
	truncated adapter.Sense
}

// history is what the game has done since it started.
type history struct {
	log      *kept.Log
	elements find.History
	requests []adapter.Request
	// requestsCut is set if there were more requests than are kept.
	requestsCut bool
	// readings counts how often the screen was read.
	readings int

	// paced is set once part of the game is known to keep real time.
	paced bool
	// online is set once the game has spoken to a server.
	online bool
	// shown is set once the game has had any text or element at all.
	shown bool
	// legible is set once the game has had readable text besides its controls' captions.
	legible bool
	// hadInput is set once a step has given the game an input.
	hadInput bool
	// changed is set once the text, or a step's picture, has differed from the one before.
	changed bool
}

// observe takes one step of the adapter's, and takes in what the game shows after
// it. An input that did not arrive, or a form that was not sent, is the test's failure.
func (r *runner) observe(ctx context.Context, s adapter.Step) error {
	s.Senses = r.caps.Senses & (adapter.SensePage | adapter.SenseText)
	logged := len(r.log.Entries())
	obs, err := r.game.Step(ctx, s)
	if err == nil {
		r.read(obs)
	}
	for _, in := range obs.Incidents {
		r.noteIncident(in, logged)
	}
	if err != nil {
		return err
	}
	for _, watch := range r.watchers {
		watch()
	}
	if len(obs.Undelivered) > 0 {
		return testFailure("the input did not reach the game: %s", obs.Undelivered[0].Reason)
	}
	return r.rejection()
}

func (r *runner) read(obs adapter.Observation) {
	r.changed = r.changed || r.readings > 0 && !slices.Equal(r.text, obs.Text)
	r.readings++
	r.text, r.truncated = obs.Text, obs.Truncated
	if len(r.dialogs) == maxKept {
		r.truncated |= adapter.SenseText
	}
	if obs.Page != nil {
		r.page = *obs.Page
		r.elements.Add(r.page)
		r.online = r.online || len(r.page.Requests) > 0
		room := maxKept - len(r.requests)
		r.requestsCut = r.requestsCut || len(r.page.Requests) > room ||
			r.truncated.Has(adapter.SensePage) && len(r.page.Requests) >= manyRequests
		r.requests = append(r.requests, r.page.Requests[:min(room, len(r.page.Requests))]...)
	}
	r.shown = r.shown || len(r.text)+len(r.page.Elements) > 0
	r.legible = r.legible || r.readsText()
}

// noteIncident takes in what an incident means for later steps. The log had logged
// entries before the step in which it happened.
func (r *runner) noteIncident(in adapter.Incident, logged int) {
	r.paced = r.paced || in.Kind == adapter.IncidentUncontrolled
	r.online = r.online || in.Kind == adapter.IncidentServerWrite
	if in.Hinders && r.hindrance == "" {
		r.hindrance, r.unhindered = kept.Describe(in), logged
	}
	if r.outage == "" && r.isOutage(in) {
		r.outage = fmt.Sprintf("On the way here, %s could not be reached from here (%s), so this says nothing about the game. If that does not matter, add it to ignore",
			quote(in.Source), quote(in.Text))
	}
	if in.Kind != adapter.IncidentDialog {
		return
	}
	if len(r.dialogs) < maxKept && !slices.Contains(r.dialogs, in.Text) {
		r.dialogs = append(r.dialogs, in.Text)
	}
	if in.Answer != "" && in.Answer != "ok" {
		r.guess = fmt.Sprintf("The dialog %s was answered with %s, and not by the checklist, so this says nothing about the game", quote(in.Text), quote(in.Answer))
	}
}

func (r *runner) rejection() error {
	if len(r.page.Rejected) == 0 {
		return nil
	}
	fields := each(r.page.Rejected, func(rejected adapter.Rejection) string {
		name := "a field that is not visible"
		if e, ok := r.element(rejected.Ref); ok {
			name = "the " + describe(e)
		}
		return fmt.Sprintf("%s (%s)", name, quote(rejected.Message))
	})
	return testFailure("the form was not sent, because the browser's validation rejected %s. Give each a valid value before this step", some(fields, 8))
}

// beginInput is called just before the game gets an input.
func (r *runner) beginInput() {
	r.hadInput, r.dialogs = true, nil
	if r.beforeInputs == nil {
		r.beforeInputs, r.outage = new(r.screen), ""
	}
}
