package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/drive"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
	"github.com/playwitness/playwitness/tester/check/internal/secret"
	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/internal/model"
)

const defaultTimeout = 10 * time.Second

// runner takes steps on one open game, for a checklist or for a setup.
type runner struct {
	*drive.Driver
	secrets *secret.Set
	// inSetup is set for a setup, which only has to get somewhere. In a checklist,
	// an expectation that cannot fail is a mistake.
	inSetup bool

	// The next five are set only for a checklist.

	// album is shared by all its picture steps.
	album *album
	// run is the game, folder keeps its tape and pictures, and opened is how it was opened.
	run    *kept.Run
	folder *kept.Folder
	opened adapter.OpenOptions
	// way is that of the route which the first check starts with, if it does.
	way way

	// result collects the notes and the looks of the current check.
	result *CheckResult
	// failures are those of the current step that did not end it.
	failures []*blame.Failure
}

// newRunner takes the driver's options, apart from Note.
func newRunner(game adapter.Game, secrets *secret.Set, opts drive.Options) *runner {
	r := &runner{secrets: secrets, result: &CheckResult{}}
	opts.Note = r.notef
	r.Driver = drive.New(game, opts)
	return r
}

// driveOptions returns the options for a driver that takes these steps. The caller
// adds the log and the camera of the game that it opens.
func (o Options) driveOptions(steps []Step) drive.Options {
	senses := adapter.SensePage | adapter.SenseText
	for _, s := range flatten(steps) {
		if expect, ok := s.(Expect); ok {
			senses |= expect.want(false).Senses()
		}
	}
	return drive.Options{
		Timeout: cmp.Or(o.Timeout, defaultTimeout),
		Senses:  senses,
		Judges:  &judge.Judges{Cheap: o.Judge, Strong: o.StrongJudge, Caller: model.Caller{MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens}},
	}
}

// do runs a step, which is called place in a failure's text. A failure that lets
// the next step run is added to r.failures, and any other is returned.
func (r *runner) do(ctx context.Context, s Step, place string) error {
	err := s.run(ctx, r)
	if err == nil {
		return nil
	}
	f := r.Doubts.Excuse(blame.From(err))
	if f.Step == "" {
		f.Step = fmt.Sprintf("%s (%s)", place, s)
	} else {
		f.Step, f.Completed = place+", "+f.Step, false
	}
	f.Text = r.secrets.Mask(f.Text)
	if !f.Harmless {
		return f
	}
	r.failures = append(r.failures, f)
	return nil
}

func (r *runner) notef(format string, args ...any) {
	note := r.secrets.Mask(fmt.Sprintf(format, args...))
	if !slices.Contains(r.result.Notes, note) {
		r.result.Notes = append(r.result.Notes, note)
	}
}
