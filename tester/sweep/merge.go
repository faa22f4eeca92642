package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/playwitness/playwitness/internal/plain"
)

// ReadReport reads a report that was stored as JSON. An error that is
// [ErrFormat] means that it is no report.
func ReadReport(r io.Reader) (*Report, error) {
	data, err := readFile(r)
	if err != nil {
		return nil, fmt.Errorf("read report: %w", err)
	}
	var report Report
	switch err := json.Unmarshal(data, &report); {
	case err != nil:
		return nil, malformedf("not a sweep's JSON report: %w", err)
	case report.Version > reportVersion:
		return nil, malformedf("the report has format version %d and this Playwitness reads up to %d: upgrade it", report.Version, reportVersion)
	case report.Version < 1 || report.Outcome == "":
		return nil, malformedf("not a sweep's JSON report: it has no version or no outcome")
	}
	return &report, nil
}

// MergeOptions configures [Merge]. The zero value works.
type MergeOptions struct {
	// Project is as in [Options]. Of its last sweep's findings, those that no
	// shard met or verified are kept as [NotReached].
	Project string
}

// Merge returns the report that one sweep would have given in place of its
// shards. With a shard missing, the report has a Reason and comes beside an
// error that is [ErrShardMissing].
func Merge(shards []*Report, opts MergeOptions) (*Report, error) {
	parts, err := ledgersOf(shards)
	if err != nil {
		return nil, err
	}
	whole := newLedger()
	whole.Game, whole.Name, whole.Plan = parts[0].Game, parts[0].Name, parts[0].Plan
	for _, part := range parts {
		whole.merge(part)
	}
	var missing error
	if count := parts[0].Shards; len(parts) < count {
		var absent []int
		for i := 1; i <= count && len(absent) < maxPlaces; i++ {
			if !slices.ContainsFunc(parts, func(l *ledger) bool { return l.Shard == i }) {
				absent = append(absent, i)
			}
		}
		missing = classify(ErrShardMissing, fmt.Errorf("%d of the %d shards are missing: %s", count-len(parts), count, plain.List(absent)))
		whole.Stopped = missing.Error()
	}
	err = whole.recall(opts.Project)
	whole.keepShown()
	report := whole.report()
	return report, errors.Join(missing, err, report.save(opts.Project))
}

// ledgersOf returns the ledgers of one sweep's shards, in order.
func ledgersOf(shards []*Report) ([]*ledger, error) {
	if len(shards) == 0 {
		return nil, invalidf("there is no report to merge")
	}
	var parts []*ledger
	for i, r := range shards {
		if len(r.ShardData) == 0 {
			return nil, invalidf("report %d is of a whole sweep: merge takes those of shards", i+1)
		}
		l := newLedger()
		l.Version = 0
		err := json.Unmarshal(r.ShardData, l)
		if l.Version > shardVersion {
			return nil, malformedf("report %d has shard version %d and this Playwitness reads up to %d: upgrade it", i+1, l.Version, shardVersion)
		}
		if err != nil {
			return nil, malformedf("report %d is damaged: %w", i+1, err)
		}
		if l.Version < 1 || l.Tally == nil || l.Shard < 1 || l.Shard > l.Shards {
			return nil, malformedf("report %d is damaged: it claims to be shard %d of %d", i+1, l.Shard, l.Shards)
		}
		parts = append(parts, l)
	}
	// A shard that never got to see the game has no plan to compare.
	slices.SortStableFunc(parts, func(a, b *ledger) int { return cmp.Or(len(b.Plan.Bots)-len(a.Plan.Bots), a.Shard-b.Shard) })
	for i, l := range parts {
		if slices.ContainsFunc(parts[:i], func(other *ledger) bool { return other.Shard == l.Shard }) {
			return nil, invalidf("shard %d of %d is given twice", l.Shard, l.Shards)
		}
		if l.Shards != parts[0].Shards || len(l.Plan.Bots) > 0 && !reflect.DeepEqual(l.Plan, parts[0].Plan) {
			return nil, invalidf("shards %d and %d are of different sweeps: give every shard the same seeds, steps, bots, count and config", parts[0].Shard, l.Shard)
		}
	}
	return parts, nil
}

func (l *ledger) merge(part *ledger) {
	l.Runs = append(l.Runs, part.Runs...)
	l.ExtraSteps += part.ExtraSteps
	l.Seconds = max(l.Seconds, part.Seconds)
	l.Tally.merge(part.Tally)
	l.Findings, l.Unconfirmed = append(l.Findings, part.Findings...), append(l.Unconfirmed, part.Unconfirmed...)
	l.Responded, l.Noisy = l.Responded || part.Responded, l.Noisy || part.Noisy
	maps.Copy(l.Alive, part.Alive)
	for kind, why := range part.Untested {
		l.Untested[kind] = max(l.Untested[kind], why)
	}
	maps.Copy(l.Notes, part.Notes)
	l.Stopped = cmp.Or(l.Stopped, part.Stopped)
	// Shards may name one game by different paths and ports, so this is no error.
	if part.Name != l.Name {
		l.Notes.add(fmt.Sprintf("Shard %d swept %s, not %s.", part.Shard, quote(part.Name), quote(l.Name)))
	}
	l.Last, l.FollowUps = cmp.Or(l.Last, part.Last), append(l.FollowUps, part.FollowUps...)
	if a := part.Advice; a != nil && l.Advice == nil {
		l.Advice = a
	} else if a != nil {
		l.Advice.Calls, l.Advice.Usage = l.Advice.Calls+a.Calls, l.Advice.Usage.Add(a.Usage)
		l.Advice.Experiments += a.Experiments
		l.Advice.Findings, l.Advice.Ranking = union(l.Advice.Findings, a.Findings, findingID),
			union(l.Advice.Ranking, a.Ranking, func(h Hypothesis) string { return h.Finding })
	}
}

// keepShown opens in the baseline what the shards' own tapes showed, since the
// merging project may have another history than theirs.
func (l *ledger) keepShown() {
	for _, f := range l.FollowUps {
		if f.Status == StillThere && l.Last != nil {
			l.Last.Open = union(l.Last.Open, []Finding{f.Finding}, findingID)
		}
	}
}

func findingID(f Finding) string { return f.ID }

// union appends those of more whose key is new.
func union[T any](items, more []T, key func(T) string) []T {
	for _, item := range more {
		if !slices.ContainsFunc(items, func(other T) bool { return key(other) == key(item) }) {
			items = append(items, item)
		}
	}
	return items
}
