package check

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/vars"
	"github.com/playwitness/playwitness/tester/check/internal/baseline"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/internal/kept"
)

// Picture expects the screen to be as it was when the picture of this name was
// accepted, with Options.Accept. It compares pixels, and calls no model.
type Picture struct {
	// Name names the file in the project's playwitness/pictures.
	Name string
	// Masks are regions that may differ, such as a clock.
	Masks []image.Rectangle
	// Tolerance is the share of all the pixels that may differ, from 0 to 1.
	Tolerance float64
}

// pictureName keeps a picture in its folder, on any system.
var pictureName = regexp.MustCompile(`^[\pL\pN][\pL\pN _-]{0,59}$`)

// Validate implements [Step].
func (s Picture) Validate() error {
	// The name is validated again once its variables are filled in.
	var name strings.Builder
	for _, part := range vars.Split(s.Name) {
		name.WriteString(part.Text + strings.Repeat("x", min(len(part.Name), 1)))
	}
	return errors.Join(
		need(pictureName.MatchString(name.String()), "it needs a name of up to 60 letters, digits, spaces and hyphens, with no folder and no .png"),
		need(!slices.ContainsFunc(s.Masks, image.Rectangle.Empty), "each mask needs a width and a height"),
		need(s.Tolerance >= 0 && s.Tolerance < 1, "the tolerance has to be below 100%"))
}

func (s Picture) String() string { return "picture " + plain.Quote(s.Name) }

func (s Picture) expand(f func(string) string) Step { return Picture{f(s.Name), s.Masks, s.Tolerance} }

// album is what the picture steps of a checklist share.
type album struct {
	project string
	accept  bool
	// settled holds the names that a step has matched or accepted in this run. A
	// further step with such a name compares, even in a run that accepts.
	settled map[string]bool
	// accepted lists the files that the run has written.
	accepted []string
}

func (s Picture) run(ctx context.Context, r *runner) error {
	switch {
	case !r.Caps.Pictures:
		return blame.Test("this game gives no pictures").GoOn()
	case r.album.project == "":
		return blame.Test("there is no project to keep its picture in: set Options.Project").GoOn()
	case picture.Unmasked(r.Viewport().Width, r.Viewport().Height, s.Masks) <= s.Tolerance:
		return blame.Test("its masks and its tolerance cover the whole picture, so this cannot fail. Make them smaller").GoOn()
	}
	taken, err := r.Picture(ctx)
	if err != nil {
		return err
	}
	if f := s.compare(r, taken); f != nil {
		return f.GoOn()
	}
	r.album.settled[strings.ToLower(s.Name)] = true
	return nil
}

func (s Picture) compare(r *runner, taken kept.Picture) *blame.Failure {
	now := baseline.Baseline{PNG: taken.PNG, Renderer: r.Caps.Renderer, Rendering: r.Caps.Rendering, Seed: r.opened.Seed, Machine: r.opened.Machine}
	var diff picture.Difference
	accepted, err := baseline.Load(r.album.project, s.Name)
	if err == nil {
		diff, err = accepted.Compare(now, s.Masks)
	}
	settled := r.album.settled[strings.ToLower(s.Name)]
	switch {
	case err == nil && diff.Share <= s.Tolerance:
		return nil
	case r.album.accept && !settled:
		return s.accept(r, now)
	case err != nil:
		return blame.Test("nothing was compared, because %v. If the screen is right, accept it with check --accept", err)
	}
	differs := fmt.Sprintf("%s of the pixels differ from %s, within x %d to %d and y %d to %d, and the tolerance is %s",
		percent(diff.Share), baseline.Path(s.Name), diff.Region.Min.X, diff.Region.Max.X, diff.Region.Min.Y, diff.Region.Max.Y, percent(s.Tolerance))
	var f *blame.Failure
	if r.Repeats() {
		f = r.Doubts.Expectation("%s. If the change is meant, accept it with check --accept", differs)
	} else {
		f = blame.Test("%s. Part of the game keeps real time, so it may differ in every run: mask that part", differs)
	}
	f.Expected = r.putMarked(fmt.Sprintf("pictures/%s-%04d-accepted.png", s.Name, taken.Number), accepted.PNG, diff.Region)
	f.Picture = r.putMarked(fmt.Sprintf("pictures/%s-%04d-now.png", s.Name, taken.Number), now.PNG, diff.Region)
	return f
}

// accept writes the picture, unless it may show a game that has gone wrong.
func (s Picture) accept(r *runner, now baseline.Baseline) *blame.Failure {
	if why := r.Doubts.Astray(); why != "" {
		return blame.Test("the picture was not accepted, since it may not show what it should. %s", why)
	}
	if err := baseline.Save(r.album.project, s.Name, now); err != nil {
		return blame.Test("the picture could not be accepted: %v", err)
	}
	r.album.accepted = append(r.album.accepted, baseline.Path(s.Name))
	r.notef("Accepted %s, so it was not compared.", baseline.Path(s.Name))
	return nil
}

// putMarked saves a picture in the run's folder with a box around the region, and
// returns its path.
func (r *runner) putMarked(name string, png []byte, region image.Rectangle) string {
	marked, err := picture.Outline(png, region)
	if err != nil {
		r.folder.Fail(name, err)
		return ""
	}
	return r.folder.Put(name, marked)
}

// percent writes a share with three significant digits, so that one pixel is not 0%.
func percent(share float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", 100*share), 64) // it is a number
	return strconv.FormatFloat(rounded, 'f', -1, 64) + "%"
}
