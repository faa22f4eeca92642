package replay

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/sound"
)

// As many as anyone reads in a report.
const (
	maxChangedFiles = 20
	maxErrors       = 5
)

// Options configures [Record.Compare]. The zero value plays the tape once, and
// counts every pixel.
type Options struct {
	// Ignore is the owner's list of errors that don't count.
	Ignore []string
	// Twice is for a game that is not known to repeat exactly. The tape is
	// played twice, and what the two runs differ by is added to Noise.
	Twice bool
	// Noise is what is already known about the record's pictures.
	Noise Noise
	// Before is the session's replay on its own build, whose sounds are compared.
	Before store.Replay
	// OnPair gets each picture that differs, from then and from now, and may
	// fill in the pair's files. An error ends the replay.
	OnPair func(pair *store.Pair, before, after []byte) error
}

// Compare plays the tape on a game and compares every picture with the
// session's. A failure of the game is a result. Beside any error, the result is
// not Available.
func (rec Record) Compare(ctx context.Context, game adapter.GameAdapter, opts Options) (store.Replay, error) {
	c := comparison{Record: rec, game: comparableRuns{game, rec}, opts: opts, noise: opts.Noise.clone()}
	c.Tries = rec.Tries.Unshared()
	for _, tape := range c.Tries {
		c.marks = append(c.marks, tape.Marks...)
	}
	c.result = store.Replay{Available: true, Session: rec.Session, Pictures: len(c.marks), Differing: []int{}}
	if err := c.run(ctx); err != nil {
		return NotCompared(rec.Session, err), err
	}
	return c.result, nil
}

// comparison builds the result of one or two runs of a record.
type comparison struct {
	Record
	game   adapter.GameAdapter
	opts   Options
	noise  Noise
	log    kept.Log
	sounds sound.Counter
	result store.Replay
	// marks are those of all the tries, in order.
	marks []adapter.Mark
	// first holds the pictures of the first of two runs. It has nil for one that
	// was the same as the session's, which is on disk already.
	first map[int][]byte
	// changed are the pictures that differ from the session's, noise or not.
	changed []change
}

// change is a picture of a replay that is not the same as the session's.
type change struct {
	picture.Difference
	number int
	png    []byte
	// chance is set if the game had drawn another count of random numbers by then.
	chance bool
}

func (c *comparison) run(ctx context.Context) error {
	var firstFault *adapter.Fault
	if c.opts.Twice {
		var err error
		c.first = map[int][]byte{}
		if firstFault, _, err = c.play(ctx, c.remember); err != nil {
			return err
		}
	}
	fault, reached, err := c.play(ctx, c.compare)
	if err != nil {
		return err
	}
	if c.opts.Twice && (fault == nil) != (firstFault == nil) {
		return ErrUnrepeatable
	}
	// Only now is the noise known, since a speck in one picture counts for all.
	if err := c.settle(); err != nil {
		return err
	}
	if len(c.result.Unsteady) == c.result.Pictures {
		return ErrUnrepeatable
	}
	if fault != nil {
		c.result.Fault, c.result.FaultKind = fault.Error(), string(fault.Kind)
		for _, m := range c.marks[reached:] {
			c.result.Differing = append(c.result.Differing, m.Picture)
		}
	}
	for _, in := range c.log.Incidents(kept.Thrown) {
		if len(c.result.Errors) < maxErrors && !slices.Contains(c.result.Errors, in.Text) {
			c.result.Errors = append(c.result.Errors, in.Text)
		}
	}
	return nil
}

// play runs each try once. It returns the game's failure, if there was one, and
// how many pictures it got to.
func (c *comparison) play(ctx context.Context, onPicture func(m adapter.Mark, draws int, png []byte) error) (fault *adapter.Fault, reached int, err error) {
	draws, unheard := 0, false
	c.result.Undelivered, c.sounds = 0, sound.Counter{}
	look := adapter.ReplayOptions{
		Senses: adapter.SenseSounds,
		OnStep: func(_ int, obs adapter.Observation) error {
			draws = obs.Draws
			c.sounds.Add(obs.Sounds)
			unheard = unheard || obs.Truncated.Has(adapter.SenseSounds)
			c.result.Undelivered += len(obs.Undelivered)
			return nil
		},
		OnPicture: func(m adapter.Mark, png []byte) error {
			reached++
			return onPicture(m, draws, png)
		},
	}
	for i := 0; i < len(c.Tries) && err == nil; i++ {
		var run *kept.Run
		run, err = kept.Replay(ctx, c.game, c.Tries[i], look, kept.Options{Ignore: c.opts.Ignore, Log: &c.log})
		if err == nil {
			unheard = unheard || !run.Capabilities().Senses.Has(adapter.SenseSounds)
			err = errors.Join(c.compareFiles(ctx, run, c.Tries[i].Files), run.Close())
		}
	}
	c.result.Heard = c.sounds.Heard()
	c.compareSounds(err == nil && !unheard)
	err = c.log.Excuse(err)
	if fault, ok := errors.AsType[*adapter.Fault](err); ok {
		return fault, reached, nil
	}
	return nil, reached, err
}

// compareSounds calls a sound missing only if the whole run was heard.
func (c *comparison) compareSounds(whole bool) {
	c.result.Sounds = nil
	if len(c.opts.Before.Heard) == 0 {
		return // that session may not have listened
	}
	for _, change := range sound.Changes(c.opts.Before.Heard, c.result.Heard) {
		if whole || change.Kind != store.SoundMissing {
			c.result.Sounds = append(c.result.Sounds, change)
		}
	}
}

func (c *comparison) remember(m adapter.Mark, _ int, png []byte) error {
	d, err := c.difference(m.Picture, png)
	if d.Same() {
		png = nil
	}
	c.first[m.Picture] = png
	return err
}

func (c *comparison) compare(m adapter.Mark, draws int, png []byte) error {
	d, err := c.difference(m.Picture, png)
	if err != nil {
		return err
	}
	var between picture.Difference
	if first, taken := c.first[m.Picture]; taken && first == nil {
		between = d
	} else if taken {
		if between, err = picture.Compare(first, png); err != nil {
			return err
		}
	}
	c.noise.Add(m.Picture, between.Share)
	if c.opts.OnPair == nil {
		png = nil // nobody will look at it
	}
	if !d.Same() || !between.Same() {
		c.changed = append(c.changed, change{Difference: d, number: m.Picture, png: png, chance: draws != m.Draws})
	}
	return nil
}

// settle sorts the changed pictures into differences, specks and those that
// are too noisy to tell.
func (c *comparison) settle() error {
	for _, ch := range c.changed {
		switch {
		case c.noise.ExceededBy(ch.number, ch.Share):
			if err := c.addPair(ch); err != nil {
				return err
			}
		case c.noise.Steady(ch.number):
			c.result.Noise = max(c.result.Noise, ch.Share, c.noise.speck)
		default:
			c.result.Unsteady = append(c.result.Unsteady, ch.number)
		}
	}
	return nil
}

func (c *comparison) addPair(ch change) error {
	if len(c.result.Differing) == 0 {
		c.result.Chance = ch.chance
	}
	pair := store.Pair{Picture: ch.number, Share: ch.Share, Region: [4]int{ch.Region.Min.X, ch.Region.Min.Y, ch.Region.Dx(), ch.Region.Dy()}}
	if c.opts.OnPair != nil {
		before, err := c.Picture(ch.number)
		if err != nil {
			return err
		}
		if err := c.opts.OnPair(&pair, before, ch.png); err != nil {
			return err
		}
	}
	c.result.Differing = append(c.result.Differing, ch.number)
	c.result.Pairs = append(c.result.Pairs, pair)
	return nil
}

// compareFiles compares what the same inputs made the game load, then and now.
func (c *comparison) compareFiles(ctx context.Context, run *kept.Run, then map[string]string) error {
	if len(then) == 0 || !run.Capabilities().Senses.Has(adapter.SenseFiles) {
		return nil
	}
	obs, err := run.Step(ctx, adapter.Step{Senses: adapter.SenseFiles})
	if err != nil {
		return err
	}
	c.result.Files, c.result.ChangedFiles = ChangedFiles(then, obs.Files)
	return nil
}

// streamed matches the files that a browser plays as they arrive. It fetches them
// in real time, so one run of a build may load such a file while another does not.
var streamed = regexp.MustCompile(`(?i)\.(mp3|ogg|oga|opus|wav|m4a|aac|flac|mp4|webm)$`)

// ChangedFiles compares two sets of digests. It leaves it open whether a file has
// changed if it has no digest, or is streamed and was loaded by only one run.
func ChangedFiles(then, now map[string]string) (store.FilesOutcome, []string) {
	both := maps.Clone(then)
	maps.Copy(both, now)
	outcome, changed := store.FilesSame, []string(nil)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		before, loadedThen := then[name]
		after, loadedNow := now[name]
		noDigest := loadedThen && before == "" || loadedNow && after == ""
		if noDigest || loadedThen != loadedNow && streamed.MatchString(name) {
			outcome = ""
		} else if before != after {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return outcome, nil
	}
	return store.FilesChanged, changed[:min(len(changed), maxChangedFiles)]
}
