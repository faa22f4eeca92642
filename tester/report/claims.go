package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
)

func (r *Report) scouted() bool { return r.Player == backend.PlayerScout }

func (r *Report) verdict() []doc.Block {
	headline := doc.Line{Text: r.headline(), Caveat: strings.Join(r.verdictCaveats(), " ")}
	lines := append([]doc.Block{headline}, r.described()...)
	for _, answer := range []doc.Line{
		{Label: "Its words", Text: r.Said},
		{Label: "What it understood", Text: r.Understood},
		{Label: "Why", Text: r.Why},
	} {
		if answer.Text != "" {
			lines = append(lines, answer)
		}
	}
	label := "Where it saw the change"
	if r.Where.NotThere {
		label = "Where it missed the change"
	}
	switch {
	case len(r.Where.Frames) > 0:
		where := doc.Line{Label: label, Text: pictureList(r.Where.Frames), Pictures: r.pictures(r.Where.Frames...)}
		if (honesty.Pictures{PlacedFrom: r.PlacedFrom}).Reached(r.Where.Frames...) == honesty.Placed {
			where.Caveat = honesty.PlacedCaveat
		}
		lines = append(lines, where)
	case r.Where.Said != "":
		lines = append(lines, doc.Line{Label: label + ", in its words", Text: r.Where.Said})
	}
	return lines
}

func (r *Report) headline() string {
	against := "the session before"
	if r.Baseline > 0 {
		against = fmt.Sprintf("session %d", r.Baseline)
	}
	switch {
	case r.scouted():
		return "No verdict: the scout is no model, and gives none."
	case r.Verdict == honesty.FirstSession:
		return "First session: there is nothing to compare with, so there is no verdict."
	case r.Verdict == honesty.Better:
		return "Better than " + against + ", the tester says."
	case r.Verdict == honesty.Worse:
		return "Worse than " + against + ", the tester says."
	case r.Verdict == honesty.NoDifference:
		return "No real difference from " + against + ", the tester says."
	}
	return "No verdict was given."
}

// unchangedSince returns the oldest session whose inputs showed no change of
// any kind on this build, or zero.
func (r *Report) unchangedSince() int {
	if slices.ContainsFunc(r.Routes, func(route store.Route) bool { return len(route.Pairs) > 0 }) {
		return 0
	}
	if c := r.Comparison; c.Identical() && c.Outlived == "" && len(c.Sounds) == 0 {
		return cmp.Or(c.IdenticalSince, c.Session)
	}
	return 0
}

// verdictCaveats are the facts that a reader needs before trusting the verdict.
func (r *Report) verdictCaveats() []string {
	var caveats []string
	if since := r.unchangedSince(); since > 0 && (r.Verdict == honesty.Better || r.Verdict == honesty.Worse) {
		caveat := "That is only its word: the inputs of session %d gave identical pictures on this build."
		if since != r.Baseline {
			caveat = "The inputs of session %d gave identical pictures on this build, which says nothing of a change made before that session."
		}
		caveats = append(caveats, fmt.Sprintf(caveat, since))
	}
	if r.Where.NotReached && (r.Verdict != honesty.FirstSession || len(r.Changes) > 0) {
		caveats = append(caveats, "It says that it never reached the change.")
	}
	if r.Where.NotThere {
		caveats = append(caveats, "It says that the described change is not there.")
	}
	if !r.Verdict.Given() && !r.Where.NotThere || r.byHearth {
		return caveats
	}
	if r.Where.Said != "" {
		caveats = append(caveats, "Where it saw the change could not be read as pictures of this session.")
	} else if len(r.Where.Frames) == 0 && !r.Where.NotReached {
		caveats = append(caveats, "It named no picture of this session that shows the change.")
	}
	if len(r.Observations) == 0 {
		caveats = append(caveats, "No observation from this session backs it.")
	}
	return caveats
}

func (r *Report) described() []doc.Block {
	var lines []doc.Block
	labels := map[store.ChangeKind]string{
		store.ChangeStated:  "You described",
		store.ChangeChat:    "You asked for",
		store.ChangeCommand: "A command ran",
		store.ChangeCommit:  "A commit",
	}
	for _, c := range r.Changes {
		lines = append(lines, doc.Line{Label: labels[c.Kind], Text: c.Text, Row: true})
	}
	if len(lines) == 0 && !r.byHearth {
		lines = says("No change was described.")
	}
	if r.Focus != "" {
		lines = append(lines, doc.Line{Label: "It was asked to look at", Text: r.Focus})
	}
	return lines
}

func (r *Report) worse() []doc.Block {
	switch {
	case r.scouted():
		return says("The scout does not say: that takes judgement.")
	case !r.Regression.Answered:
		return says("The tester did not say. That is not the same as nothing.")
	}
	said := doc.Line{Label: "It says", Text: r.Regression.Text}
	if r.Verdict == honesty.FirstSession {
		said.Caveat = "It had no earlier session to compare with."
	}
	return []doc.Block{said}
}

func (r *Report) whereItPlayed() []doc.Block {
	var lines []doc.Block
	switch from := r.From; {
	case from == nil:
	case from.Route != "":
		began := doc.Say("It began where the route %s leads, by replaying its inputs.", from.Route)
		if from.Repaired {
			began.Caveat = "Their timing had to be changed to get there on this build."
		}
		lines = append(lines, began)
	default:
		began := doc.Say("It began where session %d was at its picture %d, by replaying those inputs.", from.Session, from.Picture)
		began.Caveat = honesty.RewindCaveat(from.Rewinds)
		if !from.Same {
			began.Caveat = "They led to a different picture this time, so it may not be the same place."
		}
		lines = append(lines, began)
	}
	switch {
	case r.PlacedFrom > 0 || r.Placement.Entered != "":
		placed := doc.Say("It was placed, and did not get there by playing.")
		if r.PlacedFrom > 0 {
			placed = doc.Say("Everything from picture %d on is placed, not played.", r.PlacedFrom)
		}
		placed.Caveat = honesty.PlacedCaveat
		lines = append(lines, placed)
		if r.Placement.Entered != "" {
			lines = append(lines, doc.Line{Label: "It was put in", Text: r.Placement.Entered})
		}
	case r.Frames == 0:
		lines = append(lines, doc.Say("Nowhere: it never saw the game."))
	case r.Placement.Offered > 0:
		lines = append(lines, doc.Say("Wherever it got to, it got there by playing. The game offered %s, and it entered none.", plain.Count(r.Placement.Offered, "state")))
	default:
		lines = append(lines, doc.Say("Wherever it got to, it got there by playing. The game offers no way to skip ahead."))
	}
	return append(lines, r.rewinds()...)
}

func (r *Report) saw() []doc.Block {
	var lines []doc.Block
	for _, o := range r.Observations {
		l := doc.Line{Label: pictureLabel(o.Cited()...), Text: o.Text, Row: true, Pictures: r.pictures(o.Cited()...)}
		if o.Reached == honesty.Placed {
			l.Label += " (placed)"
		}
		lines = append(lines, l)
	}
	switch {
	case len(lines) > 0:
		return lines
	case r.Dropped.Observations+r.Dropped.Unread > 0:
		return says("No observation can be shown. See what was left out, below.")
	case !r.SawAnswered:
		return says("Not known: the session ended before it answered.")
	}
	return says("It wrote down no observation.")
}

func (r *Report) questions() []doc.Block {
	var lines []doc.Block
	for _, q := range r.OpenQuestions {
		lines = append(lines, doc.Line{Text: q, Row: true})
	}
	switch {
	case len(lines) > 0:
		return lines
	case !r.SawAnswered:
		return says("Not known: it gave no answer that could be read.")
	}
	return says("It left no open question.")
}

func (r *Report) plan(kind honesty.Kind) []doc.Block {
	var lines []doc.Block
	for _, item := range r.items(kind) {
		lines = append(lines, doc.Line{
			Label: pictureLabel(item.Evidence...), Text: item.Text, Row: true,
			Caveat: item.Caveat, Pictures: r.pictures(item.Evidence...), Item: item.ID,
		})
	}
	switch {
	case len(lines) > 0:
		return lines
	case r.scouted():
		return says("The scout proposes none: it only measures.")
	case r.Dropped.Observations+r.Dropped.Proposals+r.Dropped.Unread > 0:
		return says("None can be shown, but some of what it said was left out, so this is not a clean result.")
	case !r.PlanAnswered:
		return says("Not known: the session ended before it answered.")
	}
	return says("It named none.")
}

func (r *Report) dropped() []doc.Block {
	lines := append(dropLines("observation", r.Dropped.ObservationReasons), dropLines("proposal", r.Dropped.ProposalReasons)...)
	if r.Dropped.Unread > 0 {
		lines = append(lines, doc.Say("%s of its answers could not be read, and may have held a finding:", plain.Count(r.Dropped.Unread, "line")))
	}
	const shown = 10
	for i, text := range r.Dropped.UnreadLines {
		if i == shown {
			return append(lines, doc.Line{Text: "The rest are in the transcript.", Row: true})
		}
		if text == "" {
			text = "(no reply)"
		}
		lines = append(lines, doc.Line{Label: "Unread", Text: text, Row: true})
	}
	if len(lines) == 0 {
		return says("No claim was dropped, and no line went unread.")
	}
	return lines
}

func dropLines(noun string, drops honesty.Drops) []doc.Block {
	var lines []doc.Block
	if n := drops[honesty.NoPicture]; n > 0 {
		lines = append(lines, doc.Say("%s dropped for naming no picture.", plain.Count(n, noun)))
	}
	if n := drops[honesty.NotTaken]; n > 0 {
		lines = append(lines, doc.Say("%s dropped for naming a picture that was not taken.", plain.Count(n, noun)))
	}
	return lines
}
