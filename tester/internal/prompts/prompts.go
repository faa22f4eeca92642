// Package prompts words what a tester is told. Each question spells out its
// own markers and no other's, so that a reply cannot echo the wrong ones.
package prompts

import (
	_ "embed" // for the templates
	"fmt"
	"strings"
	"text/template"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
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
	"count":    plain.Count,
	"describe": kept.Describe,
}).Parse(source))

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
	// First is set if there is no baseline.
	First bool
}

// Screen is what has happened since the last message.
type Screen struct {
	// Picture is the new picture's number, or zero if there is none.
	Picture int
	// Same is set if it is identical to the one before, and so not sent.
	Same bool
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

// Saw is the first question.
type Saw struct {
	Screen
	Pictures int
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
	Described  bool
	Comparison store.Replay
	// Letters name the pairs that are sent with the question.
	Letters []string
}

// Worse asks, on its own, whether anything got worse.
type Worse struct{}

// Plan is the third question.
type Plan struct {
	Pictures int
	HeldOnly []string
	Effects  []store.Effect
	// Unmeasured are the inputs that have no twin run.
	Unmeasured []string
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
