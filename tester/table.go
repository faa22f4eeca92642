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
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

// table is the game in front of the tester. Of the pictures it keeps only the
// latest; the rest are in the store.
type table struct {
	// live is nil unless the game is open, and tape is set once it has closed.
	live  *adapter.Recording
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
	return r.noteFault(ctx, err)
}

func (r *run) startGame(ctx context.Context) error {
	live, err := adapter.Record(ctx, r.game, adapter.OpenOptions{Seed: r.opts.Seed})
	if err != nil {
		return err
	}
	if err := r.sitDown(live); err != nil {
		return err
	}
	boot, err := live.Step(ctx, adapter.Step{})
	if r.noteIncidents(ctx, boot.Incidents); err != nil || r.opts.Setup == nil {
		return err
	}
	err = live.Setup(ctx, func(ctx context.Context, g adapter.Game) error {
		return r.opts.Setup(ctx, watchedGame{g, r})
	})
	if err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	r.news.Placed = r.place(ctx, afterSetup)
	return nil
}

const afterSetup = "where the setup steps end"

// watchedGame notes what happens in the game while someone else drives it.
type watchedGame struct {
	adapter.Game
	run *run
}

func (g watchedGame) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	obs, err := g.Game.Step(ctx, s)
	g.run.noteIncidents(ctx, obs.Incidents)
	return obs, err
}

func (r *run) sitDown(live *adapter.Recording) error {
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
		r.noteIncidents(ctx, obs.Incidents)
		lost = append(lost, obs.Undelivered...)
		if err != nil {
			return lost, r.noteFault(ctx, err)
		}
	}
	return lost, nil
}

// look takes the next picture. One that fails costs a turn its picture; the
// first, or two in a row, end the session.
func (r *run) look(ctx context.Context) error {
	defer r.timeGame()()
	png, err := r.live.Picture(ctx)
	if err != nil {
		_, fault := errors.AsType[*adapter.Fault](err)
		if fault || r.blind || r.note.Frames == 0 || ctx.Err() != nil {
			return r.noteFault(ctx, fmt.Errorf("take a picture: %w", err))
		}
		r.blind = true
		r.warn(ctx, fmt.Sprintf("the picture after picture %d could not be taken: %v", r.note.Frames, err))
		return nil
	}
	if err := r.journal.picture(ctx, r.note.Frames+1, png); err != nil {
		return err
	}
	r.note.Frames++
	r.live.Mark(r.note.Frames)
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
func (r *run) leaveGame(ctx context.Context) {
	defer r.settleFacts()
	live := r.live
	if live == nil {
		return
	}
	r.live, r.tape = nil, live.Tape()
	r.journal.putJSON(ctx, store.TapeFile, r.tape)
	if err := live.Close(); err != nil {
		r.warn(ctx, "the game did not close cleanly: "+err.Error())
	}
}

// timeGame adds the time until its result is called to gameTime.
func (t *table) timeGame() func() {
	start := time.Now()
	return func() { t.gameTime += time.Since(start) }
}
