package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/sound"
	"github.com/playwitness/playwitness/tester/internal/timeline"
	"github.com/playwitness/playwitness/tester/route/internal/stage"
)

// steadySounds returns the sounds that two takes of one build both played. Any
// other depends on something that does not repeat, and could go missing by itself.
func steadySounds(a, b *stage.Take) []store.Heard {
	again := b.Sounds.Heard()
	return slices.DeleteFunc(a.Sounds.Heard(), func(h store.Heard) bool {
		return !slices.ContainsFunc(again, func(other store.Heard) bool { return other.Name == h.Name })
	})
}

// compareSounds finds the sounds that went missing, or now start in every frame.
// It claims only those that a second replay of each build bears out.
func (a *attempt) compareSounds(ctx context.Context, then *reference, take *stage.Take, inputs timeline.Timeline) error {
	if len(then.sounds) > 0 && !take.HeardAll {
		a.Notes = append(a.Notes, "The game did not report all its sounds, so one that went missing would not be noticed.")
	}
	changes := soundChanges(then.sounds, take)
	if len(changes) == 0 {
		return nil
	}
	again, err := replayWhole(ctx, a.stage, inputs)
	before := then.sounds
	if err == nil && then.stage != nil {
		var older *stage.Take
		older, err = replayWhole(ctx, then.stage, a.route.inputs.Until(max(then.arrived, a.route.inputs.Length)))
		before = older.Sounds.Heard()
	}
	if err != nil {
		return fmt.Errorf("it arrives and seems to sound different, but that could not be replayed: %w", err)
	}
	confirmed := soundChanges(before, again)
	a.Sounds = slices.DeleteFunc(changes, func(c store.SoundChange) bool {
		return !slices.ContainsFunc(confirmed, func(other store.SoundChange) bool { return other.Name == c.Name && other.Kind == c.Kind })
	})
	return nil
}

// replayWhole plays the inputs to their end. A game that fails on the way is an error.
func replayWhole(ctx context.Context, s *stage.Stage, inputs timeline.Timeline) (*stage.Take, error) {
	take, err := s.Take(ctx, inputs, stage.Watch{})
	if take.Fault != nil {
		return take, take.Fault
	}
	return take, err
}

// soundChanges calls a sound missing only if the whole take was heard.
func soundChanges(before []store.Heard, take *stage.Take) []store.SoundChange {
	return slices.DeleteFunc(sound.Changes(before, take.Sounds.Heard()), func(c store.SoundChange) bool {
		return c.Kind == store.SoundMissing && !take.HeardAll
	})
}
