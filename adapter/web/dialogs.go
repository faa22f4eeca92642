package web

import (
	"cmp"

	"github.com/chromedp/cdproto/page"

	"github.com/playwitness/playwitness/adapter"
)

const (
	maxDialogs = 1000 // that are reported, in a run
	// answerTries is how often a dialog that keeps coming back gets the same answer.
	answerTries = 3
	// dismissal is the answer that presses a dialog's Cancel.
	dismissal = "cancel"
)

func (c *incidents) answerDialog(dialog page.EventJavascriptDialogOpening) (accept bool, text string) {
	answer := c.answer(string(dialog.Type), clip(dialog.Message), dialog.DefaultPrompt)
	return answer != dismissal, answer
}

// answer returns the next of the answers that the run was opened with, or else one of ours.
func (c *incidents) answer(kind, message, suggested string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	repeats := 0
	for _, in := range c.pending {
		if in.Kind == adapter.IncidentDialog && in.Text == message {
			repeats++
		}
	}
	answers := answersTo(kind, suggested)
	answer := answers[min(repeats/answerTries, len(answers)-1)]
	if kind == "beforeunload" {
		return answer
	}
	if c.dialogs == maxDialogs {
		c.dropped(adapter.Incident{Kind: adapter.IncidentDialog})
		return answer
	}
	if c.dialogs < len(c.answers) {
		answer = c.answers[c.dialogs]
	}
	c.dialogs++
	// Never merged or dropped, since a tape counts them to line up its answers.
	c.pending = append(c.pending, adapter.Incident{Kind: adapter.IncidentDialog, Text: message, Answer: answer})
	return answer
}

// answersTo lists what to try, in order, on a dialog that comes back within a step.
func answersTo(kind, suggested string) []string {
	switch kind {
	case "prompt":
		return []string{cmp.Or(suggested, "Player"), "1", dismissal}
	case "confirm":
		return []string{"ok", dismissal}
	}
	return []string{"ok"}
}
