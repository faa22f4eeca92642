package route

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/replay"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
	"github.com/playwitness/playwitness/tester/route/internal/trail"
)

// speck is the share of a picture by which two runs may differ and still end in one place.
const speck = 0.0002

// reference is what a route looked like: as it was kept, or on an older build.
type reference struct {
	// pictures has one for each milestone, or none if the game gave none.
	pictures [][]byte
	renderer kept.Renderer
	sounds   []store.Heard
	// The remaining fields are set only for an older build.
	stage   *stage.Stage
	tape    *adapter.Tape
	shots   []stage.Shot
	arrived int
	costs   []time.Duration
}

// reference returns the older build's run if there is one that arrives, and else the kept one.
func (a *attempt) reference(ctx context.Context) (*reference, error) {
	if a.then != nil {
		return a.then, nil
	}
	r := a.route
	if a.run.opts.Against != nil {
		then, why := a.olderBuild(ctx)
		if then != nil || ctx.Err() != nil {
			a.then = then
			return then, ctx.Err()
		}
		a.Notes = append(a.Notes, fmt.Sprintf("The older build is no use here, so the kept pictures stand in for it: %s.", why))
	}
	a.then = &reference{renderer: kept.Renderer{Name: r.file.Renderer, Digest: r.file.Rendering}, sounds: r.file.Sounds}
	for i := 0; i < len(r.Milestones) && !r.file.NoPictures; i++ {
		png, err := r.read(pictureFile(i))
		if err != nil {
			a.then = nil
			return nil, err
		}
		a.then.pictures = append(a.then.pictures, png)
	}
	return a.then, nil
}

// olderBuild plays the route on the build that the caller named, or says why that is no reference.
func (a *attempt) olderBuild(ctx context.Context) (then *reference, why string) {
	r := a.route
	older, err := (&runner{game: a.run.opts.Against, opts: a.run.opts}).newAttempt(r, r.keptChain())
	var take *stage.Take
	if err == nil {
		take, err = older.replay(ctx, ticksAt(r.Milestones))
	}
	switch {
	case err != nil:
		return nil, err.Error()
	case take.Fault != nil:
		return nil, take.Fault.Error()
	case take.Arrived <= 0 && r.Until != "":
		return nil, "the route does not arrive on it"
	}
	then = &reference{
		renderer: rendererOf(take), sounds: take.Sounds.Heard(),
		stage: older.stage, tape: take.Tape, shots: take.Shots, arrived: take.Arrived, costs: take.FrameCosts,
	}
	for _, shot := range take.Shots {
		if shot.PNG != nil {
			then.pictures = append(then.pictures, shot.PNG)
		}
	}
	return then, ""
}

// trail returns the older build's trail if there is one, and else the kept one.
func (a *attempt) trail(ctx context.Context) (*trail.Trail, error) {
	if a.run.opts.Against == nil {
		return a.route.trail()
	}
	then, err := a.reference(ctx)
	if err != nil || then.stage == nil {
		return a.route.trail()
	}
	inputs := a.route.inputs
	samples, targets, err := then.stage.Survey(ctx, inputs, a.route.arrival, &kept.Log{})
	if err != nil {
		return nil, fmt.Errorf("the older build: %w", err)
	}
	return trail.New(samples, targets, inputs.Ticks(time.Second)), nil
}

// compare holds a take of the route's own inputs against the reference.
func (a *attempt) compare(ctx context.Context, take *stage.Take) error {
	r := a.route
	then, err := a.reference(ctx)
	if err != nil && (!a.accepting() || r.Until == "") {
		return err
	}
	inputs := r.inputs
	if take.Arrived > 0 {
		inputs = inputs.Until(take.Arrived)
	}
	if err != nil {
		a.arrive(inputs)
		a.end(Changed, "%v", err)
		return a.accept(ctx, inputs)
	}
	why := a.blindness(then, take)
	switch {
	case why == "":
		if err := a.comparePictures(then, take); err != nil {
			return err
		}
	case r.Until == "":
		a.end(Inconclusive, "its arrival is known only by its picture, and %s", why)
		return nil
	default:
		a.Notes = append(a.Notes, fmt.Sprintf("Only the signs at its milestones were compared, since %s.", why))
	}
	if last := len(a.Pairs) - 1; r.Until == "" && last >= 0 && a.Pairs[last].Milestone == a.Milestones {
		a.end(Inconclusive, "its arrival is known only by its picture, which no longer matches. Look at the pair. If it does arrive, keep it again, with --until if you can")
		return nil
	}
	a.arrive(inputs)
	a.FrameCost = compareCosts(then.costs, take.FrameCosts)
	if err := a.compareSounds(ctx, then, take, inputs); err != nil {
		return err
	}
	differences := a.differences(then, take, inputs, why == "")
	if len(differences) == 0 {
		a.Status = Same
		return nil
	}
	a.end(Changed, "it arrives with the same inputs, but %s", plain.List(differences))
	a.doubtRenderer(then, take, len(differences))
	return a.accept(ctx, inputs)
}

// blindness says why a take's pictures could not show any change, if that is so.
func (a *attempt) blindness(then *reference, take *stage.Take) string {
	opts, size := a.run.opts, take.Caps.Viewport
	switch {
	case len(then.pictures) == 0 || !take.Caps.Pictures:
		return "the game gives no pictures"
	case len(opts.Masks) > 0 && picture.Unmasked(size.Width, size.Height, opts.Masks) <= opts.Tolerance:
		return "the masks and the tolerance cover the whole picture"
	}
	return ""
}

func (a *attempt) comparePictures(then *reference, take *stage.Take) error {
	var noise replay.Noise
	for i, m := range a.route.Milestones {
		noise.Add(i, m.Noise)
	}
	var unsteady []int
	for i, shot := range take.Shots {
		d, err := a.run.opts.difference(then.pictures[i], shot.PNG)
		switch {
		case err != nil:
			return fmt.Errorf("the picture of milestone %d: %w", i+1, err)
		case d.Share <= a.run.opts.Tolerance:
		case noise.ExceededBy(i, d.Share):
			a.addPair(i, then.pictures[i], shot.PNG, d)
		case !noise.Steady(i):
			unsteady = append(unsteady, i+1)
		}
	}
	if len(unsteady) > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("The pictures differ even between two runs of one build, and were not compared, at milestones: %s.", plain.List(unsteady)))
	}
	return nil
}

// differences lists how a take that arrived differs from the reference.
func (a *attempt) differences(then *reference, take *stage.Take, inputs timeline.Timeline, picturesCompared bool) (all []string) {
	r := a.route
	if len(a.Pairs) > 0 {
		all = append(all, fmt.Sprintf("it looks different at %d of its %s", len(a.Pairs), plain.Count(a.Milestones, "milestone")))
	}
	if len(a.Sounds) > 0 {
		all = append(all, "it sounds different")
	}
	due := r.inputs.Length
	if then.arrived > 0 {
		due = then.arrived
	}
	if late := inputs.Length - due; late > 0 {
		all = append(all, fmt.Sprintf("it gets there %s later", inputs.Time(late)))
	} else if late < 0 {
		all = append(all, fmt.Sprintf("it gets there %s sooner", inputs.Time(-late)))
	}
	if picturesCompared {
		return all // the pictures decide, since a mask may cover a sign
	}
	for i, m := range r.Milestones[:a.Milestones-1] {
		expected := m.Sign != "" && (then.shots == nil || trail.Shows(then.shots[i].Observation, m.Sign))
		if expected && !trail.Shows(take.Shots[i].Observation, m.Sign) {
			return append(all, "it does not show "+r.describe(i))
		}
	}
	return all
}

// doubtRenderer keeps another browser or other fonts from being held against the game.
func (a *attempt) doubtRenderer(then *reference, take *stage.Take, differences int) {
	mismatch := then.renderer.Mismatch(rendererOf(take))
	if mismatch == "" || len(a.Pairs) == 0 {
		return
	}
	doubt := fmt.Sprintf("The kept pictures were drawn %s, which may be the only reason why they differ. With --against and an older build, that does not matter.", mismatch)
	a.Notes = append(a.Notes, doubt)
	if a.run.opts.FailOn == Changed && differences == 1 && !a.accepting() {
		a.end(Inconclusive, "it arrives with the same inputs, but its pictures cannot be compared")
	}
}

func rendererOf(take *stage.Take) kept.Renderer {
	return kept.Renderer{Name: take.Caps.Renderer, Digest: take.Caps.Rendering}
}

// difference compares two PNGs outside the masks. Both are nil if the game gives no pictures.
func (o Options) difference(a, b []byte) (picture.Difference, error) {
	if bytes.Equal(a, b) {
		return picture.Difference{}, nil
	}
	var images [2]*image.RGBA
	for i, png := range [][]byte{a, b} {
		img, err := picture.Decode(png)
		if err != nil {
			return picture.Difference{}, err
		}
		picture.Mask(img, o.Masks)
		images[i] = img
	}
	return picture.Between(images[0], images[1]), nil
}

// pairUp shows a picture beside the reference's of the milestone with that index.
// The result does not rest on it, so a failure is only a note.
func (a *attempt) pairUp(ctx context.Context, milestone int, now []byte) {
	then, err := a.reference(ctx)
	if err == nil && (now == nil || len(then.pictures) == 0) {
		return
	}
	var d picture.Difference
	if err == nil {
		d, err = a.run.opts.difference(then.pictures[milestone], now)
	}
	if err != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("There is no pair of pictures: %v.", err))
		return
	}
	a.addPair(milestone, then.pictures[milestone], now, d)
}

func (a *attempt) addPair(milestone int, before, after []byte, d picture.Difference) {
	name := fmt.Sprintf("%d-after.png", milestone+1)
	if !d.Same() {
		marked, err := picture.Outline(after, d.Region)
		a.run.folder.Fail(name, err)
		after = marked
	}
	a.Pairs = append(a.Pairs, Pair{
		Milestone: milestone + 1, Label: a.route.describe(milestone),
		Share: d.Share, Region: [4]int{d.Region.Min.X, d.Region.Min.Y, d.Region.Dx(), d.Region.Dy()},
		Before: a.put(fmt.Sprintf("%d-before.png", milestone+1), before), After: a.put(name, after),
	})
}

// put saves a picture among the route's results, and returns its path from the project.
func (a *attempt) put(name string, png []byte) string {
	if png == nil {
		return ""
	}
	return a.run.folder.Put(a.Name+"/"+name, png)
}

func percent(share float64) string {
	if share < 0.001 {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
