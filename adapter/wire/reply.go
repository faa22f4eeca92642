package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/gamestate"
	"github.com/playwitness/playwitness/internal/plain"
)

// Limits on what a reply holds. They bound what a short line can grow into
// when it is decoded, flattened or padded.
const (
	maxDepth     = 64
	maxObjects   = 200_000
	maxValues    = 200_000
	maxNameBytes = 16 << 20
	maxMapSide   = 2048
)

// reply is a struct that embeds a status.
type reply interface{ outcome() *status }

// status is what every reply says.
type status struct {
	OK     *bool  `json:"ok"`
	Error  string `json:"error"`
	Crash  bool   `json:"crash"`
	Source string `json:"source"`
	Trace  string `json:"trace"`
}

func (s *status) outcome() *status { return s }

func (s *status) ok() bool { return *s.OK && !s.Crash }

// raised reports whether the failure is an error in the game's code, as
// opposed to a request that the game chose to refuse.
func (s *status) raised() bool { return !s.ok() && (s.Crash || s.Trace != "") }

func (s *status) message() string { return cmp.Or(s.Error, "no reason was given") }

// summary is the message, fit to be part of an error of ours.
func (s *status) summary() string {
	if s.Source == "" {
		return brief(s.message())
	}
	return brief(s.message()) + " (" + brief(s.Source) + ")"
}

func brief(text string) string { return plain.Clip(plain.Line(text), 300) }

func (s *status) incident() adapter.Incident {
	return adapter.Incident{Kind: adapter.IncidentError, Text: s.message(), Source: s.Source, Stack: s.Trace}
}

var errRefused = errors.New("the game refused")

// err returns nil for a success, a fault of the given kind for an error that
// the game raised, and the tool's error for a refusal.
func (s *status) err(cmd string, kind adapter.FaultKind) error {
	switch {
	case s.ok():
		return nil
	case !s.raised():
		return fmt.Errorf("%w %q: %s", errRefused, cmd, s.summary())
	}
	return &adapter.Fault{Kind: kind, Text: s.summary()}
}

// decode reads one line as a reply.
func decode(line []byte, into reply) error {
	if !bytes.HasPrefix(line, []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	line, err := standardize(line)
	if err != nil {
		return err
	}
	err = json.Unmarshal(line, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Errorf("in %q, %s is wanted and there is a JSON %s", field, describe(wrong.Type), wrong.Value)
	}
	if err != nil {
		return err
	}
	if into.outcome().OK == nil {
		return errors.New(`it has no "ok"`)
	}
	return nil
}

// describe names a Go type as the author of a game knows it.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a number"
}

// Python writes NaN and Infinity into JSON, and Lua and Godot nan and inf. A
// stat that has become one is a finding, so each is carried through
// encoding/json as a number that no encoder writes.
const (
	nan      = "0e999"
	infinity = "1e999"
)

// standardize replaces NaN and Infinity in a line, so that it is standard JSON. It
// refuses a line that is nested too deeply or has too many objects.
func standardize(line []byte) ([]byte, error) {
	var out []byte
	copied, depth, objects := 0, 0, 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '"':
			for i++; i < len(line) && line[i] != '"'; i++ {
				if line[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
			objects++
			if depth > maxDepth {
				return nil, fmt.Errorf("it is nested deeper than the limit of %d", maxDepth)
			}
			if objects > maxObjects {
				return nil, fmt.Errorf("it has more objects and arrays than the limit of %d", maxObjects)
			}
		case '}', ']':
			depth--
		case 'n', 'N', 'i', 'I':
			if size, standIn := nonFinite(line[i:]); size > 0 && i > 0 && strings.IndexByte(":,[- \t", line[i-1]) >= 0 {
				out = append(append(out, line[copied:i]...), standIn...)
				copied = i + size
			}
		}
	}
	if copied == 0 {
		return line, nil
	}
	return append(out, line[copied:]...), nil
}

// nonFinite returns the length and the stand-in of the word that starts text.
func nonFinite(text []byte) (size int, standIn string) {
	for _, word := range [...]struct{ spelling, standIn string }{{"nan", nan}, {"infinity", infinity}, {"inf", infinity}} {
		n := len(word.spelling)
		if len(text) > n && strings.EqualFold(string(text[:n]), word.spelling) && strings.IndexByte(",]} \t", text[n]) >= 0 {
			return n, word.standIn
		}
	}
	return 0, ""
}

// number is a JSON number that may be NaN or infinite. Null counts as left out.
type number float64

// coordinate is a number for which null is NaN, as JavaScript writes it.
type coordinate number

func (c *coordinate) UnmarshalJSON(text []byte) error {
	*c = coordinate(math.NaN())
	return (*number)(c).UnmarshalJSON(text)
}

func (n *number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	f, ok := parseNumber(string(text))
	if !ok {
		return &json.UnmarshalTypeError{Value: "value of another type", Type: reflect.TypeFor[float64]()}
	}
	*n = number(f)
	return nil
}

func parseNumber(text string) (float64, bool) {
	if strings.TrimPrefix(text, "-") == nan {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// readState flattens a game's state into its world.
func readState(raw *json.RawMessage, w *adapter.World) error {
	if raw == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(*raw))
	decoder.UseNumber()
	var state any
	if err := decoder.Decode(&state); err != nil {
		return err
	}
	var size stateSize
	state = size.convert(state, 0)
	if size.values > maxValues || size.nameBytes > maxNameBytes {
		return fmt.Errorf("the state is above the limit of %d values, or of %d MiB for their names", maxValues, maxNameBytes>>20)
	}
	w.Stats, w.Labels = gamestate.Flatten(state)
	return nil
}

// stateSize is what a state will take when it is flat.
type stateSize struct{ values, nameBytes int64 }

// convert turns the numbers in v into floats, and counts v under a name of
// the given length.
func (s *stateSize) convert(v any, name int) any {
	s.values++
	s.nameBytes += int64(name)
	switch v := v.(type) {
	case json.Number:
		f, _ := parseNumber(string(v)) // the decoder has checked its form
		return f
	case []any:
		for i, item := range v {
			v[i] = s.convert(item, name+len(".0"))
		}
	case map[string]any:
		for key, item := range v {
			v[key] = s.convert(item, name+len(".")+len(key))
		}
	}
	return v
}

// tileMap returns the rows as a map of at least cols by rows cells, padded
// with spaces.
func tileMap(tiles []string, cols, rows number) (*adapter.Map, error) {
	for _, row := range tiles {
		cols = max(cols, number(utf8.RuneCountInString(row)))
	}
	rows = max(rows, number(len(tiles)))
	if !cols.within(0, maxMapSide) || !rows.within(0, maxMapSide) {
		return nil, fmt.Errorf("the map is %vx%v cells, and the limit is %d each way", cols, rows, maxMapSide)
	}
	m := &adapter.Map{CellSize: 1, Cols: int(cols), Rows: int(rows)}
	if len(tiles) > 0 {
		m.Tiles = make([]string, m.Rows)
		copy(m.Tiles, tiles)
	}
	for i, row := range m.Tiles {
		m.Tiles[i] += strings.Repeat(" ", m.Cols-utf8.RuneCountInString(row))
	}
	return m, nil
}

// within is false for NaN.
func (n number) within(low, high number) bool { return low <= n && n <= high }
