package sweep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	reproVersion = 1
	// maxFileBytes bounds a repro file or a report that is read.
	maxFileBytes = 64 << 20
)

// reproFile is a tape with all that it takes to judge it again. docs/formats.md describes it.
type reproFile struct {
	ReproVersion int      `json:"reproVersion"`
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Words        []string `json:"words"`
	Failure      failure  `json:"failure"`
	// Reproduced of Tries replays showed the failure when it was found.
	Reproduced int `json:"reproduced"`
	Tries      int `json:"tries"`
	// Moment is absent if no step is known to lead to the failure.
	Moment *moment `json:"before,omitempty"`
	// Others are the other failures that the tape is known to show.
	Others      []failure `json:"others,omitempty"`
	FirstScreen []string  `json:"firstScreen,omitempty"`
	CanvasOnly  bool      `json:"canvasOnly,omitempty"`
	Profile     Profile   `json:"profile"`
	Ignore      []string  `json:"ignore,omitempty"`

	adapter.Tape
}

func (f *reproFile) target() target {
	return target{failure: f.Failure, anyPlace: true, others: f.Others, firstScreen: f.FirstScreen, canvasOnly: f.CanvasOnly}
}

// misses is how many replays must miss the failure for it to be gone: for a
// flaky one, as many as should have shown it ten times.
func (f *reproFile) misses() int {
	const expected = 10
	switch f.Reproduced {
	case 0:
		return flakyTries
	case f.Tries:
		return tries
	}
	return int(expected * min(float64(f.Tries)/float64(f.Reproduced), flakyTries))
}

// unfit says why the repro can never show that its failure is gone, if it cannot.
func (f *reproFile) unfit() string {
	switch {
	case f.Reproduced == 0 && (f.Tries > 0 || f.Failure.Kind.lasts()):
		return "no replay has ever shown its failure, so one that does not shows nothing"
	case f.Moment == nil && len(f.Steps) > f.SetupSteps:
		return "it does not hold the moment before its failure: sweep again for one that does"
	}
	return ""
}

// readFile tells a file that is too large from one that could not be read.
func readFile(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(plain.Decode(r), maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, malformedf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	return data, err
}

func readRepro(r io.Reader) (*reproFile, error) {
	data, err := readFile(r)
	if err != nil {
		return nil, fmt.Errorf("read repro: %w", err)
	}
	if _, err := adapter.ReadTape(bytes.NewReader(data)); err != nil {
		return nil, classify(ErrFormat, err)
	}
	var f reproFile
	switch err := json.Unmarshal(data, &f); {
	case err != nil:
		return nil, malformedf("damaged repro: %w", err)
	case f.ReproVersion == 0:
		return nil, malformedf("this tape names no failure: verify takes the tape of a sweep's finding, and replay a session's")
	case f.ReproVersion > reproVersion || f.Failure.Kind.severity() == "":
		return nil, malformedf("the repro is from a newer Playwitness (format %d, kind %q): upgrade this one", f.ReproVersion, f.Failure.Kind)
	case f.Reproduced < 0 || f.Reproduced > f.Tries:
		return nil, malformedf("damaged repro: %d of %d replays showed its failure", f.Reproduced, f.Tries)
	case f.Moment != nil && (f.Moment.Steps < 0 || f.Moment.Steps > len(f.Steps)):
		return nil, malformedf("damaged repro: the moment before the failure is at step %d of %d", f.Moment.Steps, len(f.Steps))
	}
	return &f, classify(ErrFormat, f.Profile.Validate())
}
