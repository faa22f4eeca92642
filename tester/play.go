package tester

import (
	"context"
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/model"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

// maxSilentTurns is how many turns in a row may go unanswered.
const maxSilentTurns = 3

// play opens the game and takes turns until one of the endings.
func (r *run) play(ctx context.Context) error {
	if err := r.openGame(ctx); err != nil {
		if errors.Is(err, context.Canceled) && ctx.Err() == nil && r.stopped.Err() != nil {
			r.note.Stopped = store.EndedUser
			r.skipMeasuring(errStopped)
			r.leaveGame() // after an error, a game is only closed
			return nil    //nolint:nilerr // Stop is no failure
		}
		return err
	}
	r.journal.phase(PhasePlaying)
	for silent := 0; silent < maxSilentTurns; {
		if err := r.look(ctx); err != nil {
			return err
		}
		if r.outOfTurns() {
			return nil
		}
		reply, err := r.askTurn(ctx)
		if err != nil {
			return err
		}
		silent++
		if reply != "" {
			silent = 0
		}
		if over, err := r.takeTurn(ctx, reply); over || err != nil {
			return err
		}
	}
	return model.Error{Err: fmt.Errorf("the model gave no answer to %d turns in a row", maxSilentTurns)}
}

// outOfTurns reports whether play must end before another turn, and notes why.
func (r *run) outOfTurns() bool {
	limit := r.turnLimit()
	switch {
	case r.stopped.Err() != nil:
		r.note.Stopped = store.EndedUser
	case limit != "":
		r.note.Stopped, r.note.Limit = store.EndedBudget, limit
	default:
		return false
	}
	return true
}

func (r *run) askTurn(ctx context.Context) (string, error) {
	left := r.turnsLeft()
	r.journal.now.Turn, r.journal.now.TurnsLeft = r.note.Steps+1, left-1

	screen, pictures := r.takeNews()
	data := &backend.Turn{Picture: screen.Picture, Left: left, Keyboard: r.offer.Keyboard, Pointer: r.offer.Pointer}
	for _, c := range r.offer.Declared() {
		if !c.Unbound {
			data.Inputs = append(data.Inputs, c.Name)
		}
	}
	for _, miss := range screen.Missed {
		if miss.What != "" {
			data.Undelivered = append(data.Undelivered, miss.What)
		}
	}
	prompt := prompts.Turn{Screen: screen, Offer: r.offer, First: r.note.Steps == 0, Left: left, Resumed: r.resume != nil}
	return r.ask(ctx, prompt, backend.Message{Kind: backend.AskTurn, Pictures: pictures, Turn: data})
}

// takeTurn plays a reply into the game, and reports whether play is over.
func (r *run) takeTurn(ctx context.Context, reply string) (over bool, err error) {
	r.note.Steps++
	t := turn.Read(reply, r.offer)
	from := r.live.Steps()
	switch {
	case t.Verb == turn.Done:
		r.note.Stopped, over = store.EndedDone, true
	case r.stopped.Err() != nil:
		r.note.Stopped, over = store.EndedUser, true
		t = turn.Turn{}
		r.journal.remark("Stop was pressed, so this was not played.")
	default:
		var lost []adapter.Undelivered
		lost, err = r.advance(ctx, t.Steps(r.offer.Capabilities))
		r.held = t.Releases()
		t = t.Arrived(lost)
	}
	r.noteTurn(t)
	r.played = append(r.played, playedTurn{Turn: t, after: r.note.Frames, from: from, to: r.live.Steps()})
	if t.Verb == turn.Enter && err == nil {
		r.news.Placed = r.place(r.stateLabel(t.Text))
	}
	return over, err
}

// endPlay lets go of what is still held, and puts on the tape which files the
// game has loaded.
func (r *run) endPlay(ctx context.Context) error {
	_, err := r.advance(ctx, []adapter.Step{{Senses: r.offer.Senses & adapter.SenseFiles}})
	return err
}

// noteTurn writes down what was played, and what never arrived.
func (r *run) noteTurn(t turn.Turn) {
	played := store.Turn{Picture: r.note.Frames, Played: t.String()}
	event := Event{Kind: EventInput, Text: played.Played}
	switch t.Verb {
	case turn.Click, turn.RightClick, turn.Move:
		event.Points = [][2]int{{t.At.X, t.At.Y}}
	case turn.Drag:
		event.Points = [][2]int{{t.At.X, t.At.Y}, {t.To.X, t.To.Y}}
	}
	r.journal.emit(event)
	for _, miss := range t.Missed {
		played.Undelivered = append(played.Undelivered, miss.String())
		r.journal.remark("Never arrived: " + miss.String() + ". This is not the game failing to respond.")
		r.journal.emit(Event{Kind: EventUndelivered, Text: miss.String()})
	}
	r.note.Turns = append(r.note.Turns, played)
	r.news.Missed = t.Missed
}

func (r *run) stateLabel(id string) string {
	for _, s := range r.offer.States {
		if s.ID == id && s.Label != "" {
			return s.Label
		}
	}
	return id
}

// place notes that from the next picture on, the tester was put where it is.
func (r *run) place(where string) string {
	if r.note.PlacedFrom == 0 {
		r.note.PlacedFrom = r.note.Frames + 1
		r.note.Placement.Entered = where
	} else {
		r.note.Placement.Entered += "; " + where
	}
	r.journal.remark("It was put in: " + where + ".")
	return where
}
