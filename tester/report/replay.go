package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/doc"
	"github.com/playwitness/playwitness/tester/internal/sound"
)

// ReplayText puts the outcome of playing a session's tape in words, for a terminal.
func ReplayText(r store.Replay) string {
	var lines []doc.Block
	switch pictures := plain.Count(r.Pictures, "picture"); {
	case !r.Available:
		lines = says("Not compared: %s.", r.Reason)
	case r.Identical() && r.Noise > 0:
		lines = says("Session %d replays the same: %s, none different by more than the game's own noise.", r.Session, pictures)
	case r.Identical():
		lines = says("Session %d replays to the pixel: %s, all identical.", r.Session, pictures)
	case len(r.Differing) == 0 && r.Fault == "":
		lines = says("Session %d replays the same in %d of %s.", r.Session, r.Pictures-len(r.Unsteady), pictures)
	case len(r.Differing) == 0:
		lines = differences(r, "Session %d gives the same %s, but the game fails after the last.", r.Session, pictures)
	default:
		lines = differences(r, "Session %d replays differently in %d of %s: %s.", r.Session, len(r.Differing), pictures, plain.List(r.Differing))
	}
	return doc.Document{Lead: slices.Concat(lines, circumstances(r))}.Text()
}

func (r *Report) beforeAndAfter() []doc.Block {
	lines := compared(r.Comparison)
	for _, e := range r.Effects {
		if e.WorkedIn > 0 && !e.Later {
			lines = append(lines, doc.Line{
				Label: e.Input, Row: true, Text: fmt.Sprintf("changed no picture today, and did something in session %d.", e.WorkedIn),
				Caveat: "It may only have been used at other moments. The replay of that session's inputs tells which.",
			})
		}
	}
	for _, earlier := range r.Earlier {
		lines = append(lines, compared(earlier)...)
	}
	for _, route := range r.Routes {
		l := doc.Line{Label: "The route " + route.Name, Text: strings.TrimSpace(route.Result + ". " + route.Reason), Details: route.Repair, Row: true}
		if len(route.Pairs) > 0 {
			l.Pair = pairOf(route.Pairs[0])
		}
		lines = append(lines, l)
	}
	return lines
}

// compared tells of an earlier session's inputs, replayed on this build.
func compared(c store.Replay) []doc.Block {
	var lines []doc.Block
	switch {
	case !c.Available:
		lines = says("Not compared: %s.", c.Reason)
	case c.Identical():
		lines = says("The same inputs gave identical pictures: all %d of session %d, replayed on this build. A change may lie where those inputs do not go.", c.Pictures, c.Session)
	default:
		lines = differences(c, "The inputs of session %d, replayed on this build, change %d of its %s.", c.Session, len(c.Differing), plain.Count(c.Pictures, "picture"))
	}
	if c.IdenticalSince > 0 {
		lines = append(lines, doc.Say("So did the inputs of session %d.", c.IdenticalSince))
	}
	if c.Outlived != "" {
		lines = append(lines, doc.Line{Label: fmt.Sprintf("The failure that ended session %d did not happen this time", c.Session), Text: c.Outlived})
	}
	lines = append(lines, circumstances(c)...)
	for _, p := range c.Pairs {
		l := doc.Say("%s of the pixels differ, within %dx%d at %d, %d", percent(p.Share), p.Region[2], p.Region[3], p.Region[0], p.Region[1])
		l.Label, l.Row, l.Pair = fmt.Sprintf("Session %d's picture %d", c.Session, p.Picture), true, pairOf(p)
		if p.Letter != "" {
			l.Label += " (pair " + p.Letter + ")"
		}
		lines = append(lines, l)
	}
	return lines
}

// differences says that a replay differs, and adds everything that may explain why.
func differences(r store.Replay, format string, args ...any) []doc.Block {
	parted := doc.Say(format, args...)
	if len(r.Differing) > 0 {
		parted.Text += fmt.Sprintf(" The runs part at picture %d.", r.Differing[0])
	}
	if r.Chance {
		parted.Caveat = "By then the game had drawn a different number of random numbers, so chance may be why."
	}
	lines := []doc.Block{parted}
	if r.Fault != "" {
		lines = append(lines, doc.Line{Label: "The replay was cut short", Text: r.Fault})
	}
	if r.Undelivered > 0 {
		lines = append(lines, doc.Say("%s of the replay did not arrive, which may be why.", plain.Count(r.Undelivered, "input")))
	}
	return lines
}

// circumstances says what a replay could not compare, lists its errors, and says
// whether the game's files had changed.
func circumstances(r store.Replay) (lines []doc.Block) {
	if len(r.Unsteady) > 0 {
		lines = append(lines, doc.Say("%s could not be compared: the game does not repeat there, even on one build.", pictureLabel(r.Unsteady...)))
	}
	if r.Noise > 0 {
		lines = append(lines, doc.Say("A few pixels vary from run to run, so differences in up to %.2g%% of a picture were not counted.", 100*r.Noise))
	}
	for _, change := range r.Sounds {
		lines = append(lines, doc.Line{Text: sound.Describe(change)})
	}
	for _, text := range r.Errors {
		lines = append(lines, doc.Line{Label: "Uncaught error in this replay", Text: text})
	}
	switch {
	case r.Files == store.FilesSame:
		return append(lines, doc.Say("The served files did not change since session %d.", r.Session))
	case r.Files == store.FilesChanged:
		return append(lines, doc.Line{Label: "The served files changed", Text: strings.Join(r.ChangedFiles, ", ")})
	case r.Session > 0:
		return append(lines, doc.Say("Whether the served files changed is not known."))
	}
	return lines
}

func percent(share float64) string {
	if share < 0.001 {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
