package tester

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/player"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

// maxSmallSide bounds an in-between picture as it is sent. Providers charge by
// area or by tiles of 512 pixels, and either way three cost no more than a full one.
const maxSmallSide = 512

// stage is the game in front of the tester. Of the pictures it holds only those
// that are still to be sent, and the latest. The rest are in the store.
type stage struct {
	// live and player are nil unless the game is open. tape is set once it has closed.
	live   *kept.Run
	player *player.Player
	tape   *adapter.Tape
	offer  turn.Offer
	// uses are the inputs that have arrived, in order.
	uses []use
	// missed is what was asked for and did not arrive.
	missed []turn.Miss

	// news is what the tester has not been told yet, and unsent what it has not been shown.
	news   prompts.Screen
	unsent []backend.Picture
	// latest is the last picture that ended a turn.
	latest kept.Picture
	// blind is set if the last picture failed.
	blind bool
	// gameTime is how long the game has taken on this machine, which is what a replay will take.
	gameTime time.Duration
}

// openGame takes the game to where the first picture is taken.
func (r *run) openGame(ctx context.Context) (err error) {
	defer r.timeGame()()
	ctx, cancel := r.untilStopped(ctx)
	defer cancel()
	if r.resume != nil {
		err = r.resumeGame(ctx)
	} else {
		err = r.startGame(ctx)
	}
	if err == nil {
		err = r.aim(ctx)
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
	if _, err := live.Step(ctx, adapter.Step{}); err != nil {
		return err
	}
	if r.opts.Setup != nil {
		if err := live.Setup(ctx, r.opts.Setup); err != nil {
			return fmt.Errorf("setup: %w", err)
		}
		r.news.Placed = r.place(afterSetup)
	}
	r.player = player.New(live)
	return r.player.Settle(ctx)
}

const afterSetup = "where the setup steps end"

// sitDown makes live the run that the tester plays, if it can be played by sight.
func (r *run) sitDown(live *kept.Run) error {
	r.live, r.offer = live, turn.Offer{Capabilities: live.Capabilities(), Grid: r.opts.Grid}
	r.note.Placement.Offered = len(r.offer.States)
	if !r.offer.Pictures {
		return errors.New("this game gives no pictures, so it cannot be played by sight: sweep it instead")
	}
	return nil
}

// look takes the picture that ends a turn. If that fails, the turn goes without.
// The first picture failing, or two in a row, ends the session.
func (r *run) look(ctx context.Context) error {
	defer r.timeGame()()
	shown, err := r.live.Look(ctx)
	if err != nil {
		if kept.IsFault(err) || r.blind || r.note.Frames == 0 || ctx.Err() != nil {
			return r.noteFault(fmt.Errorf("take a picture: %w", err))
		}
		r.blind = true
		r.noteGoal() // now, because a later picture would not show the arrival
		r.warn(fmt.Sprintf("the picture after picture %d could not be taken: %v", r.note.Frames, err))
		return nil
	}
	if err := r.notePicture(shown); err != nil {
		return err
	}
	r.news.Picture = shown.Number
	if bytes.Equal(shown.PNG, r.latest.PNG) {
		r.news.SameAs = r.latest.Number
	} else {
		r.unsent = append(r.unsent, backend.Picture{Label: fmt.Sprintf("Picture %d", shown.Number), PNG: shown.PNG})
	}
	r.latest, r.blind = shown, false
	r.noteGoal()
	if shown.Number == 1 && r.resume != nil {
		return r.noteResumed(shown.PNG)
	}
	return nil
}

func (r *run) notePicture(p kept.Picture) error {
	if err := r.journal.Err(); err != nil {
		return err
	}
	r.journal.picture(p)
	r.note.Frames = p.Number
	return nil
}

// keepHighlights numbers the pictures from the middle of a turn. They are saved
// whole, and sent small.
func (r *run) keepHighlights(highlights []player.Highlight) error {
	for _, h := range highlights {
		shown := r.live.Keep(h.Moment)
		if err := r.notePicture(shown); err != nil {
			return err
		}
		img, err := picture.Decode(shown.PNG)
		if err != nil {
			return err
		}
		small, err := picture.Encode(picture.ScaleTo(img, min(maxSmallSide, max(img.Rect.Dx(), img.Rect.Dy())/2)))
		if err != nil {
			return err
		}
		label := fmt.Sprintf("Picture %d, %s into the turn (shown small)", shown.Number, h.At)
		r.unsent = append(r.unsent, backend.Picture{Label: label, PNG: small, Extra: true})
		r.news.Between = append(r.news.Between, shown.Number)
	}
	return nil
}

// takeNews returns what the tester has not been told or shown yet.
func (r *run) takeNews() (prompts.Screen, []backend.Picture) {
	news, pictures := r.news, r.unsent
	r.news, r.unsent = prompts.Screen{}, nil
	return news, pictures
}

// leaveGame saves the tape and closes the game, which a replay may need to have to itself.
func (r *run) leaveGame() {
	live := r.live
	if live == nil {
		return
	}
	r.noteGoal()
	r.live, r.player, r.tape = nil, nil, live.Tape()
	if err := live.Close(); err != nil {
		r.warn("the game did not close cleanly: " + err.Error())
	}
}

// timeGame adds the time until its result is called to gameTime.
func (s *stage) timeGame() func() {
	start := time.Now()
	return func() { s.gameTime += time.Since(start) }
}
