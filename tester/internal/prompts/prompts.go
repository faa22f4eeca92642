// Package prompts words what a tester is told. Each question spells out its
// own markers and no other's, so that a reply cannot echo the wrong ones.
package prompts

import (
	_ "embed" // for the templates
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/sound"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

//go:embed prompts.tmpl
var source string

// maxQuoted bounds one piece of text from a game or an earlier session.
const maxQuoted = 600

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"line":     func(s any) string { return plain.Clip(plain.Line(fmt.Sprint(s)), maxQuoted) },
	"numbers":  plain.List[int],
	"names":    plain.List[string],
	"sound":    sound.Describe,
	"letters":  letters,
	"past":     honesty.WithoutPictures,
	"previous": func(n int) int { return n - 1 },
	"count":    plain.Count,
	"describe": kept.Describe,
}).Parse(source))

// letters names the pairs that are sent with a question.
func letters(pairs []store.Pair) (all []string) {
	for _, p := range pairs {
		if p.Letter != "" {
			all = append(all, p.Letter)
		}
	}
	slices.Sort(all)
	return all
}

// Prompt is one of the types in this package.
type Prompt interface{ template() string }

// Render returns the prompt's text.
func Render(p Prompt) (string, error) {
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, p.template(), p); err != nil {
		return "", fmt.Errorf("word the prompt: %w", err)
	}
	return strings.TrimSpace(b.String()), nil
}

// Briefing is the standing instructions. It holds no earlier verdict.
type Briefing struct {
	Memory        string
	OpenQuestions []string
	// Stated is the owner's own account of the change, and Changes the project's.
	Stated  string
	Changes []store.Change
	Focus   string
	Goal    *store.Goal
	// First is set if there is no baseline.
	First bool
}

// Screen is what has happened since the last message.
type Screen struct {
	// Picture is the new picture's number, or zero if there is none.
	Picture int
	// SameAs is an earlier picture that it is identical to, so that it is not sent.
	SameAs int
	// Between are the pictures from the middle of the last turn.
	Between []int
	// Timing says how long waits took, and what was shortened.
	Timing []string
	// Sounds names those that started in the last turn.
	Sounds string
	// Rewind is set if the last turn began with one.
	Rewind *store.Rewind
	// Arrived is set if the goal has just been reached.
	Arrived bool
	// Missed is what did not arrive.
	Missed []turn.Miss
	// Dialogs are the words of the game's dialogs, which no picture shows.
	Dialogs []string
	// Tool is what the tool has newly blocked, stood in for or left on real time.
	Tool []adapter.Incident
	// Placed names where the tester has just been put.
	Placed string
}

// Turn asks what to play.
type Turn struct {
	Screen
	turn.Offer
	// First is set on the first turn, which lists the game's states.
	First bool
	Left  int
	// Resumed is set if the session began where an earlier one got to.
	Resumed bool
}

// Listed returns the names to list. Guesses are listed only once, since they may
// have nothing to do with the game.
func (t Turn) Listed() []turn.Control {
	return slices.DeleteFunc(t.Declared(), func(c turn.Control) bool { return c.Guessed && !t.First })
}

// Phone reports whether the pointer is a finger.
func (t Turn) Phone() bool { return t.Device == adapter.DevicePhone }

// ReadsText reports whether a part can wait for text.
func (t Turn) ReadsText() bool { return t.Senses.Has(adapter.SenseText) }

// Saw is the first question.
type Saw struct {
	Screen
	Pictures int
	Goal     *store.Goal
	Rewound  bool
	// Failure is what cut play short, if anything did.
	Failure *store.Failure
	Again   bool
}

// Change is the second question.
type Change struct {
	// Baseline is zero in a first session, which is not asked for a verdict.
	Baseline     int
	Verdict      honesty.Verdict
	Why          string
	Observations []honesty.Observation
	// Described is set if the briefing told of a change.
	Described bool
	store.Measurements
	// Unchanged is set if a picture that is the same on both builds is sent with the question.
	Unchanged bool
}

// Worse asks, on its own, whether anything got worse.
type Worse struct{}

// Plan is the third question.
type Plan struct {
	Pictures int
	HeldOnly []string
	Effects  []store.Effect
	// NotThere is set if it has said that the described change is not there.
	NotThere bool
	// Missed are the names that never arrived.
	Missed []string
	Again  bool
}

// Memory is the fourth question.
type Memory struct {
	PlacedFrom int
	// Dropped counts the claims that were dropped or unread.
	Dropped int
}

func (Briefing) template() string { return "briefing" }
func (Turn) template() string     { return "turn" }
func (Saw) template() string      { return "saw" }
func (Change) template() string   { return "change" }
func (Worse) template() string    { return "worse" }
func (Plan) template() string     { return "plan" }
func (Memory) template() string   { return "memory" }
