// Package trail remembers what a route passed on its way, so that another run
// can be told near from far.
//
// A [Trail] has a [Point] every fraction of a second, with the player's place if
// the game gives one, and a thumbnail if it gives pictures. It also has the
// [Sign]s that appeared: a new scene, text or value of a stat. A [Follower]
// holds a run against it.
//
// A trail only guides a search. Nothing is ever claimed because of it.
package trail

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

const (
	// LookEvery is the time between two looks at a game's text and stats.
	LookEvery = 100 * time.Millisecond
	// PointEvery is the time between two points, unless that would make more than MaxPoints.
	PointEvery = 2 * LookEvery
	// MaxPoints keeps the trail of a long route small.
	MaxPoints = 400
	// thumbPixels is the area of a thumbnail: about 73x41.
	thumbPixels = 3000
)

// Senses are those that a trail is made from.
const Senses = adapter.SenseScene | adapter.SenseText | adapter.SenseStats | adapter.SenseEntities

// Trail is what one run of a route passed.
type Trail struct {
	Points  []Point  `json:"points"`
	Signs   []Sign   `json:"signs,omitempty"`
	Targets []Target `json:"targets,omitempty"`
	// Usual holds digests of the facts that the run showed, and of the patterns
	// of those that changed. Anything else is a surprise.
	Usual []uint32 `json:"usual,omitempty"`
	// Thumb is the size of each thumbnail and patch, or zero if there are none.
	Thumb image.Point `json:"thumb,omitzero"`
}

// Point is where the run was at one tick.
type Point struct {
	Tick  int    `json:"tick"`
	Place *Place `json:"place,omitempty"`
	thumb *image.RGBA
}

// Place is where the player is, in the game's own units.
type Place struct {
	Scene string  `json:"scene,omitempty"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
}

// placeOf returns the player's place, or nil if the game does not tell.
func placeOf(obs adapter.Observation) *Place {
	isPlayer := func(name string) bool { return strings.EqualFold(name, "player") }
	at := func(x, y float64) *Place {
		if sum := x + y; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil
		}
		return &Place{Scene: obs.Scene, X: math.Round(x*100) / 100, Y: math.Round(y*100) / 100}
	}
	for _, e := range obs.Entities {
		if isPlayer(e.Name) || slices.ContainsFunc(e.Tags, isPlayer) {
			return at(e.X, e.Y)
		}
	}
	for _, names := range [][2]string{{"player.x", "player.y"}, {"player.0", "player.1"}, {"x", "y"}} {
		x, hasX := obs.Stats[names[0]]
		y, hasY := obs.Stats[names[1]]
		if hasX && hasY {
			return at(x, y)
		}
	}
	return nil
}

// Sample is one look at a run.
type Sample struct {
	Tick int
	adapter.Observation
	// Point is set if the trail should have a point here. Thumb is then its
	// [Thumbnail], if the game gives pictures.
	Point bool
	Thumb *image.RGBA
}

// Thumbnail returns a picture at the size that a trail keeps.
func Thumbnail(img *image.RGBA) *image.RGBA { return picture.Shrink(img, thumbSize(img.Rect.Size())) }

func thumbSize(full image.Point) image.Point {
	scale := min(1, math.Sqrt(thumbPixels/float64(full.X*full.Y)))
	return image.Pt(max(1, int(float64(full.X)*scale)), max(1, int(float64(full.Y)*scale)))
}

// New makes the trail of a run from its samples, the first of which is at tick 0.
// Second is the number of ticks in a second.
func New(samples []Sample, targets []Target, second int) *Trail {
	t := &Trail{Targets: targets}
	for _, s := range samples {
		if !s.Point {
			continue
		}
		if s.Thumb != nil {
			t.Thumb = cmp.Or(t.Thumb, s.Thumb.Rect.Size())
			s.Thumb = picture.Shrink(s.Thumb, t.Thumb) // the window may have been resized
		}
		t.Points = append(t.Points, Point{Tick: s.Tick, Place: placeOf(s.Observation), thumb: s.Thumb})
	}
	t.Signs, t.Usual = readSigns(samples, second)
	return t
}

// images lists the places of the trail's thumbnails and patches, in the order in which they are stored.
func (t *Trail) images() []**image.RGBA {
	var images []**image.RGBA
	for i := range t.Points {
		images = append(images, &t.Points[i].thumb)
	}
	for i := range t.Targets {
		images = append(images, &t.Targets[i].patch)
	}
	return images
}

// stripRows keeps the stored picture from growing too tall to open.
const stripRows = 128

func (t *Trail) cell(i int) image.Rectangle {
	return image.Rectangle{Max: t.Thumb}.Add(image.Pt(i/stripRows*t.Thumb.X, i%stripRows*t.Thumb.Y))
}

// Encode returns the trail as JSON, and its thumbnails as one PNG, which is nil if it has none.
func (t *Trail) Encode() (data, strip []byte, err error) {
	data, err = json.Marshal(t)
	if err != nil || t.Thumb == (image.Point{}) {
		return append(data, '\n'), nil, err
	}
	images := t.images()
	sheet := image.NewRGBA(t.cell(len(images) - 1).Union(t.cell(min(len(images), stripRows) - 1)).Union(t.cell(0)))
	draw.Draw(sheet, sheet.Rect, image.Black, image.Point{}, draw.Src)
	for i, img := range images {
		if *img != nil {
			draw.Draw(sheet, t.cell(i), *img, image.Point{}, draw.Src)
		}
	}
	strip, err = picture.Encode(sheet)
	return append(data, '\n'), strip, err
}

// Decode undoes [Trail.Encode]. It calls strip only if the trail has thumbnails.
func Decode(data []byte, strip func() ([]byte, error)) (*Trail, error) {
	var t Trail
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, err
	}
	if len(t.Points) == 0 || len(t.Points) > 2*MaxPoints || len(t.Signs) > maxSigns || t.Thumb.X < 0 || t.Thumb.Y < 0 {
		return nil, fmt.Errorf("it has %d points and %d signs, which no trail has", len(t.Points), len(t.Signs))
	}
	if t.Thumb == (image.Point{}) {
		return &t, nil
	}
	png, err := strip()
	if err != nil {
		return nil, err
	}
	sheet, err := picture.Decode(png)
	if err != nil {
		return nil, err
	}
	for i, img := range t.images() {
		if cell := t.cell(i); cell.Empty() || !cell.In(sheet.Rect) {
			return nil, errors.New("its picture has too few thumbnails")
		}
		*img = crop(sheet, t.cell(i))
	}
	return &t, nil
}

// crop returns a copy of a part of img, with its corner at 0, 0. What lies outside img is black.
func crop(img *image.RGBA, part image.Rectangle) *image.RGBA {
	copied := image.NewRGBA(image.Rectangle{Max: part.Size()})
	draw.Draw(copied, copied.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(copied, copied.Rect, img, part.Min, draw.Src)
	return copied
}
