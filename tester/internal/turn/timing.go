package turn

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

const (
	span = `(\d*\.?\d+)\s*(ms|milliseconds?|s|secs?|seconds?|mins?|minutes?)`
	// condition is what may follow the word "until".
	condition = `(?:"([^"\n]+)"|“([^”\n]+)”|'([^'\n]+)'|(?:it\s+|the\s+(?:screen|picture)\s+)?(?:(change)[sd]?|(?:is\s+)?(still))\b)`

	// longest is far above a turn's limit, and keeps sums of lengths from overflowing.
	longest = 24 * time.Hour
	// pressTicks is the least time from one press to the next: the pointer
	// arrives, the press lasts two ticks, and the game sees the release.
	pressTicks = 4
)

// Each of these matches at the end of an instruction.
var (
	duration = regexp.MustCompile(`(?i)(?:^|,?\s)[(\[]?(?:(?:for\s+)?(?:up to|at most)\s+|for\s+)?` + span + `[)\]]?\.?$`)
	until    = regexp.MustCompile(`(?i)(?:^|\s)\[?until\s+` + condition + `\]?\.?$`)
	repeats  = regexp.MustCompile(`(?i),?\s+[(\[]?(\d{1,6})\s*times(?:,?\s+every\s+` + span + `)?[)\]]?\.?$`)
	remark   = regexp.MustCompile(`(\S)\s+\([^()]+\)\.?$`)
)

var anyUntil = regexp.MustCompile(`(?i)(?:^|\s)until\s`)

// withoutRemark drops an aside such as "(to start a game)".
func withoutRemark(text string) string { return remark.ReplaceAllString(text, "$1") }

// cutLength takes "for 2s" off the end of text, with or without a remark after it.
func cutLength(text string) (rest string, length time.Duration, found bool) {
	if !duration.MatchString(text) {
		text = withoutRemark(text)
	}
	m := duration.FindStringSubmatch(text)
	if m == nil {
		return text, 0, false
	}
	return withoutRemark(strings.TrimSuffix(text, m[0])), readSpan(m[1], m[2]), true
}

func readSpan(number, unit string) time.Duration {
	seconds, _ := strconv.ParseFloat(number, 64) // one too large to hold is infinite
	switch unit = strings.ToLower(unit); {
	case strings.HasPrefix(unit, "min"):
		seconds *= 60
	case strings.HasPrefix(unit, "m"):
		seconds /= 1000
	}
	return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second)).Round(time.Microsecond)
}

// cutUntil takes `until "text"` off the end of text.
func cutUntil(text string) (string, Until) {
	m := until.FindStringSubmatch(text)
	if m == nil {
		return text, Until{}
	}
	rest := strings.TrimSuffix(text, m[0])
	if wanted := m[1] + m[2] + m[3]; wanted != "" {
		return rest, Until{Kind: UntilText, Text: wanted}
	}
	return rest, Until{Kind: UntilKind(strings.ToLower(m[4] + m[5]))}
}

// cutTiming takes a length and an until off the end of text, in either order.
func cutTiming(text string) (rest string, p Part) {
	rest, p.Length, p.timed = cutLength(text)
	rest, p.Until = cutUntil(rest)
	if !p.timed && p.Until.Kind != "" {
		rest, p.Length, p.timed = cutLength(rest)
	}
	return rest, p
}

// cutEnding reads how a hold or a wait ends into part, and returns the rest of
// text. It reports false if that is nothing that we can watch for.
func (r *reader) cutEnding(part *Part, text string) (rest string, ok bool) {
	rest, timing := cutTiming(text)
	switch {
	case anyUntil.MatchString(rest):
		r.miss(text, `"until" takes the word change, the word still, or text on the screen in double quotes`)
	case timing.Until.Kind == UntilText && !r.Senses.Has(adapter.SenseText):
		r.miss(text, `this game's text cannot be read, so use "until change" or "until still"`)
	default:
		part.Length, part.timed, part.Until = timing.Length, timing.timed, timing.Until
		return rest, true
	}
	return "", false
}

// cutRepeats reads "8 times every 400ms" into action, and returns the rest of text.
func (r *reader) cutRepeats(action *Action, text string) string {
	if !repeats.MatchString(text) && repeats.MatchString(withoutRemark(text)) {
		text = withoutRemark(text)
	}
	m := repeats.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	times, _ := strconv.Atoi(m[1]) // the pattern admits only a few digits
	if times == 0 {
		return text // it is then named back whole
	}
	if times > 1 {
		action.Times, action.Every = times, repeatEvery
		if m[2] != "" {
			action.Every = min(readSpan(m[2], m[3]), MaxLength)
		}
		r.slowDown(action)
	}
	return strings.TrimSuffix(text, m[0])
}

// slowDown keeps repeated presses far enough apart for the game to see each one.
func (r *reader) slowDown(action *Action) {
	if r.Tick == 0 {
		action.Every = Length // each press is a move, whatever was asked
		return
	}
	if least := (pressTicks * r.Tick).Round(time.Millisecond); action.Every < least {
		action.Every = least
		if note := fmt.Sprintf("Repeated presses were at least %s apart, which is the fastest that a game is sure to see.", least); !slices.Contains(r.Adjusted, note) {
			r.Adjusted = append(r.Adjusted, note)
		}
	}
}
