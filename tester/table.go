package tester

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

// table is the game in front of the tester. Of the pictures it keeps only the
// latest; the rest are in the store.
type table struct {
	// live is nil unless the game is open, and tape is set once it has closed.
	live  *kept.Run
	tape  *adapter.Tape
	offer turn.Offer
	// held lets go of what the last turn holds.
	held   []adapter.Input
	played []playedTurn

	// news is what the tester has not been told yet.
	news   prompts.Screen
	latest []byte
	// blind is set if the last picture failed.
	blind bool
	// gameTime is how long the game has taken, which is what a replay will take.
	gameTime time.Duration
}

type playedTurn struct {
	turn.Turn
	// after is the picture that it answered.
	after int
	// from and to are the steps of the tape that it took, to excluded.
	from, to int
}

// openGame takes the game to where the first picture is taken.
func (r *run) openGame(ctx context.Context) (err error) {
	defer r.timeGame()()
	opening, cancel := r.untilStopped(ctx)
	defer cancel()
	if r.resume != nil {
		err = r.resumeGame(opening)
	} else {
		err = r.startGame(opening)
	}
	return r.noteFault(err)
}

func (r *run) keeping() kept.Options {
	return kept.Options{Ignore: r.opts.Ignore, Folder: r.journal.Folder, Log: &r.log, OnIncident: r.onIncident}
}

func (r *run) startGame(ctx context.Context) error {
	live, err := kept.Open(ctx, r.game, adapter.OpenOptions{Seed: r.opts.Seed}, r.keeping())
	if err != nil {
		return err
	}
	if err := r.sitDown(live); err != nil {
		return err
	}
	// The empty step collects what happened while the game loaded.
	if _, err := live.Step(ctx, adapter.Step{}); err != nil || r.opts.Setup == nil {
		return err
	}
	err = live.Setup(ctx, r.opts.Setup)
	if err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	r.news.Placed = r.place(afterSetup)
	return nil
}

const afterSetup = "where the setup steps end"

func (r *run) sitDown(live *kept.Run) error {
	r.live, r.offer = live, turn.Offer{Capabilities: live.Capabilities(), Grid: r.opts.Grid}
	r.note.Placement.Offered = len(r.offer.States)
	if !r.offer.Pictures {
		return errors.New("this game gives no pictures, so it cannot be played by sight: sweep it instead")
	}
	return nil
}

// advance lets go of what the last turn held, then plays the steps. It returns
// the inputs that did not arrive.
func (r *run) advance(ctx context.Context, steps []adapter.Step) (lost []adapter.Undelivered, err error) {
	defer r.timeGame()()
	if len(r.held) > 0 {
		steps[0].Inputs = slices.Concat(r.held, steps[0].Inputs)
		r.held = nil
	}
	for _, s := range steps {
		obs, err := r.live.Step(ctx, s)
		lost = append(lost, obs.Undelivered...)
		if err != nil {
			return lost, r.noteFault(err)
		}
	}
	return lost, nil
}

// look takes the next picture. One that fails costs a turn its picture; the
// first, or two in a row, end the session.
func (r *run) look(ctx context.Context) error {
	defer r.timeGame()()
	shown, err := r.live.Look(ctx)
	if err != nil {
		if kept.IsFault(err) || r.blind || r.note.Frames == 0 || ctx.Err() != nil {
			return r.noteFault(fmt.Errorf("take a picture: %w", err))
		}
		r.blind = true
		r.warn(fmt.Sprintf("the picture after picture %d could not be taken: %v", r.note.Frames, err))
		return nil
	}
	if err := r.journal.Err(); err != nil {
		return err
	}
	r.journal.picture(shown)
	r.note.Frames = shown.Number
	png := shown.PNG
	r.news.Picture, r.news.Same = r.note.Frames, bytes.Equal(png, r.latest)
	r.latest, r.blind = png, false
	if r.note.Frames == 1 && r.resume != nil {
		return r.noteArrival(png)
	}
	return nil
}

// takeNews returns what the tester has not been told or shown yet.
func (r *run) takeNews() (prompts.Screen, []backend.Picture) {
	news := r.news
	r.news = prompts.Screen{}
	if news.Picture == 0 || news.Same {
		return news, nil
	}
	return news, []backend.Picture{{Label: fmt.Sprintf("Picture %d", news.Picture), PNG: r.latest}}
}

// leaveGame saves the tape and closes the game, which a replay may need to have to itself.
func (r *run) leaveGame() {
	live := r.live
	if live == nil {
		return
	}
	r.live, r.tape = nil, live.Tape()
	if err := live.Close(); err != nil {
		r.warn("the game did not close cleanly: " + err.Error())
	}
}

// timeGame adds the time until its result is called to gameTime.
func (t *table) timeGame() func() {
	start := time.Now()
	return func() { t.gameTime += time.Since(start) }
}
