package sweep

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"reflect"
	"slices"
)

// followUp is an open finding as its tape showed it today.
type followUp struct {
	Finding
	// Excluded is set if it still happens, but the owner's config now allows it.
	Excluded bool `json:"excluded,omitempty"`
	// ShownAs is today's ID of the failure, if the tape showed it.
	ShownAs string `json:"shownAs,omitempty"`
}

// followUpAll plays the tapes of the baseline's findings that no bot met in the same place.
func (s *sweeper) followUpAll(ctx context.Context) error {
	if s.ledger.Last == nil {
		return nil
	}
	for _, old := range pair(s.ledger.Last.Open, s.ledger.list(s.ledger.Findings, nil), sameID) {
		s.progress("Verifying the last sweep's %s", old.Kind)
		now, err := s.followUp(ctx, old)
		if err != nil {
			return err
		}
		s.ledger.FollowUps = append(s.ledger.FollowUps, now)
	}
	return nil
}

func (s *sweeper) followUp(ctx context.Context, old Finding) (followUp, error) {
	now, v := followUp{Finding: old}, retest{Verification: Verification{Status: NotReached}}
	project := os.DirFS(s.opts.Project)
	data, err := fs.ReadFile(project, old.Repro.Tape)
	var f *reproFile
	if err == nil {
		f, err = readRepro(bytes.NewReader(data))
	}
	switch {
	case err != nil:
		v.Reason = "its tape could not be read: " + quote(err.Error())
	case f.ID != old.ID:
		v.Reason = "its tape has been replaced by another finding's"
	case !s.replayable(&f.Tape):
		v.Reason = "its run wrote to a server, so it was not replayed"
	default:
		if v, now.Excluded, err = s.verifyToday(ctx, f); err != nil {
			return now, err
		}
	}
	if now.Status, now.CaveatKind, now.Caveat = v.Status, "", v.Reason; v.Status != StillThere {
		return now, nil
	}
	now.Bot, now.FoundAtStep, now.ShownAs = "", 0, v.shownAs
	now.CaveatKind, now.Caveat = CaveatCarried, "no bot met it this time, but the last sweep's tape still shows it"
	now.Repro.Data, now.Repro.Reproduced, now.Repro.Tries = data, v.Reproduced, v.Tries
	if old.Picture != "" {
		if now.PNG, err = fs.ReadFile(project, old.Picture); err != nil {
			s.note("The picture %s could not be read.", quote(old.Picture))
		}
	}
	return now, nil
}

// verifyToday verifies a repro under its own profile and ignore list and, if
// they have changed, under today's. What only its own shows is excluded, not gone.
func (s *sweeper) verifyToday(ctx context.Context, f *reproFile) (_ retest, excluded bool, err error) {
	h := &harness{game: s.game, mayRewrite: s.mayRewrite, limit: s.limit}
	defer func() { s.replayTicks.Add(h.replayTicks.Load()) }()
	then, err := h.verify(ctx, f)
	unchanged := reflect.DeepEqual(f.Profile.over(Profile{}), s.Profile) && slices.Equal(f.Ignore, s.ignore)
	if err != nil || unchanged || then.Status == Gone {
		return then, false, err
	}
	f.Profile, f.Ignore = s.Profile, s.ignore
	today, err := h.verify(ctx, f)
	return today, then.Status == StillThere && today.Reproduced == 0 && today.Tries == f.misses(), err
}
