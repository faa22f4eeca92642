package sweep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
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
	Profile      Profile  `json:"profile"`
	Ignore       []string `json:"ignore,omitempty"`

	prove.Repro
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
	case f.ReproVersion > reproVersion || !f.Failure.Kind.Known():
		return nil, malformedf("the repro is from a newer Playwitness (format %d, kind %q): upgrade this one", f.ReproVersion, f.Failure.Kind)
	case f.Reproduced < 0 || f.Reproduced > f.Tries:
		return nil, malformedf("damaged repro: %d of %d replays showed its failure", f.Reproduced, f.Tries)
	case f.Moment != nil && (f.Moment.Steps < 0 || f.Moment.Steps > len(f.Steps)):
		return nil, malformedf("damaged repro: the moment before the failure is at step %d of %d", f.Moment.Steps, len(f.Steps))
	}
	f.Open.Settled = true // as ReadTape leaves it, so that it plays on the machine where it was found
	return &f, classify(ErrFormat, f.Profile.Validate())
}
