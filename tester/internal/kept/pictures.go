package kept

import (
	"context"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
)

// Picture is a numbered picture of a run.
type Picture struct {
	// Number counts from 1.
	Number int
	PNG    []byte
	// Path is where it was saved, as [Folder.Put] gives it.
	Path string
}

// Moment is a picture that has no number yet, and may never get one.
type Moment struct {
	PNG []byte
	// mark is its place on the tape, and logged counts the log's entries by then.
	mark   adapter.Mark
	logged int
}

// Look takes the run's next numbered picture. It is [Run.Peek] and [Run.Keep] in one.
func (r *Run) Look(ctx context.Context) (Picture, error) {
	moment, err := r.Peek(ctx)
	if err != nil {
		return Picture{}, err
	}
	return r.Keep(moment), nil
}

// Peek takes a picture, for the caller to decide later whether to keep it.
func (r *Run) Peek(ctx context.Context) (Moment, error) {
	png, err := r.Picture(ctx)
	return Moment{PNG: png, mark: adapter.Mark{Steps: r.Steps(), Draws: r.draws}, logged: r.opts.Log.length()}, err
}

// Keep gives a moment the next number, saves it and marks its place on the tape.
// Moments are kept in the order in which they were taken. One that cannot be
// saved is returned but not marked, and the folder has the error.
func (r *Run) Keep(m Moment) Picture {
	r.pictures++
	p := Picture{Number: r.pictures, PNG: m.PNG, Path: r.opts.Folder.Put(store.FrameFile(r.pictures), m.PNG)}
	if p.Path != "" || r.opts.Folder == nil {
		m.mark.Picture = p.Number
		r.marks = append(r.marks, m.mark)
	}
	r.opts.Log.cameAfter(m.logged, p.Number)
	return p
}

// Steps counts the steps on the tape so far.
func (r *Run) Steps() int { return len(r.Recording.Tape().Steps) }

// Tape returns the tape so far, with the marks of its numbered pictures.
func (r *Run) Tape() *adapter.Tape {
	tape := r.Recording.Tape()
	tape.Marks = slices.Clone(r.marks)
	return tape
}
