package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	noteVersion  = 1
	maxNoteBytes = 32 << 20
	// maxFrames is a hundred times the longest session.
	maxFrames = 100_000
)

// Time is a moment, stored in UTC with milliseconds so that two compare as
// strings, which is how Hearth compares them.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	return json.Marshal(t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

// Encode returns the note as a file's content, in the current format.
func (n Note) Encode() ([]byte, error) {
	// Hearth rejects null where it expects an array.
	n.Observations, n.OpenQuestions = orEmpty(n.Observations), orEmpty(n.OpenQuestions)
	n.Proposals = orEmpty(slices.Clone(n.Proposals))
	for i := range n.Proposals {
		n.Proposals[i].Evidence = orEmpty(n.Proposals[i].Evidence)
	}
	n.Measured = orEmpty(n.Measured)
	n.Repeat.Differing, n.Comparison.Differing = orEmpty(n.Repeat.Differing), orEmpty(n.Comparison.Differing)
	data, err := json.MarshalIndent(struct {
		Version int `json:"formatVersion"`
		Note
	}{noteVersion, n}, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("encode note: %w", err)
	}
	return append(data, '\n'), nil
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// ReadNote reads a note, ours or Hearth's, whole or not at all. The error says
// why it is unreadable.
func ReadNote(r io.Reader) (*Note, error) {
	data, err := plain.Read(r, maxNoteBytes)
	if err != nil {
		return nil, err
	}
	var fields required
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, fmt.Errorf("it is not a whole note: %w", err)
	}
	if fields.Version > noteVersion {
		return nil, fmt.Errorf("it has format version %d and this Playwitness reads up to %d: upgrade to read it", fields.Version, noteVersion)
	}
	if name := fields.missing(); name != "" {
		return nil, fmt.Errorf("it lacks %s", name)
	}
	var n Note
	if err := json.Unmarshal(data, &n); err != nil {
		return nil, fmt.Errorf("it is not a whole note: %w", err)
	}
	if fields.Frames == nil {
		n.Frames = n.Steps
	}
	if fields.Version == 0 {
		n.fromHearth()
	}
	if err := n.validate(); err != nil {
		return nil, err
	}
	return &n, nil
}

// required tells a field that is absent or null from one that is zero.
type required struct {
	Version                        int `json:"formatVersion"`
	Session, Steps, Frames         *int
	StartedAt, FinishedAt, Stopped *string
	Regression                     *string
	OnTheChange                    struct{ Seen, Why, Verdict *string }
	OpenQuestions                  []*string
	Proposals                      []struct{ Text *string }
	Observations                   []struct {
		Frame *int
		Text  *string
	}
}

func (r required) missing() string {
	name := ""
	need := func(field string, present bool) {
		if !present && name == "" {
			name = field
		}
	}
	need("session", r.Session != nil)
	need("steps", r.Steps != nil)
	need("startedAt", r.StartedAt != nil)
	need("finishedAt", r.FinishedAt != nil)
	need("stopped", r.Stopped != nil)
	need("regression", r.Regression != nil)
	need("a whole onTheChange", r.OnTheChange.Seen != nil && r.OnTheChange.Why != nil && r.OnTheChange.Verdict != nil)
	need("openQuestions", r.OpenQuestions != nil && !slices.Contains(r.OpenQuestions, nil))
	need("observations", r.Observations != nil)
	for _, o := range r.Observations {
		need("an observation's frame or text", o.Frame != nil && o.Text != nil)
	}
	for _, p := range r.Proposals {
		need("a proposal's text", p.Text != nil)
	}
	return name
}

// fromHearth fills in what Hearth leaves implicit, or stores as prose.
func (n *Note) fromHearth() {
	for _, unanswered := range []string{"The tester did not say", "The session ended early, so nothing", "Whether anything got worse could not"} {
		if strings.HasPrefix(n.Regression, unanswered) {
			n.Regression = ""
		}
	}
	n.ByHearth, n.Player = true, backend.PlayerModel
	n.SawAnswered = n.Stopped != EndedError || len(n.Observations) > 0
	n.PlanAnswered = n.Stopped != EndedError && n.Proposals != nil || len(n.Proposals) > 0
	unmeasured := Replay{Reason: "Hearth played this session, and keeps no tape"}
	n.Repeat, n.Comparison = unmeasured, unmeasured
}

func (n *Note) validate() error {
	verdict := n.OnTheChange.Verdict
	switch {
	case n.Stopped == EndedUnreadable || verdict == honesty.Unreadable:
		return errors.New("it is itself marked as unreadable")
	case !slices.Contains([]Ending{EndedDone, EndedBudget, EndedUser, EndedError}, n.Stopped):
		return fmt.Errorf("it has the unknown ending %.40q", n.Stopped)
	case !verdict.Given() && verdict != honesty.FirstSession && verdict != honesty.Unclear:
		return fmt.Errorf("it has the unknown verdict %.40q", verdict)
	case n.Frames < 0 || n.Frames > maxFrames || n.Steps < 0:
		return fmt.Errorf("it claims %d turns and %d pictures", n.Steps, n.Frames)
	}
	for _, o := range n.Observations {
		if o.Reached != "" && o.Reached != honesty.Played && o.Reached != honesty.Placed {
			return fmt.Errorf("an observation was reached in the unknown way %.40q", o.Reached)
		}
	}
	for _, p := range n.Proposals {
		if p.Kind != honesty.Bug && p.Kind != honesty.Suggestion {
			return fmt.Errorf("it has a proposal of the unknown kind %.40q", p.Kind)
		}
	}
	return nil
}
