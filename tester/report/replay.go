package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

// ReplayText puts the outcome of playing a session's tape in words, for a terminal.
func ReplayText(r store.Replay) string {
	var lines []line
	switch pictures := plain.Count(r.Pictures, "picture"); {
	case !r.Available:
		lines = says("Not compared: %s.", r.Reason)
	case r.Identical():
		lines = says("Session %d replays to the pixel: %s, all identical.", r.Session, pictures)
	case len(r.Differing) == 0:
		lines = differences(r, "Session %d gives the same %s, but the game fails after the last.", r.Session, pictures)
	default:
		lines = differences(r, "Session %d replays differently in %d of %s: %s.", r.Session, len(r.Differing), pictures, plain.List(r.Differing))
	}
	var b strings.Builder
	for _, l := range slices.Concat(lines, circumstances(r)) {
		l.write(&b, "")
	}
	return b.String()
}

func (r *Report) beforeAndAfter() []line {
	c := r.Comparison
	var lines []line
	switch {
	case !c.Available:
		lines = says("Not compared: %s.", c.Reason)
	case c.Identical():
		lines = says("The same inputs gave identical pictures: all %d of session %d, replayed on this build. A change may lie where those inputs do not go.", c.Pictures, c.Session)
	default:
		lines = differences(c, "The inputs of session %d, replayed on this build, change %d of its %s.", c.Session, len(c.Differing), plain.Count(c.Pictures, "picture"))
	}
	if c.IdenticalSince > 0 {
		lines = append(lines, say("So did the inputs of session %d.", c.IdenticalSince))
	}
	if c.Outlived != "" {
		lines = append(lines, line{label: fmt.Sprintf("The failure that ended session %d did not happen this time", c.Session), text: c.Outlived})
	}
	lines = append(lines, circumstances(c)...)
	for i, p := range c.Pairs {
		l := say("%s of the pixels differ, within %dx%d at %d, %d", percent(p.Share), p.Region[2], p.Region[3], p.Region[0], p.Region[1])
		l.label, l.row, l.pair = fmt.Sprintf("Session %d's picture %d", c.Session, p.Picture), true, &c.Pairs[i]
		if p.Letter != "" {
			l.label += " (pair " + p.Letter + ")"
		}
		lines = append(lines, l)
	}
	return lines
}

// differences follows a sentence on a replay that differs with all that may explain it.
func differences(r store.Replay, format string, args ...any) []line {
	parted := say(format, args...)
	if len(r.Differing) > 0 {
		parted.text += fmt.Sprintf(" The runs part at picture %d.", r.Differing[0])
	}
	if r.Chance {
		parted.caveat = "By then the game had drawn a different number of random numbers, so chance may be why."
	}
	lines := []line{parted}
	if r.Fault != "" {
		lines = append(lines, line{label: "The replay was cut short", text: r.Fault})
	}
	if r.Undelivered > 0 {
		lines = append(lines, say("%s of the replay did not arrive, which may be why.", plain.Count(r.Undelivered, "input")))
	}
	return lines
}

// circumstances tells of a replay's errors and of the files that it ran on.
func circumstances(r store.Replay) (lines []line) {
	for _, text := range r.Errors {
		lines = append(lines, line{label: "Uncaught error in this replay", text: text})
	}
	switch {
	case r.Files == store.FilesSame:
		return append(lines, say("The served files did not change since session %d.", r.Session))
	case r.Files == store.FilesChanged:
		return append(lines, line{label: "The served files changed", text: strings.Join(r.ChangedFiles, ", ")})
	case r.Session > 0:
		return append(lines, say("Whether the served files changed is not known."))
	}
	return lines
}

func percent(share float64) string {
	if share < 0.001 {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
