package sweep

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"github.com/playwitness/playwitness/tester/sweep/internal/prove"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// followUp is a finding of the last sweep, with what its tape shows today.
type followUp struct {
	Finding
	// Excluded is set if it still happens, but the owner's config now allows it.
	Excluded bool `json:"excluded,omitempty"`
	// ShownAs is today's ID of the failure, if the tape showed it.
	ShownAs string `json:"shownAs,omitempty"`
}

// followUpAll plays the tapes of the baseline's findings that no bot met in the same place.
func (s *sweeper) followUpAll(ctx context.Context) error {
	if s.results.Last == nil {
		return nil
	}
	for _, old := range pair(s.results.Last.Open, s.results.list(s.results.Findings, nil), sameID) {
		s.progress("Verifying the last sweep's %s", old.Kind)
		now, err := s.followUp(ctx, old)
		if err != nil {
			return err
		}
		s.results.FollowUps = append(s.results.FollowUps, now)
	}
	return nil
}

func (s *sweeper) followUp(ctx context.Context, old Finding) (followUp, error) {
	now, v := followUp{Finding: old}, prove.Verification{}
	project := os.DirFS(s.opts.Project)
	data, err := fs.ReadFile(project, old.Repro.Tape)
	var f *reproFile
	if err == nil {
		f, err = readRepro(bytes.NewReader(data))
	}
	switch {
	case err != nil:
		v.Reason = "its tape could not be read: " + world.Quote(err.Error())
	case f.ID != old.ID:
		v.Reason = "its tape has been replaced by another finding's"
	case !s.game.Replayable(&f.Tape):
		v.Reason = "its run wrote to a server, so it was not replayed"
	default:
		v, now.Excluded, err = s.verifyToday(ctx, f)
		if err != nil {
			return now, err
		}
	}
	if v.Slow {
		s.timedOut("The game was too slow to play every tape of the last sweep.")
	}
	now.Status, now.CaveatKind, now.Caveat = statusOf(v), "", v.Reason
	if !v.StillThere {
		return now, nil
	}
	now.Clip, now.ClipNote = "", "" // they are of the earlier build
	now.Bot, now.FoundAtStep, now.ShownAs = "", 0, v.ShownAs
	now.CaveatKind, now.Caveat = CaveatCarried, "no bot met it this time, but the last sweep's tape still shows it"
	now.Repro.Data, now.Repro.Reproduced, now.Repro.Tries = data, v.Reproduced, v.Tries
	if old.Picture != "" {
		now.PNG, err = fs.ReadFile(project, old.Picture)
		if err != nil {
			s.note("The picture %s could not be read.", world.Quote(old.Picture))
		}
	}
	return now, nil
}

// verifyToday verifies a repro under its own profile and ignore list and, if
// those have changed, under today's. A failure that only the old ones show has
// been excluded by the owner, not fixed.
func (s *sweeper) verifyToday(ctx context.Context, f *reproFile) (_ prove.Verification, excluded bool, err error) {
	then, err := s.game.Verify(ctx, &f.Repro, f.Profile.parsed(), f.Ignore)
	unchanged := reflect.DeepEqual(f.Profile.over(Profile{}), s.profile) && slices.Equal(f.Ignore, s.opts.Ignore)
	if err != nil || unchanged || then.Gone {
		return then, false, err
	}
	today, err := s.game.Verify(ctx, &f.Repro, s.profile.parsed(), s.opts.Ignore)
	return today, then.StillThere && today.Reproduced == 0 && today.Tries == f.Misses(), err
}
