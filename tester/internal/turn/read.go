package turn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/honesty"
)

// reader builds a turn from a reply.
type reader struct {
	Offer
	Turn
}

// Read reads a reply, and names back whatever in it will not be played.
func Read(reply string, offer Offer) Turn {
	r := reader{Offer: offer}
	groups, unread := instructions(reply)
	if len(groups) == 0 {
		r.miss("", "the reply held no instruction that could be read, so nothing was played")
		r.Parts = []Part{{Length: Length}}
		return r.Turn
	}
	for i, group := range groups {
		if why := r.full(); why != "" {
			r.miss(quoted(group[0]), why)
			break
		}
		// What was to follow a rewind was meant for another place in the game.
		canGoOn := r.group(group, i == 0)
		if !canGoOn {
			r.missAll(groups[i+1:], "not played, because the rewind before it was not")
			break
		}
	}
	for _, line := range unread {
		r.miss(line, "not played, because it is not written as one of the instructions")
	}
	r.setLengths()
	return r.Turn
}

// full says why the turn can take no further part. It is empty if it can.
func (r *reader) full() string {
	switch {
	case r.Done:
		return "not played, because it comes after the end of play"
	case len(r.Parts) == maxParts:
		return fmt.Sprintf("not played, nor what follows it, because a turn has at most %d parts", maxParts)
	}
	return ""
}

func (r *reader) missAll(groups [][]honesty.Statement, why string) {
	for _, group := range groups {
		r.miss(quoted(group[0]), why)
	}
}

func quoted(s honesty.Statement) string {
	return strings.TrimSpace(strings.ToLower(s.Marker) + " " + s.Text)
}

// group reads the instructions between two THENs: the first, and those that can
// go with it. It reports false if it was a rewind that cannot be done.
func (r *reader) group(group []honesty.Statement, first bool) (ok bool) {
	var part Part
	var taken []Verb
	ok = true
	for _, s := range group {
		verb := Verb(s.Marker)
		switch {
		case len(taken) > 0 && !goesWith(verb, taken):
			r.miss(quoted(s), "not played, because it cannot go with the instruction before it. Begin the line with THEN to play it afterwards")
			continue
		case verb == Rewind:
			ok = r.rewind(s.Text, first)
		case verb == Done:
			r.Done = true
		default:
			r.instruction(&part, s)
		}
		taken = append(taken, verb)
	}
	if taken[0] != Rewind && taken[0] != Done {
		r.dropTapsOfHeld(&part)
		r.keepNames(part.Holds)
		r.Parts = append(r.Parts, part)
	}
	return ok
}

// keepNames gives each hold the name that the part before held it by, so that
// "right" and then "ArrowRight" is one hold and not two.
func (r *reader) keepNames(holds []Control) {
	if len(r.Parts) == 0 {
		return
	}
	before := r.Parts[len(r.Parts)-1].Holds
	for i, c := range holds {
		if j := slices.IndexFunc(before, c.sameAs); j >= 0 {
			holds[i] = before[j]
		}
	}
}

// goesWith reports whether an instruction can be played at the same time as
// those before it. A hold takes one tap and one use of the pointer beside it.
func goesWith(verb Verb, taken []Verb) bool {
	pointing := func(v Verb) bool { return v == Click || v == RightClick || v == Press }
	switch {
	case verb == Hold:
		return slices.Equal(taken, []Verb{Tap})
	case !slices.Contains(taken, Hold):
		return false
	case verb == Tap:
		return !slices.Contains(taken, Tap)
	}
	return pointing(verb) && !slices.ContainsFunc(taken, pointing)
}

func (r *reader) instruction(part *Part, s honesty.Statement) {
	action, ok := Action{Verb: Verb(s.Marker)}, false
	switch action.Verb {
	case Hold:
		list, readable := r.cutEnding(part, s.Text)
		if readable {
			part.Holds = r.controls(list)
		}
	case Wait:
		_, part.Waits = r.cutEnding(part, s.Text)
	case Tap:
		action.Taps = r.controls(r.cutRepeats(&action, withoutRemark(s.Text)))
		ok = len(action.Taps) > 0
	case Click, RightClick:
		ok = r.pointer(&action, r.cutRepeats(&action, s.Text))
	case Press:
		text, length, _ := cutLength(s.Text)
		action.Length = length
		ok = r.pointer(&action, text)
	case Scroll:
		text, readable := r.cutDistance(&action, s.Text)
		ok = readable && r.takes(adapter.InputWheel, s) && r.pointer(&action, text)
	case DoubleClick:
		// A finger taps twice, which needs nothing more of the game.
		ok = (r.Device == adapter.DevicePhone || r.takes(adapter.InputDoubleClick, s)) && r.pointer(&action, s.Text)
	case Reload:
		ok = r.takes(adapter.InputReload, s)
	case Move, Drag:
		ok = r.pointer(&action, s.Text)
	case Type:
		action.Text, ok = s.Raw, r.canType(s.Raw)
	case Enter:
		action.Text, ok = r.state(s.Text)
	}
	if ok {
		action.press = action.pressIn(r.Capabilities)
		part.Actions = append(part.Actions, action)
	}
}

func (r *reader) takes(kind adapter.InputKind, s honesty.Statement) bool {
	if !r.Takes(kind) {
		r.miss(quoted(s), "this game takes no input of that kind")
	}
	return r.Takes(kind)
}

var pictureNumber = regexp.MustCompile(`(?i)^(?:to\s+)?(?:picture\s*)?#?(\d{1,6})\.?$`)

func (r *reader) rewind(text string, first bool) bool {
	number := 0
	if m := pictureNumber.FindStringSubmatch(withoutRemark(text)); m != nil {
		number, _ = strconv.Atoi(m[1]) // the pattern admits only a few digits
	}
	why := r.NoRewind
	switch {
	case why != "":
		why = "this game cannot be rewound, because " + why
	case !first:
		why = "a rewind has to come first in its turn"
	case number < 1 || number > r.Taken:
		why = fmt.Sprintf("a rewind takes the number of a picture, from 1 to %d", r.Taken)
	default:
		r.Rewind = number
		return true
	}
	r.miss("rewind "+text, why)
	return false
}

func (r *reader) canType(text string) bool {
	switch {
	case !r.Keyboard:
		r.miss(text, "this game has no keyboard to type on")
	case len([]rune(text)) > maxTyped:
		r.miss(text, fmt.Sprintf("a turn types at most %d characters", maxTyped))
	default:
		return true
	}
	return false
}

// state returns the id of the state that text names. An exact spelling wins.
func (r *reader) state(text string) (id string, ok bool) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, state := range r.States {
			if same(text, state.ID) || same(unquote(withoutRemark(text)), state.ID) {
				return state.ID, true
			}
		}
	}
	r.miss(text, "the game offers no state with that id")
	return "", false
}

// setLengths gives each part its length, and ends the turn at its limit.
func (r *reader) setLengths() {
	left := MaxLength
	for i := range r.Parts {
		part := &r.Parts[i]
		if left <= 0 {
			r.miss(part.String(), "not played, nor what follows it, because a turn lasts at most 120s")
			r.Parts, r.Done = r.Parts[:i], false
			return
		}
		part.Length = part.naturalLength(len(r.Parts) > 1)
		if part.Length > left {
			r.Adjusted = append(r.Adjusted, fmt.Sprintf("A turn lasts at most 120s, so %q was played for %s.", part.String(), left))
			part.shorten(left)
		}
		left -= part.Length
	}
}

// naturalLength is how long the part lasts if the turn has the time.
func (p Part) naturalLength(amongSeveral bool) time.Duration {
	var actions time.Duration
	for _, a := range p.Actions {
		actions = max(actions, a.Length, time.Duration(a.Times)*a.Every)
	}
	switch {
	case p.timed:
		return max(p.Length, actions)
	case p.Until.Kind != "":
		return max(untilLength, actions)
	case len(p.Holds) > 0:
		return max(Length, actions)
	case amongSeveral && len(p.Actions) == 1 && slices.Contains([]Verb{Tap, Click, DoubleClick, RightClick}, p.Actions[0].Verb):
		return cmp.Or(actions, quickLength)
	}
	return cmp.Or(actions, Length)
}

func (p *Part) shorten(length time.Duration) {
	p.Length, p.timed = length, true
	for i := range p.Actions {
		a := &p.Actions[i]
		a.Length = min(a.Length, length)
		if a.Times > 1 {
			a.Times = min(a.Times, int(length/a.Every))
		}
	}
}
