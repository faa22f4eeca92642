package turn

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Point is a pixel of the picture.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

func (p Point) String() string { return fmt.Sprintf("%d, %d", p.X, p.Y) }

const (
	gridSize   = 1000
	coordinate = `(-?\d+(?:\.\d+)?)(?:px)?`
	point      = `[(\[]?\s*(?:x\s*[=:]\s*)?` + coordinate + `(?:\s*,\s*|\s+)(?:y\s*[=:]\s*)?` + coordinate + `\s*[)\]]?`
	aside      = `(?:\s+\([^()]*\))?\.?$`
)

// Only numbers that stand alone are a point: in "Player 1 button at 300, 200",
// picking two of the three would be a guess.
var (
	onePoint        = regexp.MustCompile(`(?i)^` + point + aside)
	startsWithPoint = regexp.MustCompile(`(?i)^` + point)
	twoPoints       = regexp.MustCompile(`(?i)^(?:from\s+)?` + point + `\s*(?:-+>|=>|→|to)\s*` + point + aside)
)

// pointer reads the action's one or two points, and reports whether it could.
func (r *reader) pointer(action *Action, text string) bool {
	if !r.Pointer {
		r.miss(text, "this game takes no pointer input")
		return false
	}
	form, example := onePoint, "a point is two numbers and nothing else, such as 300, 200"
	if action.Verb == Drag {
		form, example = twoPoints, "a drag is two points and nothing else, such as 300, 200 -> 400, 200"
	}
	m := form.FindStringSubmatch(text)
	if m == nil {
		r.miss(text, example)
		return false
	}
	var points []Point
	for i := 1; i < len(m); i += 2 {
		x, insideX := r.pixel(m[i], r.Viewport.Width)
		y, insideY := r.pixel(m[i+1], r.Viewport.Height)
		if !insideX || !insideY {
			r.miss(text, r.outside())
			return false
		}
		points = append(points, Point{x, y})
	}
	action.At, action.To = points[0], points[len(points)-1]
	return true
}

var distance = regexp.MustCompile(`(?i),?\s+(?:(up|down)\s+)?by\s+([-+]?\d{1,5})(?:\s*(?:px|pixels))?\.?$`)

// cutDistance reads a scroll's "by 300" into action, and returns the rest of text.
func (r *reader) cutDistance(action *Action, text string) (rest string, ok bool) {
	text = withoutRemark(text)
	m := distance.FindStringSubmatch(text)
	if m != nil {
		action.By, _ = strconv.Atoi(m[2]) // the pattern admits only a few digits
	}
	if action.By == 0 {
		r.miss(text, "a scroll is a point and a distance, such as 300, 200 by 120, or by -120 to go up")
		return "", false
	}
	if strings.EqualFold(m[1], "up") {
		action.By = -max(action.By, -action.By)
	}
	return strings.TrimSuffix(text, m[0]), true
}

// pixel places a coordinate along a side of the picture.
func (o Offer) pixel(coordinate string, side int) (at int, inside bool) {
	v, err := strconv.ParseFloat(coordinate, 64)
	if o.Grid {
		v = v * float64(side-1) / gridSize
	}
	// A fraction of one is a share of the picture, which is not what we asked for.
	if err != nil || v < 0 || v > float64(side-1) || !o.Grid && 0 < v && v < 1 {
		return 0, false
	}
	return int(math.Round(v)), true
}

func (o Offer) outside() string {
	if o.Grid {
		return fmt.Sprintf("it is outside the picture, whose coordinates run from 0 to %d", gridSize)
	}
	return fmt.Sprintf("it is not a pixel of the picture, which is %d by %d", o.Viewport.Width, o.Viewport.Height)
}
