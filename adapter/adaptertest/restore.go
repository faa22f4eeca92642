package adaptertest

import (
	"context"
	"fmt"

	"github.com/playwitness/playwitness/adapter"
)

// restores saves a run after each step of the script, and holds a run that is
// opened there to the rest of the reference. The script always has an input
// down, so a state that forgets what is held shows too.
func (s *suite) restores(ctx context.Context) error {
	if !s.caps.Senses.Has(adapter.SenseSave) {
		return unchecked("SenseSave is not offered")
	}
	var saves [][]byte
	err := s.with(ctx, usual(), func(g adapter.Game) error {
		for i, st := range s.script {
			st.Senses = everySense
			obs, err := step(ctx, g, st)
			if err != nil {
				return err
			}
			if len(obs.Saved) == 0 {
				return fmt.Errorf("after step %d, Saved was empty although SenseSave was offered and wanted", i+1)
			}
			saves = append(saves, obs.Saved)
		}
		return nil
	})
	for i := 0; i < len(saves) && err == nil; i++ {
		err = s.goesOnFrom(ctx, saves[i], i+1)
	}
	return err
}

// goesOnFrom opens a run at the state that was saved after so many steps, and plays the rest of the script.
func (s *suite) goesOnFrom(ctx context.Context, saved []byte, played int) error {
	opts := usual()
	opts.Saved = saved
	return s.with(ctx, opts, func(g adapter.Game) error {
		for i, st := range append([]adapter.Step{{}}, s.script[played:]...) {
			m, err := look(ctx, g, st)
			if err != nil {
				return err
			}
			when := fmt.Sprintf("after step %d, in a run from boot and one restored after step %d", played+i, played)
			if err := s.reference[played+i].versus(m, when); err != nil {
				return err
			}
		}
		return nil
	})
}
