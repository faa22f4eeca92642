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
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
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
	parts, err := resultsOf(shards)
	if err != nil {
		return nil, err
	}
	whole := newResults()
	whole.Game, whole.Name, whole.Plan = parts[0].Game, parts[0].Name, parts[0].Plan
	for _, part := range parts {
		whole.merge(part)
	}
	var missing error
	if count := parts[0].Shards; len(parts) < count {
		var absent []int
		for i := 1; i <= count && len(absent) < maxPlaces; i++ {
			if !slices.ContainsFunc(parts, func(part *results) bool { return part.Shard == i }) {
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

// ledgersOf returns the results of one sweep's shards, in order.
func resultsOf(shards []*Report) ([]*results, error) {
	if len(shards) == 0 {
		return nil, invalidf("there is no report to merge")
	}
	var parts []*results
	for i, r := range shards {
		part, err := readShard(r, i+1)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	// A shard that never got to see the game has no plan to compare.
	slices.SortStableFunc(parts, func(a, b *results) int { return cmp.Or(len(b.Plan.Bots)-len(a.Plan.Bots), a.Shard-b.Shard) })
	for i, part := range parts {
		if slices.ContainsFunc(parts[:i], func(other *results) bool { return other.Shard == part.Shard }) {
			return nil, invalidf("shard %d of %d is given twice", part.Shard, part.Shards)
		}
		if part.Shards != parts[0].Shards || len(part.Plan.Bots) > 0 && !reflect.DeepEqual(part.Plan, parts[0].Plan) {
			return nil, invalidf("shards %d and %d are of different sweeps: give every shard the same seeds, steps, bots, conditions, start, count and config", parts[0].Shard, part.Shard)
		}
	}
	return parts, nil
}

// readShard returns the results in the nth report of a merge.
func readShard(r *Report, n int) (*results, error) {
	if len(r.ShardData) == 0 {
		return nil, invalidf("report %d is of a whole sweep: merge takes those of shards", n)
	}
	part := newResults()
	part.Version = 0
	switch err := json.Unmarshal(r.ShardData, part); {
	case part.Version > shardVersion:
		return nil, malformedf("report %d has shard version %d and this Playwitness reads up to %d: upgrade it", n, part.Version, shardVersion)
	case err != nil:
		return nil, malformedf("report %d is damaged: %w", n, err)
	case part.Version < 1 || part.Tally == nil || part.Shard < 1 || part.Shard > part.Shards:
		return nil, malformedf("report %d is damaged: it claims to be shard %d of %d", n, part.Shard, part.Shards)
	}
	// An earlier release names its checks only in the report around the results,
	// and takes each that could run for exercised.
	if len(part.Checks) == 0 {
		part.Tally.Exercised = part.Tally.Able
		for _, kind := range r.Ran {
			part.Checks.Add(string(kind))
		}
		for _, skip := range r.Skipped {
			part.Checks.Add(string(skip.Check))
		}
	}
	return part, nil
}

// merge adds a shard's results.
func (all *results) merge(part *results) {
	all.Runs = append(all.Runs, part.Runs...)
	all.ExtraSteps += part.ExtraSteps
	all.Seconds = max(all.Seconds, part.Seconds)
	all.Tally.Merge(part.Tally)
	all.Findings, all.Unconfirmed = append(all.Findings, part.Findings...), append(all.Unconfirmed, part.Unconfirmed...)
	all.Responded, all.Noisy = all.Responded || part.Responded, all.Noisy || part.Noisy
	maps.Copy(all.Alive, part.Alive)
	for kind, why := range part.Untested {
		all.untested(kind, why)
	}
	maps.Copy(all.Checks, part.Checks)
	all.RouteRuns = max(all.RouteRuns, part.RouteRuns)
	maps.Copy(all.Starts, part.Starts)
	maps.Copy(all.SkippedRoutes, part.SkippedRoutes)
	maps.Copy(all.Conditions, part.Conditions)
	maps.Copy(all.Notes, part.Notes)
	maps.Copy(all.Warnings, part.Warnings)
	all.TimedOut = all.TimedOut || part.TimedOut
	all.Stopped = cmp.Or(all.Stopped, part.Stopped)
	// Shards may name one game by different paths and ports, so this is no error.
	if part.Name != all.Name {
		all.Notes.Add(fmt.Sprintf("Shard %d swept %s, not %s.", part.Shard, world.Quote(part.Name), world.Quote(all.Name)))
	}
	all.Last, all.FollowUps = cmp.Or(all.Last, part.Last), append(all.FollowUps, part.FollowUps...)
	if a := part.Advice; a != nil && all.Advice == nil {
		all.Advice = a
	} else if a != nil {
		all.Advice.Calls, all.Advice.Usage = all.Advice.Calls+a.Calls, all.Advice.Usage.Add(a.Usage)
		all.Advice.Experiments += a.Experiments
		all.Advice.Findings, all.Advice.Ranking = union(all.Advice.Findings, a.Findings, findingID),
			union(all.Advice.Ranking, a.Ranking, func(h Hypothesis) string { return h.Finding })
	}
}

// keepShown adds to the baseline the earlier findings that a shard saw again by
// their tapes. The project that merges may have another history than the shards'.
func (all *results) keepShown() {
	for _, f := range all.FollowUps {
		if f.Status == StillThere && all.Last != nil {
			all.Last.Open = union(all.Last.Open, []Finding{f.Finding}, findingID)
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
