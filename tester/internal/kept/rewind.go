package kept

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/store"
)

// Tries are the tapes of a run that may have been rewound, oldest first. Each
// starts at boot and has no rewind in it, so anything that plays tapes can play
// it. A later try repeats the steps and the marks that it shares with an earlier one.
type Tries []*adapter.Tape

// Way returns the straight way to a picture: the tape that leads to it from
// boot, without anything that was abandoned. It is nil if there is no such picture.
func (tries Tries) Way(picture int) *adapter.Tape {
	try := tries.Index(picture)
	if try < 0 {
		return nil
	}
	tape := tries[try]
	i := markOf(tape, picture)
	way := tape.Head(tape.Marks[i].Steps)
	way.Marks = way.Marks[:i+1]
	return way
}

// Index returns the try in which a picture was taken, or -1. That is also the
// number of rewinds before it.
func (tries Tries) Index(picture int) int {
	return slices.IndexFunc(tries, func(tape *adapter.Tape) bool { return markOf(tape, picture) >= 0 })
}

func markOf(tape *adapter.Tape, picture int) int {
	return slices.IndexFunc(tape.Marks, func(m adapter.Mark) bool { return m.Picture == picture })
}

// Unshared returns the tries with each picture marked only on the first that
// has it, so that playing them all looks at every picture once.
func (tries Tries) Unshared() Tries {
	unshared := make(Tries, len(tries))
	seen := map[int]bool{}
	for i, tape := range tries {
		unshared[i] = tape.Head(len(tape.Steps))
		unshared[i].Marks = slices.DeleteFunc(unshared[i].Marks, func(m adapter.Mark) bool { return seen[m.Picture] })
		for _, m := range tape.Marks {
			seen[m.Picture] = true
		}
	}
	return unshared
}

// Rewinds counts the run's rewinds, which is also the index of its present try.
func (r *Run) Rewinds() int { return len(r.abandoned) }

// Rewind takes the game back to one of the run's pictures, by opening it again
// and replaying the way there. It saves the try that it abandons. The numbers of
// the pictures go on from where they were. After an error, only Close is called.
func (r *Run) Rewind(ctx context.Context, picture int) error {
	present := r.Tape()
	way := append(slices.Clip(r.abandoned), present).Way(picture)
	if way == nil {
		return fmt.Errorf("there is no picture %d to go back to", picture)
	}
	// An adapter may allow only one open run, so this one ends first.
	if err := r.Recording.Close(); err != nil {
		return err
	}
	r.rewinding = true
	recording, err := adapter.Replay(ctx, r.game, way, adapter.ReplayOptions{})
	r.rewinding = false
	if err != nil {
		return fmt.Errorf("go back to picture %d: %w", picture, err)
	}
	r.abandoned = append(r.abandoned, present)
	r.saveTape(store.TryFile(len(r.abandoned)), present)
	r.Recording, r.marks = recording, way.Marks
	return nil
}
