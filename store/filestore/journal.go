package filestore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

const (
	maxLogTail = 64 << 20
	maxLogLine = 8 << 20
)

// logLine is a line of Hearth's journal or of a chat.
type logLine struct {
	TS string `json:"ts"`

	Summary string          `json:"summary"`
	Command string          `json:"command"`
	Detail  json.RawMessage `json:"detail"`
	OK      *bool           `json:"ok"`

	Role string `json:"role"`
	Text string `json:"text"`
}

// An interpreter returns a line's entry, without its time, and whether such a
// line is a change at all.
type interpreter func(logLine) (entry, bool)

func (l logLine) command() (entry, bool) {
	text := cmp.Or(strings.TrimSpace(l.Summary), l.Command)
	if facts := scalars(l.Detail); len(facts) > 0 {
		text += " (" + strings.Join(facts, ", ") + ")"
	}
	return entry{kind: store.ChangeCommand, text: text, failed: l.OK != nil && !*l.OK}, true
}

func (l logLine) request() (entry, bool) {
	return entry{kind: store.ChangeChat, text: l.Text}, strings.EqualFold(l.Role, "user")
}

// scalars returns an object's strings, numbers and booleans as "name: value",
// in the order they were written.
func scalars(object json.RawMessage) []string {
	dec := json.NewDecoder(bytes.NewReader(object))
	dec.UseNumber()
	if open, _ := dec.Token(); open != json.Delim('{') {
		return nil
	}
	var facts []string
	for dec.More() {
		var value any
		name, err := dec.Token()
		if err == nil {
			err = dec.Decode(&value)
		}
		if err != nil {
			break
		}
		switch value.(type) {
		case string, json.Number, bool:
			facts = append(facts, fmt.Sprintf("%v: %v", name, value))
		}
	}
	return facts
}

// readLog adds the changes in the log at path to found.
func readLog(ctx context.Context, path string, interpret interpreter, found *recent) error {
	f, err := disk.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read

	log := logReader{interpret: interpret, found: found}
	if err := errors.Join(log.read(ctx, f), log.gap); err != nil {
		return fmt.Errorf("changes may be missing from %s: %w", path, err)
	}
	return nil
}

type logReader struct {
	interpret interpreter
	found     *recent

	// gap is the latest part that could not be read. Logs are in order of time,
	// so it stops mattering at an old entry, or after maxChanges newer ones.
	gap      error
	afterGap int
}

func (r *logReader) read(ctx context.Context, f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	start := max(0, info.Size()-maxLogTail)
	lines := bufio.NewReader(plain.Decode(io.NewSectionReader(f, start, info.Size()-start)))
	for number := 1; ctx.Err() == nil; number++ {
		line, err := nextLine(lines)
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		if problem := r.take(line); problem != nil && (!last || !isTorn(line)) {
			r.gap, r.afterGap = gapAt(number, start, problem), 0
		}
		if last {
			return nil
		}
	}
	return ctx.Err()
}

func gapAt(line int, start int64, problem error) error {
	if start > 0 {
		return fmt.Errorf("only its last %d MiB are read, and in line %d of those: %w", maxLogTail>>20, line, problem)
	}
	return fmt.Errorf("line %d: %w", line, problem)
}

// take adds the change on a line, if it has one, or says why it cannot tell.
func (r *logReader) take(line []byte) error {
	if len(line) > maxLogLine {
		return fmt.Errorf("it is longer than the limit of %d MiB", maxLogLine>>20)
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	var l logLine
	err := json.Unmarshal(line, &l)
	e, isChange := r.interpret(l)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); !isChange && (err == nil || mistyped) {
		return nil // other roles have other shapes
	} else if err != nil {
		return err
	}
	e.at, err = time.Parse(time.RFC3339, strings.Replace(l.TS, " ", "T", 1))
	if err != nil {
		return fmt.Errorf(`its "ts" is %.40q, and not a time such as 2026-03-02T10:00:00Z`, l.TS)
	}
	r.found.add(e)
	r.afterGap++
	if r.afterGap >= maxChanges || !e.at.After(r.found.since) {
		r.gap = nil
	}
	return nil
}

// isTorn reports whether line is the beginning of a JSON value.
func isTorn(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) && len(line) <= maxLogLine
}

// nextLine consumes a line of any length, and keeps little more than maxLogLine
// bytes of it.
func nextLine(r *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.ReadSlice('\n')
		if len(line) <= maxLogLine {
			line = append(line, part...)
		}
	}
	return line, err
}
