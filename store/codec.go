package store

import (
	"cmp"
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
	data, err := json.MarshalIndent(n, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("encode note: %w", err)
	}
	return append(data, '\n'), nil
}

// MarshalJSON adds the format's version, without which [ReadNote] would take
// the note for one of Hearth's.
func (n Note) MarshalJSON() ([]byte, error) {
	// Hearth rejects null where it expects an array.
	n.Observations, n.OpenQuestions = orEmpty(n.Observations), orEmpty(n.OpenQuestions)
	n.Proposals = orEmpty(slices.Clone(n.Proposals))
	for i := range n.Proposals {
		n.Proposals[i].Evidence = orEmpty(n.Proposals[i].Evidence)
	}
	n.Measured = orEmpty(n.Measured)
	n.Repeat.Differing, n.Comparison.Differing = orEmpty(n.Repeat.Differing), orEmpty(n.Comparison.Differing)
	standIn := len(n.Proposals) == 0 && !n.PlanAnswered && n.Stopped != EndedError && n.Frames > 0
	if standIn {
		n.Proposals = []honesty.Proposal{{Kind: honesty.Suggestion, Text: noPlan, Evidence: []int{1}}}
	}
	type fields Note // without this method
	return json.Marshal(struct {
		Version int `json:"formatVersion"`
		fields
		StandIn bool `json:"proposalStandsIn,omitempty"`
	}{noteVersion, fields(n), standIn})
}

// noPlan stands in for the proposals of a session that gave no answer about
// them, such as the scout's. Hearth reads an empty list as "it found nothing
// worth changing", and shows a proposal only if it cites a picture.
const noPlan = "This is no proposal. Nobody judged what is worth changing in this session, so it says nothing about that."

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
	var file noteFile
	err = json.Unmarshal(data, &file) // a field of the wrong type does not keep it from the version
	if file.Version > noteVersion {
		return nil, fmt.Errorf("it has format version %d and this Playwitness reads up to %d: upgrade to read it", file.Version, noteVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not a whole note: %w", err)
	}
	n := file.note()
	if file.lacks != "" {
		return nil, fmt.Errorf("it lacks %s", file.lacks)
	}
	if file.Version == 0 {
		n.fromHearth()
	}
	if err := n.validate(); err != nil {
		return nil, err
	}
	return &n, nil
}

// noteFile is a note as it is decoded. Each required field appears again as a
// pointer, so that a missing field can be told from a zero one. That takes one
// pass over the JSON, which matters when a history reads thousands of notes.
type noteFile struct {
	Note
	Version     int     `json:"formatVersion"`
	Session     *int    `json:"session"`
	Steps       *int    `json:"steps"`
	Frames      *int    `json:"frames"`
	StartedAt   *Time   `json:"startedAt"`
	FinishedAt  *Time   `json:"finishedAt"`
	Stopped     *Ending `json:"stopped"`
	Regression  *string `json:"regression"`
	OnTheChange struct {
		OnTheChange
		Seen    *string          `json:"seen"`
		Why     *string          `json:"why"`
		Verdict *honesty.Verdict `json:"verdict"`
	} `json:"onTheChange"`
	OpenQuestions *[]*string `json:"openQuestions"`
	Observations  *[]struct {
		honesty.Observation
		Frame *int    `json:"frame"`
		Text  *string `json:"text"`
	} `json:"observations"`
	Proposals []struct {
		honesty.Proposal
		Text *string `json:"text"`
	} `json:"proposals"`
	// StandIn is set if the one proposal is [noPlan].
	StandIn bool `json:"proposalStandsIn"`

	// lacks names the first required field that is not there.
	lacks string
}

func need[T any](f *noteFile, name string, field *T) (value T) {
	if field == nil {
		f.lacks = cmp.Or(f.lacks, name)
		return value
	}
	return *field
}

func (f *noteFile) note() Note {
	n := f.Note
	n.Session, n.Steps = need(f, "session", f.Session), need(f, "steps", f.Steps)
	n.Frames = *cmp.Or(f.Frames, &n.Steps)
	n.StartedAt, n.FinishedAt = need(f, "startedAt", f.StartedAt), need(f, "finishedAt", f.FinishedAt)
	n.Stopped, n.Regression = need(f, "stopped", f.Stopped), need(f, "regression", f.Regression)

	const whole = "a whole onTheChange"
	c := f.OnTheChange
	c.OnTheChange.Seen, c.OnTheChange.Why, c.OnTheChange.Verdict = need(f, whole, c.Seen), need(f, whole, c.Why), need(f, whole, c.Verdict)
	n.OnTheChange = c.OnTheChange

	n.OpenQuestions, n.Observations = []string{}, []honesty.Observation{}
	for _, q := range need(f, "openQuestions", f.OpenQuestions) {
		n.OpenQuestions = append(n.OpenQuestions, need(f, "openQuestions", q))
	}
	for _, o := range need(f, "observations", f.Observations) {
		const name = "an observation's frame or text"
		o.Observation.Frame, o.Observation.Text = need(f, name, o.Frame), need(f, name, o.Text)
		n.Observations = append(n.Observations, o.Observation)
	}
	if f.Proposals != nil {
		n.Proposals = []honesty.Proposal{}
	}
	for _, p := range f.Proposals {
		p.Proposal.Text = need(f, "a proposal's text", p.Text)
		if !f.StandIn {
			n.Proposals = append(n.Proposals, p.Proposal)
		}
	}
	return n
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
