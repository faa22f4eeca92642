package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

// section is a heading of the report with what stands under it. The sentences
// are written once, as sections, and each format only lays them out.
type section struct {
	id, title string
	lines     []line
}

// line is a sentence or a row. Its strings are unescaped, and may hold
// anything that a game or a model said.
type line struct {
	// label, if any, leads the text: "Why", "Picture 3".
	label, text string
	// row is set for an entry in a list.
	row bool
	// caveat is shown right beside the line.
	caveat string
	// pictures are those of this session that the line rests on.
	pictures []int
	// item is the id of the plan's item that the line shows.
	item string
	// pair is the before and after that the line describes.
	pair *store.Pair
}

const (
	bugsTitle        = "Bugs: what it watched go wrong"
	preferencesTitle = "Preferences: only its taste, as it cannot judge fun"

	cannotKnow = "What this cannot know: it is one path through the game, seen as still pictures by a poor player. " +
		"It says nothing of sound, timing or feel, of the parts never reached, or of whether the game is fun."
)

// sections returns every section, whatever the session found: a heading that
// comes only with bad news teaches a reader to skim.
func (r *Report) sections() []section {
	all := []section{
		{"ending", "How the session ended", r.ending()},
		{"verdict", "The verdict on your last change", r.verdict()},
		{"worse", "Did anything get worse", r.worse()},
		{"where", "Where it played", r.whereItPlayed()},
		{"saw", "What it saw", r.saw()},
		{"questions", "What it could not work out", r.questions()},
		{"measured", "Measured: facts from the game", r.facts()},
		{"comparison", "Measured: before and after", r.beforeAndAfter()},
		{"inputs", "Measured: what the inputs did", r.inputs()},
		{"dropped", "What was left out", r.dropped()},
		{"bugs", bugsTitle, r.plan(honesty.Bug)},
		{"preferences", preferencesTitle, r.plan(honesty.Suggestion)},
	}
	if !r.noted() {
		for i := range all[1:] {
			all[i+1].lines = says("Not known: there is no note to read.")
		}
	}
	return all
}

func (r *Report) title() string { return fmt.Sprintf("Playtest session %d", r.Session) }

func say(format string, args ...any) line { return line{text: fmt.Sprintf(format, args...)} }

func says(format string, args ...any) []line { return []line{say(format, args...)} }

// pictureList writes "picture 3" or "pictures 1, 4 to 9 and 12".
func pictureList(pictures []int) string {
	var runs []string
	for i := 0; i < len(pictures); i++ {
		last := i
		for last+1 < len(pictures) && pictures[last+1] == pictures[last]+1 {
			last++
		}
		run := strconv.Itoa(pictures[i])
		if last-i >= 2 {
			run, i = run+" to "+strconv.Itoa(pictures[last]), last
		}
		runs = append(runs, run)
	}
	if len(pictures) == 1 {
		return "picture " + runs[0]
	}
	return "pictures " + plain.List(runs)
}

// pictureLabel is [pictureList] at the start of a line.
func pictureLabel(pictures ...int) string {
	return "P" + strings.TrimPrefix(pictureList(pictures), "p")
}
