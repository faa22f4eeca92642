package tester

import (
	"context"
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/model"
	"github.com/playwitness/playwitness/tester/internal/player"
	"github.com/playwitness/playwitness/tester/internal/prompts"
	"github.com/playwitness/playwitness/tester/internal/sound"
	"github.com/playwitness/playwitness/tester/internal/turn"
)

// maxSilentTurns is how many turns in a row may go unanswered.
const maxSilentTurns = 3

// play opens the game and takes turns until one of the endings.
func (r *run) play(ctx context.Context) error {
	if err := r.openGame(ctx); err != nil {
		if errors.Is(err, context.Canceled) && ctx.Err() == nil && r.wasStopped() {
			r.note.Stopped = store.EndedUser
			r.skipMeasuring(errStopped)
			return nil // Stop is no failure
		}
		return err
	}
	r.journal.phase(PhasePlaying)
	if err := r.takeTurns(ctx); err != nil {
		return err
	}
	return r.noteFault(r.player.Finish(ctx))
}

func (r *run) takeTurns(ctx context.Context) error {
	if err := r.look(ctx); err != nil {
		return err
	}
	silent := 0
	for {
		if ending, limit := r.ending(); ending != "" {
			r.note.Stopped, r.note.Limit = ending, limit
			return nil
		}
		reply, err := r.askTurn(ctx)
		if err != nil {
			return err
		}
		over, err := r.takeTurn(ctx, reply)
		if over || err != nil {
			return err
		}
		silent++
		if reply != "" {
			silent = 0
		}
		if silent == maxSilentTurns {
			return model.Error{Err: fmt.Errorf("the model gave no answer to %d turns in a row", maxSilentTurns)}
		}
	}
}

// ending says why play must end before another turn. It is empty if play goes on.
func (r *run) ending() (store.Ending, store.Limit) {
	switch limit := r.turnLimit(); {
	case r.wasStopped():
		return store.EndedUser, ""
	case limit != "":
		return store.EndedBudget, limit
	}
	return "", ""
}

func (r *run) askTurn(ctx context.Context) (string, error) {
	left := r.turnsLeft()
	r.journal.now.Turn, r.journal.now.TurnsLeft = r.note.Steps+1, left-1
	r.offer.Taken, r.offer.NoRewind = r.note.Frames, r.whyNoRewind()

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

// takeTurn plays a reply into the game and takes its pictures. It reports
// whether play is over.
func (r *run) takeTurn(ctx context.Context, reply string) (over bool, err error) {
	r.note.Steps++
	t := turn.Read(reply, r.offer)
	onlyDone := t.Done && t.Rewind == 0 && len(t.Parts) == 0
	switch {
	case onlyDone:
		r.note.Stopped = store.EndedDone
		r.noteTurn(t, player.Outcome{})
		return true, nil
	case r.wasStopped():
		r.note.Stopped = store.EndedUser
		r.journal.remark("Stop was pressed, so this was not played.")
		r.noteTurn(turn.Turn{}, player.Outcome{})
		return true, nil
	}
	t, outcome, playErr := r.perform(ctx, t)
	r.noteTurn(t, outcome)
	// What led up to a failure is worth seeing too.
	if err := errors.Join(playErr, r.keepHighlights(outcome.Highlights)); err != nil {
		return false, err
	}
	if err := r.look(ctx); err != nil {
		return false, err
	}
	switch {
	case outcome.Stopped:
		r.note.Stopped = store.EndedUser
	case t.Done:
		r.note.Stopped = store.EndedDone
	}
	return t.Done || outcome.Stopped, nil
}

// perform rewinds if the turn asks for it, plays its parts, and returns the turn
// without whatever was not played.
func (r *run) perform(ctx context.Context, t turn.Turn) (turn.Turn, player.Outcome, error) {
	defer r.timeGame()()
	if t.Rewind > 0 {
		same, err := r.rewind(ctx, t.Rewind)
		if err != nil {
			t.Rewind = 0
		}
		if !same {
			// The rest was meant for the place that it did not get back to.
			t.Parts, t.Done = nil, false
			return t, player.Outcome{}, r.noteFault(err)
		}
	}
	from := r.live.Steps()
	outcome, err := r.player.Play(ctx, t, r.wasStopped)
	t.Parts = t.Parts[:outcome.Parts]
	if outcome.Stopped {
		t.Done = false
		r.journal.remark("Stop was pressed during this turn, so it may have been cut short.")
	}
	t = t.Arrived(outcome.Lost)
	r.noteUses(t, from)
	// A placement counts unless the turn failed with nothing to show for it.
	hasResult := err == nil || len(outcome.Highlights) > 0 || outcome.Arrived
	for _, a := range t.Actions() {
		if a.Verb == turn.Enter && hasResult {
			r.news.Placed = r.place(r.stateLabel(a.Text))
		}
	}
	return t, outcome, r.noteFault(err)
}

// noteTurn writes down what was played, and what never arrived.
func (r *run) noteTurn(t turn.Turn, outcome player.Outcome) {
	played := store.Turn{Picture: r.note.Frames, Played: t.String(), Seconds: outcome.Length.Seconds()}
	r.journal.emit(Event{Kind: EventInput, Text: played.Played, Points: points(t)})
	for _, miss := range t.Missed {
		played.Undelivered = append(played.Undelivered, miss.String())
		r.journal.remark("Never arrived: " + miss.String() + ". This is not the game failing to respond.")
		r.journal.emit(Event{Kind: EventUndelivered, Text: miss.String()})
	}
	r.news.Missed, r.news.Timing, r.news.Sounds = t.Missed, t.Adjusted, sound.Words(outcome.Sounds.Heard())
	for _, wait := range outcome.Waits {
		r.news.Timing = append(r.news.Timing, wait.String())
	}
	for _, sentence := range r.news.Timing {
		r.journal.remark(sentence)
	}
	r.missed = append(r.missed, t.Missed...)
	r.note.Turns = append(r.note.Turns, played)
}

// points returns where the turn used the pointer.
func points(t turn.Turn) (all [][2]int) {
	for _, a := range t.Actions() {
		switch a.Verb {
		case turn.Click, turn.DoubleClick, turn.RightClick, turn.Press, turn.Move, turn.Scroll:
			all = append(all, [2]int{a.At.X, a.At.Y})
		case turn.Drag:
			all = append(all, [2]int{a.At.X, a.At.Y}, [2]int{a.To.X, a.To.Y})
		}
	}
	return all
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
