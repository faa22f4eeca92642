package file

import (
	"cmp"
	"math"
	"time"

	"github.com/playwitness/playwitness/keys"
	"github.com/playwitness/playwitness/tester/check"
)

// where is the keys of a step that say where the pointer goes.
type where struct {
	check.Locator
	X, Y *int
}

// spot returns the element or the point that the keys of n name.
func (d *decoder) spot(n *node, s where) (check.Spot, error) {
	switch {
	case s == where{} && d.undefined == nil:
		return check.Spot{}, d.errorf(n, "it needs an element, as in {text: Play}, or a point, as in {x: 480, y: 270}")
	case s.X == nil && s.Y == nil:
		return check.Spot{Locator: s.Locator}, nil
	case s.X == nil || s.Y == nil || s.Locator != (check.Locator{}):
		return check.Spot{}, d.errorf(n, "a point takes x and y, and no element beside them")
	}
	return check.Spot{X: *s.X, Y: *s.Y}, nil
}

// onlySpot reads a value that has no keys besides those of a spot.
func (d *decoder) onlySpot(n *node) (check.Spot, error) {
	var s where
	if err := d.decodeShort(n, "text", &s); err != nil {
		return check.Spot{}, err
	}
	return d.spot(n, s)
}

func (d *decoder) click(n *node) (check.Step, error) {
	var s where
	if err := d.decodeShort(n, "text", &s); err != nil || s.X == nil && s.Y == nil {
		return check.Click{Locator: s.Locator}, err
	}
	at, err := d.spot(n, s)
	return check.ClickAt{X: at.X, Y: at.Y}, err
}

func (d *decoder) doubleClick(n *node) (check.Step, error) {
	at, err := d.onlySpot(n)
	return check.DoubleClick{At: at}, err
}

func (d *decoder) press(n *node) (check.Step, error) {
	if _, isKey := keys.Parse(n.text); isKey || n.get("key") != nil || holdFor.MatchString(n.text) {
		return nil, d.errorf(n, "press holds the pointer down, as in {text: Fire, for: 2s} or {x: 480, y: 270, for: 2s}. For a key, use tap or hold")
	}
	var s struct {
		where
		For time.Duration `yaml:"for|duration"`
	}
	if err := d.decodeShort(n, "text", &s); err != nil {
		return nil, err
	}
	at, err := d.spot(n, s.where)
	return check.Press{At: at, For: s.For}, err
}

// maxScroll is far above the height of any page, and keeps the number an int.
const maxScroll = 1_000_000

func (d *decoder) scroll(n *node) (check.Step, error) {
	var s struct {
		where
		By float64
	}
	if err := d.decodeShort(n, "by", &s); err != nil {
		return nil, err
	}
	if math.Abs(s.By) > maxScroll {
		return nil, d.errorf(n, "by is above the limit of %d pixels", maxScroll)
	}
	step := check.Scroll{By: int(math.Round(s.By))}
	if s.where == (where{}) {
		return step, nil
	}
	at, err := d.spot(n, s.where)
	step.At = &at
	return step, err
}

func (d *decoder) drag(n *node) (check.Step, error) {
	if n.get("from") == nil || n.get("to") == nil {
		return nil, d.errorf(n, "drag needs from and to, each an element or a point, as in {from: {text: Ace}, to: {x: 720, y: 270}}")
	}
	var s struct{ From, To *node }
	if err := d.decode(n, &s); err != nil {
		return nil, err
	}
	from, fromErr := d.onlySpot(s.From)
	to, toErr := d.onlySpot(s.To)
	return check.Drag{From: from, To: to}, cmp.Or(fromErr, toErr)
}

func (d *decoder) resize(n *node) (check.Step, error) {
	var s check.Resize
	err := d.decode(n, &s)
	return s, err
}

// bare returns the reader of a step that has nothing to set, and so takes true.
func (d *decoder) bare(step check.Step) func(*node) (check.Step, error) {
	return func(n *node) (check.Step, error) {
		var on bool
		err := d.decode(n, &on)
		if err != nil || !on && d.undefined == nil {
			return nil, d.errorf(n, "write it as %s: true, or remove the step", step)
		}
		return step, nil
	}
}
