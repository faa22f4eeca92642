// Package turn reads what a tester asks for on its turn, and turns that into
// steps for a game.
package turn

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
)

// The length of a turn in game time, unless it asks for another.
const (
	Length    = 500 * time.Millisecond
	MaxLength = 10 * time.Second
)

// Verb is the kind of an instruction.
type Verb string

// The verbs, as a tester writes them. A turn that has none plays nothing.
const (
	Tap        Verb = "TAP"
	Hold       Verb = "HOLD"
	Click      Verb = "CLICK"
	RightClick Verb = "RIGHTCLICK"
	Move       Verb = "MOVE"
	Drag       Verb = "DRAG"
	Type       Verb = "TYPE"
	Enter      Verb = "ENTER"
	Wait       Verb = "WAIT"
	Done       Verb = "DONE"
)

// Offer is what a tester can ask for.
type Offer struct {
	adapter.Capabilities
	// Grid is set if points come on a 0-1000 grid instead of in pixels.
	Grid bool
}

// Turn is a reply, read.
type Turn struct {
	// Verb is the instruction. A hold and a tap together are a Hold.
	Verb        Verb
	Taps, Holds []Control
	// At is where the pointer acts, and To is where a drag ends.
	At, To Point
	// Text is what is typed, or the state to enter.
	Text   string
	Length time.Duration
	// Missed is what was asked for and will not be played.
	Missed []Miss
}

// Miss is something that the tester asked for and the game never received.
type Miss struct {
	// What is the tester's own words. It is empty if it gave no instruction.
	What string
	Why  string
}

func (m Miss) String() string {
	if m.What == "" {
		return m.Why
	}
	return fmt.Sprintf("%q: %s", m.What, m.Why)
}

// Limits on one turn.
const (
	maxTyped  = 500
	maxMissed = 12
)

var (
	duration = regexp.MustCompile(`(?i)(?:^|\s)[(\[]?(?:for\s+)?(\d*\.?\d+)\s*(ms|milliseconds?|s|secs?|seconds?)[)\]]?\.?$`)
	remark   = regexp.MustCompile(`(\S)\s+\([^()]+\)\.?$`)
)

// Read reads a reply. It plays the first instruction, or a hold and a tap
// together, and names back whatever else was asked for.
func Read(reply string, offer Offer) Turn {
	t := Turn{Length: Length}
	asked, unread := instructions(reply)
	if len(asked) == 0 {
		t.miss("", "the reply held no instruction that could be read, so nothing was played")
		return t
	}
	first := Verb(asked[0].Marker)
	t.read(asked[0], offer)
	both := false
	for _, s := range asked[1:] {
		switch verb := Verb(s.Marker); {
		case !both && (first == Hold && verb == Tap || first == Tap && verb == Hold):
			both = true
			t.read(s, offer)
		default:
			t.miss(strings.TrimSpace(strings.ToLower(s.Marker)+" "+s.Text), "not played, because a turn takes one instruction, or one hold with one tap")
		}
	}
	for _, line := range unread {
		t.miss(line, "not played, because it is not written as one of the instructions")
	}
	t.dropTapsOfHeld()
	return t
}

func (t *Turn) read(s honesty.Statement, offer Offer) {
	text := withoutRemark(s.Text)
	switch verb := Verb(s.Marker); verb {
	case Tap:
		if t.Taps = t.controls(text, offer); len(t.Taps) > 0 && t.Verb != Hold {
			t.Verb = Tap
		}
	case Hold:
		if t.Holds = t.controls(withoutRemark(t.cutLength(text, s.Text)), offer); len(t.Holds) > 0 {
			t.Verb = Hold
		}
	case Wait:
		t.cutLength(text, text)
		t.Verb = Wait
	case Click, RightClick, Move, Drag:
		t.pointer(verb, s.Text, offer)
	case Type:
		t.typing(s.Raw, offer)
	case Enter:
		t.enter(s.Text, offer)
	case Done:
		t.Verb = Done
	}
}

// withoutRemark drops an aside such as "(to start a game)".
func withoutRemark(text string) string { return remark.ReplaceAllString(text, "$1") }

// cutLength takes a trailing "for 2s" as the turn's length, and returns the
// rest. The length may have been written as the remark that text has lost.
func (t *Turn) cutLength(text, whole string) string {
	if duration.MatchString(whole) {
		text = whole
	}
	m := duration.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	seconds, err := strconv.ParseFloat(m[1], 64)
	if strings.HasPrefix(strings.ToLower(m[2]), "m") {
		seconds /= 1000
	}
	if err != nil || seconds > MaxLength.Seconds() {
		t.miss(strings.TrimSpace(m[0]), "a turn lasts at most 10s, so only that much was played")
		seconds = MaxLength.Seconds()
	}
	t.Length = time.Duration(seconds * float64(time.Second))
	return strings.TrimSuffix(text, m[0])
}

func (t *Turn) typing(text string, offer Offer) {
	switch {
	case !offer.Keyboard:
		t.miss(text, "this game has no keyboard to type on")
	case len([]rune(text)) > maxTyped:
		t.miss(text, fmt.Sprintf("a turn types at most %d characters", maxTyped))
	default:
		t.Verb, t.Text = Type, text
	}
}

func (t *Turn) enter(text string, offer Offer) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, state := range offer.States {
			if same(text, state.ID) || same(unquote(withoutRemark(text)), state.ID) {
				t.Verb, t.Text = Enter, state.ID
				return
			}
		}
	}
	t.miss(text, "the game offers no state with that id")
}

func (t *Turn) miss(what, why string) {
	switch {
	case len(t.Missed) < maxMissed:
		t.Missed = append(t.Missed, Miss{What: plain.Clip(what, 120), Why: why})
	case len(t.Missed) == maxMissed:
		t.Missed = append(t.Missed, Miss{Why: "more was asked for after that, and not played"})
	}
}
