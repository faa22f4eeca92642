package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/replay"
)

func (r *Report) ending() []doc.Block {
	lines := []doc.Block{doc.Line{Text: r.howItEnded()}}
	if r.Failure != nil && r.State == store.Finished {
		lines = append(lines, doc.Line{Label: "Cause", Text: r.Failure.Text})
	}
	if game := r.Game; game != "" {
		if game == "." {
			game = "the project's folder"
		}
		lines = append(lines, doc.Line{Label: "Game", Text: fmt.Sprintf("%s, seed %d", game, r.Seed)})
	}
	lines = append(lines, r.player()...)
	if outcome := memoryOutcome(r.Memory); outcome != "" {
		lines = append(lines, doc.Line{Label: "Memory", Text: outcome})
	}
	for _, w := range r.Warnings {
		lines = append(lines, doc.Line{Label: "Warning", Text: w, Row: true})
	}
	return lines
}

func (r *Report) howItEnded() string {
	after := fmt.Sprintf("after %s and %s", plain.Count(r.Steps, "turn"), plain.Count(r.Frames, "picture"))
	switch {
	case r.State == store.Running:
		return fmt.Sprintf("It is still playing, with %s so far.", plain.Count(r.Frames, "picture"))
	case r.State == store.Interrupted:
		return fmt.Sprintf("It was interrupted: its process ended before it could write a note. It left %s and its transcript.", plain.Count(r.Frames, "picture"))
	case r.Stopped == store.EndedUnreadable:
		return "Its note is unreadable, so none of it is shown. The session's files are untouched."
	case r.Stopped == store.EndedDone:
		return "The tester said that it had seen enough, " + after + "."
	case r.Stopped == store.EndedUser:
		return "You stopped it, " + after + "."
	case r.Stopped == store.EndedBudget:
		return fmt.Sprintf("Its budget of %s ran out, %s.", cmp.Or(r.Limit, store.LimitTurns), after)
	case r.Failure == nil:
		return "It ended in an error, " + after + "."
	case r.Failure.Cause == store.CauseGame:
		return "The game failed, " + after + "."
	case r.Failure.Cause == store.CauseCancelled:
		return "It was cancelled, " + after + "."
	}
	return fmt.Sprintf("It ended in an error of the %s, %s. That says nothing about the game.", r.Failure.Cause, after)
}

func (r *Report) player() []doc.Block {
	played := doc.Line{Label: "Played by"}
	switch {
	case r.Player == "":
		return nil
	case r.byHearth:
		played.Text = "a model, in Hearth"
		return []doc.Block{played}
	case r.scouted():
		played.Text = "the scout, a program that measures what changes on screen. No model was called."
		return []doc.Block{played}
	case r.Player == backend.PlayerCaller:
		played.Text = fmt.Sprintf("the caller, %s, in %s", cmp.Or(r.Model, "an agent"), plain.Count(r.Calls, "answer"))
		played.Caveat = "What else it knew cannot be checked: it may have seen the source or the last verdict."
		return []doc.Block{played}
	}
	played.Text = fmt.Sprintf("the model %s, through %s", cmp.Or(r.Model, "(not named)"), r.Backend)
	if !r.noted() {
		return []doc.Block{played}
	}
	tokens := fmt.Sprintf("%d fresh input tokens, %d more read from a cache, and %d output tokens", r.Tokens.Input, r.Tokens.Cached, r.Tokens.Output)
	if r.Tokens.Total() == 0 {
		tokens = "no tokens were reported"
	}
	return []doc.Block{played, doc.Line{Label: "Used", Text: plain.Count(r.Calls, "call") + "; " + tokens}}
}

func memoryOutcome(outcome store.MemoryOutcome) string {
	switch outcome {
	case store.MemoryRewritten:
		return "rewritten, in memory.md"
	case store.MemoryNoReply:
		return "left as it was, because the reply held none"
	case store.MemoryEdited:
		return "left as you edited it during play; the tester's version is in the transcript"
	}
	return ""
}

func (r *Report) facts() []doc.Block {
	var lines []doc.Block
	for _, f := range r.Measured {
		l := doc.Line{Label: "Before any picture", Text: kept.Label(adapter.IncidentKind(f.Kind)) + f.Text, Row: true}
		if f.Frame > 0 {
			l.Label, l.Pictures = pictureLabel(f.Frame), r.pictures(f.Frame)
		}
		if f.Source != "" && !strings.Contains(f.Text, f.Source) {
			l.Text += " (" + f.Source + ")"
		}
		if f.Count > 1 {
			l.Text += fmt.Sprintf(" [%d times]", f.Count)
		}
		if f.Hinders {
			l.Caveat = kept.HinderedCaveat
		} else if f.Foreign {
			l.Caveat = "This is not from the game's own files."
		}
		lines = append(lines, l)
	}
	if r.Ignored > 0 {
		lines = append(lines, doc.Say("Left out, because they are on the ignore list: %s.", plain.Count(r.Ignored, "occurrence")))
	}
	switch {
	case len(lines) > 0:
		return lines
	case r.byHearth:
		return says("Hearth played this session, and measures none.")
	case r.Frames == 0:
		return says("Not measured: the game was never seen.")
	}
	return says("No page error, failed load, dialog or hang was recorded.")
}

func (r *Report) inputs() []doc.Block {
	var lines []doc.Block
	switch repeat := r.Repeat; {
	case !repeat.Available:
		lines = says("Whether the session repeats was not measured: %s.", repeat.Reason)
	case repeat.Identical():
		lines = says("The session is repeatable: its tape gave the same %s again.", plain.Count(repeat.Pictures, "picture"))
	case len(repeat.Differing) == 0:
		lines = says("The session is not repeatable: its tape gave the same pictures, but then failed. %s", r.whyUnrepeatable())
	case !replay.Hopeless(repeat):
		lines = says("The session repeats in part. Played again, it differs in %s, at worst in %s of the pixels. Below, a difference counts only if it is far above that noise. %s",
			pictureList(repeat.Differing), percent(largestShare(repeat.Pairs)), r.whyUnrepeatable())
	default:
		lines = says("The session is not repeatable: played again, its tape parts at picture %d. %s", repeat.Differing[0], r.whyUnrepeatable())
	}
	unmeasured := map[string][]string{} // by reason
	for _, e := range r.Effects {
		if e.Outcome == store.EffectUnmeasured {
			unmeasured[e.Reason] = append(unmeasured[e.Reason], inputName(e))
		} else {
			lines = append(lines, r.effectLine(e))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(unmeasured)) {
		lines = append(lines, doc.Line{Label: "Not measured", Text: fmt.Sprintf("%s, because %s.", strings.Join(unmeasured[reason], "; "), reason), Row: true})
	}
	for _, t := range r.Turns {
		for _, what := range t.Undelivered {
			lines = append(lines, doc.Line{Label: fmt.Sprintf("Never arrived, after picture %d", t.Picture), Text: what, Row: true})
		}
	}
	return lines
}

func largestShare(pairs []store.Pair) (share float64) {
	for _, p := range pairs {
		share = max(share, p.Share)
	}
	return share
}

func (r *Report) whyUnrepeatable() string {
	if r.Repeat.Fault != "" {
		return "In the replay, " + r.Repeat.Fault + "."
	}
	for _, f := range r.Measured {
		if f.Kind == string(adapter.IncidentUncontrolled) {
			return "Part of the game keeps real time: " + f.Text + "."
		}
	}
	return "Something in it is beyond our clock and seed, such as a video, a server or the graphics driver."
}

func inputName(e store.Effect) string {
	if e.Later && len(e.After) > 0 {
		return fmt.Sprintf("%s, used again from picture %d on", e.Input, e.After[0])
	}
	return e.Input
}

func (r *Report) effectLine(e store.Effect) doc.Line {
	l := doc.Line{Label: inputName(e), Row: true}
	if e.Outcome == store.EffectChanged {
		l.Text, l.Pictures = fmt.Sprintf("did something: without it, picture %d is different.", e.Picture), r.pictures(e.Picture)
		return l
	}
	l.Text = fmt.Sprintf("changed no picture when used after %s. Other moments were not tried.", pictureList(e.After))
	if e.Guessed {
		l.Caveat = "This input was only a guess at the game's controls."
	}
	return l
}
