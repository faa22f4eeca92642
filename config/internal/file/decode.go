package file

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/keys"
)

// decoder stores nodes in Go values. The library parses the file and gives the
// positions, but its own decoder cannot do this job. It turns 007 into 7, takes
// a key in one spelling only, and cannot fill in variables.
type decoder struct {
	path string
	vars map[string]string
	// late are the variables that get their value after loading. If there are
	// any, texts keep all their variables, to be filled in in one pass.
	late []string
	// undefined is the first variable that has no value.
	undefined error
}

// decode stores n in what into points to. A struct's key is its field's name,
// or the names in the field's yaml tag, which | separates.
func (d *decoder) decode(n *node, into any) error {
	return d.store(n, reflect.ValueOf(into).Elem(), "this")
}

func (d *decoder) store(n *node, v reflect.Value, key string) error {
	switch {
	case n.kind == null:
		return nil
	case v.Type() == reflect.TypeFor[*node]():
		v.Set(reflect.ValueOf(n))
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.store(n, v.Elem(), key)
	case reflect.Struct:
		return d.storeStruct(n, v)
	case reflect.Map:
		return d.storeMap(n, v, key)
	case reflect.Slice:
		return d.storeSlice(n, v, key)
	}
	if n.kind != scalar {
		return d.errorf(n, "%s takes one value, not a list or keys. If it is text, quote it", key)
	}
	return d.storeScalar(n, v, key)
}

func (d *decoder) storeStruct(n *node, v reflect.Value) error {
	fields, names := fieldsOf(v.Type())
	if n.kind != mapping {
		return d.errorf(n, "this takes keys, as in {%s: ...}, with a space after each colon. They are %s", names[0], plain.List(names))
	}
	set := map[string]int{}
	for _, e := range n.entries {
		f, ok := fields[fold(e.key.text)]
		if !ok {
			return d.unknown(e, "key", names)
		}
		if line, twice := set[f.Name]; twice {
			return d.errorf(e.key, "%s is already set on line %d: keep one of the two", e.key.text, line)
		}
		set[f.Name] = e.key.line
		if err := d.store(e.value, v.FieldByIndex(f.Index), e.key.text); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf returns a struct's fields by their folded keys, and their names as written.
func fieldsOf(t reflect.Type) (fields map[string]reflect.StructField, names []string) {
	fields = map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		if tag := f.Tag.Get("yaml"); f.IsExported() && !f.Anonymous && tag != "-" {
			spellings := strings.Split(cmp.Or(tag, strings.ToLower(f.Name)), "|")
			names = append(names, spellings[0])
			for _, spelling := range spellings {
				fields[fold(spelling)] = f
			}
		}
	}
	return fields, names
}

func (d *decoder) storeMap(n *node, v reflect.Value, key string) error {
	if n.kind != mapping {
		return d.errorf(n, "%s takes names with their values, as in {name: value}", key)
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range n.entries {
		if e.value.kind == null {
			return d.noValue(e)
		}
		value := reflect.New(v.Type().Elem()).Elem()
		if err := d.store(e.value, value, e.key.text); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(e.key.text), value)
	}
	return nil
}

// storeSlice takes a lone value for a list of one.
func (d *decoder) storeSlice(n *node, v reflect.Value, key string) error {
	items := n.items
	if n.kind != list {
		items = []*node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.store(item, v.Index(i), key); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) storeScalar(n *node, v reflect.Value, key string) error {
	if v.Type() == reflect.TypeFor[string]() && d.late != nil {
		d.checkDefined(n)
		v.SetString(n.text)
		return nil
	}
	text, ok := d.expand(n, n.text)
	if !ok {
		return nil
	}
	value, takes := convert(text, v.Type())
	if takes != "" {
		return d.errorf(n, "%s is %q, but takes %s", key, plain.Clip(text, 60), takes)
	}
	v.Set(reflect.ValueOf(value).Convert(v.Type()))
	return nil
}

// convert returns text as a value of type t, or else what t takes.
func convert(text string, t reflect.Type) (value any, takes string) {
	ok := true
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case t == reflect.TypeFor[keys.Key]():
		value, ok = keys.Parse(text)
		takes = "a key: one character, or a name such as Space, Enter or ArrowLeft"
	case t == reflect.TypeFor[time.Duration]():
		d, err := plain.Duration(word)
		value, ok, takes = d, err == nil && d >= 0, "a time with its unit, which is ms, s, m or h, such as 3s or 1.5m"
	case t == reflect.TypeFor[Bytes]():
		value, ok = parseBytes(word)
		takes = "a size with its unit, which is MB or GB, such as 512MB or 6GB"
	case t == reflect.TypeFor[share]():
		value, ok = parseShare(word)
		takes = "a percentage with its sign, such as 0.1%"
	case t == reflect.TypeFor[statValue]() && (word == "true" || word == "false"):
		value = map[string]float64{"true": 1}[word]
	case t.Kind() == reflect.Bool:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, word)
		value, ok, takes = i%2 == 1, i >= 0, "true or false"
	case t.Kind() == reflect.Int:
		i, err := strconv.Atoi(word)
		value, ok, takes = i, err == nil && i >= 0, "a whole number that is not negative"
	case t.Kind() == reflect.Float64:
		f, err := strconv.ParseFloat(word, 64)
		value, ok, takes = f, err == nil && !math.IsNaN(f), "a number, such as 2.5"
	default:
		value = text
	}
	if ok {
		return value, ""
	}
	return nil, takes
}

// statValue is a number that may be written as true or false, which a game reports as 1 and 0.
type statValue float64

// share is a part of a whole, from 0 to 1, which the file gives as a percentage.
type share float64

// parseShare needs the sign, since 0.1 alone could mean a tenth or a thousandth.
func parseShare(word string) (share, bool) {
	number, signed := strings.CutSuffix(word, "%")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return share(n / 100), err == nil && n >= 0 && (signed || n == 0)
}

var sizeWithUnit = regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) *([mg])(?:i?b)?$`)

// parseBytes counts in units of 1,024, as memory is counted.
func parseBytes(word string) (Bytes, bool) {
	m := sizeWithUnit.FindStringSubmatch(word)
	if m == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(m[1], 64)
	return Bytes(n * map[string]float64{"m": 1 << 20, "g": 1 << 30}[m[2]]), err == nil
}

// expand fills in the variables of a text of n. It notes one that has no value.
func (d *decoder) expand(n *node, text string) (string, bool) {
	filled, err := vars.Expand(text, d.vars)
	if undefined, ok := errors.AsType[*vars.Undefined](err); ok {
		d.noteUndefined(n, undefined.Name)
	}
	return filled, err == nil
}

// filledSize returns the bytes of text in n once its variables are filled in.
func (d *decoder) filledSize(n *node) (size int64) {
	for _, part := range vars.Split(n.text) {
		size += int64(len(part.Text) + len(d.vars[part.Name]))
	}
	for _, item := range n.items {
		size += d.filledSize(item)
	}
	for _, e := range n.entries {
		size += d.filledSize(e.value)
	}
	return size
}

func (d *decoder) checkDefined(n *node) {
	for _, part := range vars.Split(n.text) {
		if _, ok := d.vars[part.Name]; part.Name != "" && !ok && !slices.Contains(d.late, part.Name) {
			d.noteUndefined(n, part.Name)
		}
	}
}

func (d *decoder) noteUndefined(n *node, name string) {
	if d.undefined == nil {
		d.undefined = d.errorf(n, "${%s} is not defined: pass --var %[1]s=VALUE, or give it a value under vars. For the text itself, write $${%[1]s}", name)
	}
}

// oneOf checks that n, if it is there, is one of the words, and stores that word.
func (d *decoder) oneOf(n *node, into *string, words ...string) error {
	if n == nil {
		return nil
	}
	text, ok := d.expand(n, n.text)
	if !ok {
		return nil
	}
	i := slices.IndexFunc(words, func(word string) bool { return fold(word) == fold(text) })
	if i < 0 {
		return d.errorf(n, "%q is not one of the values here: use %s", plain.Clip(text, 60), strings.Join(words, " or "))
	}
	*into = words[i]
	return nil
}

func (d *decoder) noValue(e entry) error {
	return d.errorf(e.key, `%s has no value: give it one, or remove it. Quote a text that starts with # or is ~ or null, and write "" for an empty one`, e.key.text)
}

func (d *decoder) unknown(e entry, what string, names []string) error {
	written := plain.Clip(e.key.text, 60)
	fix := fmt.Sprintf("the %ss here are %s", what, plain.List(names))
	near := slices.MinFunc(names, func(a, b string) int { return distance(a, written) - distance(b, written) })
	outer, inner, dotted := strings.Cut(written, ".")
	switch {
	case dotted && slices.ContainsFunc(names, func(name string) bool { return fold(name) == fold(outer) }):
		fix = fmt.Sprintf("a dot does not nest keys in YAML, so indent %s under %s, or write %[2]s: {%[1]s: ...}", inner, outer)
	case distance(near, written) <= min(2, len(written)/2):
		fix = fmt.Sprintf("did you mean %s?", near)
	case what == "key" && e.value.kind == null:
		fix = "if it is the rest of a text that holds a comma, quote that text. Otherwise " + fix
	}
	return d.errorf(e.key, "unknown %s %q: %s", what, written, fix)
}

// distance is the number of letters to add, drop or change between two keys.
func distance(a, b string) int {
	a, b = fold(a), fold(b)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
