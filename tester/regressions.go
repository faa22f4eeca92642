package tester

import (
	"context"
	"fmt"
	"slices"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

// maxEarlier bounds the older sessions that are replayed besides the previous one.
const maxEarlier = 2

// findRegressions looks for each input that did nothing today in the sessions
// before, and replays those in which it last did something. The previous
// session may never have pressed a key that has since died.
func (r *run) findRegressions(ctx context.Context) {
	var dead []*store.Effect
	for i := range r.note.Effects {
		if e := &r.note.Effects[i]; e.Outcome == store.EffectNone && didNothing(r.note.Effects, e.Input) {
			dead = append(dead, e)
		}
	}
	if len(dead) == 0 {
		return
	}
	entries, err := r.sessions.Sessions(ctx)
	if err != nil {
		r.warn("the earlier sessions could not be searched for inputs that used to work: " + err.Error())
	}
	for _, entry := range slices.Backward(entries) {
		if len(dead) == 0 || entry.State != store.Finished {
			continue
		}
		earlier := report.Open(ctx, r.sessions, entry)
		before := len(dead)
		dead = slices.DeleteFunc(dead, func(e *store.Effect) bool {
			if r.workedIn(earlier, e.Input) {
				e.WorkedIn = earlier.Session
			}
			return e.WorkedIn > 0
		})
		replayed := r.note.Comparison.Session == earlier.Session || r.note.Comparison.IdenticalSince == earlier.Session
		if len(dead) < before && !replayed && len(r.note.Earlier) < maxEarlier {
			r.note.Earlier = append(r.note.Earlier, r.compareWith(ctx, earlier, fmt.Sprintf("compare/session-%d-", earlier.Session)))
		}
	}
}

// workedIn reports whether a twin of that session showed the input to do
// something. The two sessions may know one key by two names.
func (r *run) workedIn(earlier *report.Report, name string) bool {
	identity := func(name string) string {
		if c, why := r.offer.Control(name); why == "" {
			return c.Identity()
		}
		return name
	}
	return !r.isAnotherGame(earlier) && slices.ContainsFunc(earlier.Effects, func(e store.Effect) bool {
		return e.Outcome == store.EffectChanged && identity(e.Input) == identity(name)
	})
}
