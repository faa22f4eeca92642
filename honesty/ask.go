package honesty

import "strings"

// Asker puts a question to the tester and returns its reply. When again is
// set, the first reply lacked something, and only that is asked for. No
// question is asked a third time. An error ends the asking, and is returned
// beside what had been read.
type Asker func(again bool) (reply string, err error)

// AskSeen asks what the tester saw, and once more if nothing can be read. A
// reply that is still unreadable leaves at least one unread line.
func AskSeen(ask Asker) (Seen, error) {
	var seen Seen
	unread, err := untilReadable(ask, func(reply string) outcome {
		seen = ReadSeen(reply)
		return outcome{seen.Readable, len(seen.Observations), seen.Unread}
	})
	seen.Unread = unread
	return seen, err
}

// AskPlan asks what is worth changing, and once more if nothing can be read. A
// reply that is still unreadable leaves at least one unread line.
func AskPlan(ask Asker) (Plan, error) {
	var plan Plan
	unread, err := untilReadable(ask, func(reply string) outcome {
		plan = ReadPlan(reply)
		return outcome{plan.Readable, len(plan.Proposals), plan.Unread}
	})
	plan.Unread = unread
	return plan, err
}

// outcome is how a reply was read.
type outcome struct {
	readable bool
	claims   int
	unread   []string
}

// untilReadable returns the unread lines. Those of the first reply stand unless
// the second has claims of its own, so that a fault which was described in
// prose cannot turn into "nothing".
func untilReadable(ask Asker, read func(reply string) outcome) ([]string, error) {
	var lines, whole []string
	for _, again := range []bool{false, true} {
		reply, err := ask(again)
		if err != nil {
			return firstOf(lines, whole), err
		}
		got := read(reply)
		if got.claims > 0 || len(got.unread) > 0 {
			lines = got.unread
		}
		if got.readable {
			return lines, nil
		}
		if whole == nil || whole[0] == "" {
			whole = []string{strings.TrimSpace(reply)}
		}
	}
	return firstOf(lines, whole), nil
}

func firstOf(a, b []string) []string {
	if len(a) > 0 {
		return a
	}
	return b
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
	if reply, err = ask(true); err != nil {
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
