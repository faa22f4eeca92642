package honesty

import (
	"cmp"
	"strings"
)

// Asker puts a question to the tester and returns its reply. When again is
// set, the first reply lacked something, and only that is asked for. No
// question is asked a third time. An error ends the asking, and is returned
// beside what had been read.
type Asker func(again bool) (reply string, err error)

// AskSeen asks what the tester saw, and once more if nothing can be read. A
// reply that is still unreadable leaves at least one unread line.
func AskSeen(ask Asker) (Seen, error) {
	r, err := untilReadable(ask, "SAW", "QUESTION")
	return r.seen(), err
}

// AskPlan asks what is worth changing, and once more if nothing can be read. A
// reply that is still unreadable leaves at least one unread line.
func AskPlan(ask Asker) (Plan, error) {
	r, err := untilReadable(ask, "BUG", "IDEA")
	return r.plan(), err
}

// untilReadable asks, and asks again if the reply cannot be read. Unless the
// second reply has claims of its own, the first one's unread lines are kept.
// Otherwise a fault that was told in prose could turn into "nothing found".
func untilReadable(ask Asker, markers ...string) (reading, error) {
	first, err := ask(false)
	if err != nil {
		return reading{}, err
	}
	r := readClaims(first, markers...)
	if r.readable {
		return r, nil
	}
	second, err := ask(true)
	if err == nil {
		lost := r.unread
		r = readClaims(second, markers...)
		if len(r.claims)+len(r.unread) == 0 {
			r.unread = lost
		}
	}
	if !r.readable && len(r.unread) == 0 {
		r.unread = []string{cmp.Or(strings.TrimSpace(first), strings.TrimSpace(second))}
	}
	return r, err
}

// AskChange asks about the change. If the reply skips whether anything got
// worse, that is asked again on its own, and nothing else is taken from the
// second reply: a tester gets one try at a verdict.
func AskChange(ask Asker) (Change, error) {
	reply, err := ask(false)
	if err != nil {
		return Change{Verdict: Unclear}, err
	}
	change := ReadChange(reply)
	if change.Regression.Answered {
		return change, nil
	}
	reply, err = ask(true)
	if err != nil {
		return change, err
	}
	change.Regression = ReadChange(reply).Regression
	return change, nil
}

// Press is one use of an input that reached the game.
type Press struct {
	Input string
	Held  bool
}

// HeldOnly returns the inputs that were held and never tapped, in order of
// first use. A complaint about one of them has not tried it both ways.
func HeldOnly(presses []Press) []string {
	tapped := map[string]bool{}
	for _, p := range presses {
		tapped[p.Input] = tapped[p.Input] || !p.Held
	}
	var held []string
	for _, p := range presses {
		if !tapped[p.Input] {
			held = append(held, p.Input)
		}
	}
	return distinct(held)
}
