package sweep

import (
	"bytes"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/clip"
)

const (
	// clipTime is how far past its due time a sweep of the default size may go for its clips.
	clipTime = 7 * time.Second
	// allClipsBytes bounds a sweep's clips together. A shard's report holds them
	// twice and in base64, and has to stay small enough for a merge to read.
	allClipsBytes = 16 << 20
)

// filmAll gives each finding its clip, the worst first.
func (s *sweeper) filmAll(ctx context.Context) {
	findings := s.results.claimed()
	if !s.opts.Clips || len(findings) == 0 {
		return
	}
	s.progress("Making %s", plain.Count(len(findings), "clip"))
	var g errgroup.Group
	g.SetLimit(s.opts.Workers)
	for i, f := range findings {
		g.Go(func() error {
			opts := clip.Options{AllowRemote: s.opts.AllowRemote, ReplayWrites: s.opts.ReplayWrites, Bytes: allClipsBytes / len(findings)}
			if due := s.game.Due; !due.IsZero() {
				// The clips that have yet to start need their share of the time.
				rounds := (len(findings) - i + s.opts.Workers - 1) / s.opts.Workers
				opts.Deadline = time.Now().Add(time.Until(due.Add(clipTime)) / time.Duration(rounds))
			}
			made := s.film(ctx, f, opts)
			f.GIF, f.ClipNote = made.GIF, made.Note
			return nil
		})
	}
	_ = g.Wait() // a clip has no error
}

func (s *sweeper) film(ctx context.Context, f *Finding, opts clip.Options) clip.Clip {
	if f.Kind == LoadFailure && f.PNG == nil {
		return clip.None("the game did not load")
	}
	repro, err := readRepro(bytes.NewReader(f.Repro.Data))
	if err != nil {
		return clip.None(err.Error())
	}
	return clip.Make(ctx, clip.Reel{Game: s.adapter, Tape: &repro.Tape, Fatal: f.Kind == Hang}, opts)
}

// claimed returns the findings that the report may list as confirmed, the worst first.
func (all *results) claimed() (findings []*Finding) {
	for i := range all.Findings {
		findings = append(findings, &all.Findings[i].Finding)
	}
	for i, f := range all.FollowUps {
		if f.Status == StillThere {
			findings = append(findings, &all.FollowUps[i].Finding)
		}
	}
	if all.Advice != nil {
		for i := range all.Advice.Findings {
			findings = append(findings, &all.Advice.Findings[i])
		}
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int { return worstFirst(*a, *b) })
	return findings
}
