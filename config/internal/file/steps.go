package file

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/tester/check"
)

// steps reads a list of steps. A list in it, as from an alias, is spliced in.
func (d *decoder) steps(n *node) ([]check.Step, error) {
	if n == nil {
		return nil, nil
	}
	if n.kind != list {
		step, err := d.step(n)
		return []check.Step{step}, err
	}
	var steps []check.Step
	for _, item := range n.items {
		more, err := d.steps(item)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func (d *decoder) step(n *node) (check.Step, error) {
	readers := map[string]func(*node) (check.Step, error){
		"click": d.click, "fill": d.fill, "type": d.typeText, "tap": d.tap, "hold": d.hold, "wait": d.wait,
		"goto": d.goTo, "enter": d.enter, "repeat": d.repeat, "expect": d.expect, "look": d.look,
		"picture": d.picture, "route": d.route, "doubleclick": d.doubleClick, "press": d.press, "scroll": d.scroll, "drag": d.drag,
		"resize": d.resize, "reload": d.bare(check.Reload{}), "blur": d.bare(check.Blur{}), "focus": d.bare(check.Focus{}),
	}
	if word := fold(n.text); word == "reload" || word == "blur" || word == "focus" {
		return readers[word](&node{kind: scalar, line: n.line, text: "true"})
	}
	if len(n.entries) == 0 {
		return nil, d.errorf(n, "a step is a word, a colon and its value, as in wait: 3s or click: {text: Play}")
	}
	e := n.entries[0]
	read, ok := readers[fold(e.key.text)]
	switch {
	case !ok:
		return nil, d.unknown(e, "step", slices.Sorted(maps.Keys(readers)))
	case len(n.entries) > 1:
		second := n.entries[1].key
		return nil, d.errorf(second, "%q stands beside %s, and a step does one thing: start a new step with -, or indent it under %[2]s", second.text, e.key.text)
	case e.value.kind == null:
		return nil, d.noValue(e)
	}
	step, err := read(e.value)
	if err := cmp.Or(err, d.checkValues(e.value)); err != nil {
		return nil, err
	}
	// Without its variables the step is incomplete, and is never run.
	if err := step.Validate(); err != nil && d.undefined == nil {
		return nil, d.errorf(e.key, "%s: %v", e.key.text, err)
	}
	return step, nil
}

// checkValues refuses a step that has a key with no value. In a setting, that
// means the default. In a step it would drop a condition, and the check would
// pass more easily.
func (d *decoder) checkValues(n *node) error {
	for _, e := range n.entries {
		if e.value.kind == null {
			return d.noValue(e)
		}
		if err := d.checkValues(e.value); err != nil {
			return err
		}
	}
	return nil
}

// decodeShort decodes a step that may be written short: "click: Play" stands for
// "click: {text: Play}" if key is "text".
func (d *decoder) decodeShort(n *node, key string, into any) error {
	if n.kind != mapping {
		n = &node{kind: mapping, line: n.line, entries: []entry{{&node{line: n.line, text: key}, n}}}
	}
	return d.decode(n, into)
}

func (d *decoder) fill(n *node) (check.Step, error) {
	var s struct {
		check.Locator
		Value *string
	}
	if err := d.decode(n, &s); err != nil {
		return nil, err
	}
	if s.Value == nil {
		return nil, d.errorf(n, `fill needs a value: the text, the option, or true to tick a box. Quote one that starts with #, and write value: "" to empty the field`)
	}
	return check.Fill{Locator: s.Locator, Value: *s.Value}, nil
}

func (d *decoder) typeText(n *node) (check.Step, error) {
	var s check.Type
	err := d.decodeShort(n, "text", &s)
	return s, err
}

func (d *decoder) tap(n *node) (check.Step, error) {
	var s struct {
		Keys []string `yaml:"key|keys|action|actions|name|names"`
	}
	err := d.decodeShort(n, "key", &s)
	return check.Tap{Inputs: splitNames(s.Keys)}, err
}

var (
	holdFor   = regexp.MustCompile(`(?i)^(.+?)\s+for\s+(.+)$`)
	holdUntil = regexp.MustCompile(`(?i)\suntil\s`)
)

func (d *decoder) hold(n *node) (check.Step, error) {
	var s struct {
		Keys  []string      `yaml:"key|keys|action|actions|name|names"`
		For   time.Duration `yaml:"for|duration"`
		Until *node
	}
	if holdUntil.MatchString(n.text) {
		return nil, d.errorf(n, "a hold with an until takes keys, as in {key: right, until: {text: Boss}, for: 10s}")
	}
	if m := holdFor.FindStringSubmatch(n.text); m != nil {
		if err := d.decodeShort(&node{kind: scalar, line: n.line, text: m[2]}, "for", &s); err != nil {
			return nil, err
		}
		n = &node{kind: scalar, line: n.line, text: m[1]}
	}
	if err := d.decodeShort(n, "key", &s); err != nil {
		return nil, err
	}
	until, err := d.until(s.Until)
	return check.Hold{Inputs: splitNames(s.Keys), For: s.For, Until: until}, err
}

// splitNames splits at commas. A comma on its own is the key.
func splitNames(texts []string) []string {
	var names []string
	for _, text := range texts {
		if text == "," || text == " " {
			names = append(names, text)
			continue
		}
		for name := range strings.SplitSeq(text, ",") {
			name = strings.TrimSpace(name)
			if name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func (d *decoder) wait(n *node) (check.Step, error) {
	if n.kind == mapping && n.get("for") == nil && n.get("duration") == nil {
		return d.expect(n)
	}
	var s struct {
		For time.Duration `yaml:"wait|for|duration"`
	}
	err := d.decodeShort(n, "wait", &s)
	return check.Wait{For: s.For}, err
}

func (d *decoder) goTo(n *node) (check.Step, error) {
	var s struct {
		URL string `yaml:"url|path"`
	}
	err := d.decodeShort(n, "url", &s)
	return check.Goto{URL: s.URL}, err
}

func (d *decoder) enter(n *node) (check.Step, error) {
	var s struct {
		State string `yaml:"state|id"`
	}
	err := d.decodeShort(n, "state", &s)
	return check.Enter{State: s.State}, err
}

func (d *decoder) repeat(n *node) (check.Step, error) {
	var s struct {
		Max          int `yaml:"max|times"`
		Steps, Until *node
		Chance       bool
	}
	if err := d.decode(n, &s); err != nil {
		return nil, err
	}
	steps, err := d.steps(s.Steps)
	if err != nil {
		return nil, err
	}
	until, err := d.until(s.Until)
	return check.Repeat{Max: s.Max, Steps: steps, Until: until, Chance: s.Chance}, err
}

// until reads the until of a repeat or a hold, if there is one.
func (d *decoder) until(n *node) (*check.Expect, error) {
	if n == nil {
		return nil, nil
	}
	step, err := d.expect(cmp.Or(n.get("expect"), n))
	if err != nil {
		return nil, err
	}
	until, ok := step.(check.Expect)
	if !ok {
		return nil, d.errorf(n, "until takes text, an element, a scene, a stat or a sound: expect the console or the requests in a step after this one")
	}
	return &until, nil
}

// expectation is what expect: and until: take.
type expectation struct {
	check.Locator
	Element            *check.Locator
	Visible            *bool
	Absent             *bool `yaml:"absent|hidden"`
	Enabled, Disabled  *bool
	Value              *string       `yaml:"value|checked"`
	Within             time.Duration `yaml:"within|timeout"`
	URL                string
	Scene, Stat, Sound string
	Min, Max           *float64
	Equals             *statValue
	Console            *node
	Requests           *node `yaml:"requests|request"`
}

func (d *decoder) expect(n *node) (check.Step, error) {
	var s expectation
	if err := d.decodeShort(n, "text", &s); err != nil {
		return nil, err
	}
	switch {
	case (s.Console != nil || s.Requests != nil) && len(n.entries) > 1:
		return nil, d.errorf(n, "console and requests each take an expect step of their own")
	case s.Console != nil:
		return check.ExpectCleanConsole{}, d.oneOf(s.Console, new(string), "clean")
	case s.Requests != nil:
		return d.requests(s.Requests)
	case s.Element != nil && s.Locator != (check.Locator{Text: s.Text}):
		return nil, d.errorf(n, "put the locator under element or beside it, not both")
	case s.Element != nil:
		s.Element.Text = cmp.Or(s.Text, s.Element.Text)
		s.Locator = *s.Element
	}
	states := s.states()
	if len(states) > 1 {
		return nil, d.errorf(n, "an element is one of absent, enabled and disabled: keep one")
	}
	return check.Expect{
		Locator: s.Locator, State: cmp.Or(states...), Value: s.Value, URL: s.URL, Within: s.Within,
		Scene: s.Scene, Stat: s.Stat, Sound: s.Sound, Min: s.Min, Max: s.Max, Equals: (*float64)(s.Equals),
	}, nil
}

// states returns the states that are asked for, besides being visible.
func (s expectation) states() []check.ElementState {
	var states []check.ElementState
	add := func(flag *bool, ifTrue, ifFalse check.ElementState) {
		if flag == nil {
			return
		}
		state := map[bool]check.ElementState{true: ifTrue, false: ifFalse}[*flag]
		if state != check.Visible && !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	add(s.Visible, check.Visible, check.Absent)
	add(s.Absent, check.Absent, check.Visible)
	add(s.Enabled, check.Enabled, check.Disabled)
	add(s.Disabled, check.Disabled, check.Enabled)
	return states
}

func (d *decoder) requests(n *node) (check.Step, error) {
	var s struct {
		URL, Method, Contains string
		Query                 map[string]string
		Header                map[string]string `yaml:"header|headers"`
		JSON                  map[string]string
	}
	err := d.decodeShort(n, "url", &s)
	return check.ExpectRequests(s), err
}

func (d *decoder) route(n *node) (check.Step, error) {
	var s check.Route
	err := d.decodeShort(n, "name", &s)
	return s, err
}

func (d *decoder) picture(n *node) (check.Step, error) {
	var s struct {
		Name      string
		Masks     []Region `yaml:"mask|masks"`
		Tolerance share
	}
	err := d.decodeShort(n, "name", &s)
	step := check.Picture{Name: s.Name, Tolerance: float64(s.Tolerance)}
	for _, m := range s.Masks {
		step.Masks = append(step.Masks, m.Rect())
	}
	return step, err
}

func (d *decoder) look(n *node) (check.Step, error) {
	var s struct {
		Rubric string
		Min    int
		Model  *node `yaml:"model|judge"`
	}
	if err := d.decodeShort(n, "rubric", &s); err != nil {
		return nil, err
	}
	if at := n.get("min"); at != nil && s.Min == 0 && d.undefined == nil {
		return nil, d.errorf(at, "min is a score from 1 to 5")
	}
	var model string
	err := d.oneOf(s.Model, &model, "cheap", "strong")
	return check.Look{Rubric: s.Rubric, Min: s.Min, Strong: model == "strong"}, err
}
