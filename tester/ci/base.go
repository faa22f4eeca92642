package ci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/check"
	"github.com/playwitness/playwitness/tester/route"
	"github.com/playwitness/playwitness/tester/sweep"
)

// base plays this build's failures on the base build, and sets each item's Since.
// Its Build is nil if there is none.
type base struct {
	*Build
	project string
	// scratch is a copy of the project's routes and pictures. The jobs save their
	// reports there, so that none of the base build's can pass for this build's.
	scratch string
}

func (b *base) game() adapter.GameAdapter {
	if b.Build == nil {
		return nil
	}
	return b.Game
}

// scratchProject makes the scratch project when it is first needed.
func (b *base) scratchProject() (_ string, err error) {
	if b.scratch != "" {
		return b.scratch, nil
	}
	b.scratch, err = os.MkdirTemp("", "playwitness-base-")
	if err != nil {
		return "", err
	}
	kept := path.Dir(route.Folder)
	err = os.CopyFS(filepath.Join(b.scratch, kept), os.DirFS(filepath.Join(b.project, kept)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", errors.Join(err, b.close())
	}
	return b.scratch, nil
}

func (b *base) close() error {
	scratch := b.scratch
	b.scratch = ""
	return os.RemoveAll(scratch)
}

// trouble orders a route's results. With a base build, changed means changed since that.
var trouble = map[route.Status]int{route.Same: 0, route.Changed: 0, route.Repaired: 1, route.Lost: 2, route.Failed: 2}

func (b *base) routes(ctx context.Context, items []*Item) (err error) {
	opts := route.RunOptions{Options: b.Routes}
	for _, item := range items {
		opts.Names = append(opts.Names, item.Name)
	}
	opts.Project, err = b.scratchProject()
	if err != nil {
		return err
	}
	report, err := route.Run(ctx, b.Game, opts)
	if err != nil {
		return err
	}
	for _, then := range report.Routes {
		item := items[slices.Index(opts.Names, then.Name)]
		now := route.Status(item.Status)
		item.OnBase = fmt.Sprintf("it is %s: %s", then.Status, then.Reason)
		switch before, known := trouble[then.Status]; {
		case known && before == 0:
			item.Since, item.OnBase = New, "it arrives with the same inputs"
		case known && before < trouble[now]:
			item.Since = New
		case now == then.Status && then.Status != route.Failed, now == route.Failed && sentence(then.Reason) == item.Text:
			item.Since = Old
		default:
			item.Since = Unknown // one trouble may hide another
		}
	}
	return nil
}

func (b *base) findings(ctx context.Context, findings []sweep.Finding, items []Item) error {
	for i, f := range findings {
		since, text, err := b.finding(ctx, f)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			since, text = Unknown, "its tape could not be played: "+err.Error()
		}
		items[i].Since, items[i].OnBase = since, text
	}
	return nil
}

func (b *base) finding(ctx context.Context, f sweep.Finding) (_ Since, text string, _ error) {
	tape, data, err := readRepro(b.project, f)
	if err != nil {
		return "", "", err
	}
	if tape.Wrote && !b.Sweep.ReplayWrites {
		return Unknown, "its tape was not played, since it writes to a server", nil
	}
	v, err := sweep.Verify(ctx, b.Game, bytes.NewReader(data), sweep.VerifyOptions{AllowRemote: b.Sweep.AllowRemote})
	switch {
	case v.Status == sweep.Gone && v.Reason != "":
		return New, "its tape does not show it, but " + v.Reason, err
	case v.Status == sweep.Gone:
		return New, "its tape reaches the same moment, and it does not happen", err
	case v.Status == sweep.StillThere && v.Reason == "":
		return Old, "its tape shows it too", err
	case v.Status == sweep.StillThere:
		return Unknown, "its tape shows another failure of that kind (" + v.Reason + ")", err
	}
	return Unknown, "its tape cannot tell: " + v.Reason, err
}

// checks runs the checklist as far as its last failure, since a check may depend on those before it.
func (b *base) checks(ctx context.Context, checks []check.Check, items []Item) (err error) {
	last := 0
	for i, item := range items {
		if item.Result == Failed {
			last = min(i, len(checks)-1)
		}
	}
	opts := b.Check
	opts.Clips, opts.Only, opts.Accept, opts.OnCheck = false, nil, false, nil
	opts.Project, err = b.scratchProject()
	if err != nil {
		return err
	}
	opts.Routes.Project = opts.Project
	report, err := check.Run(ctx, b.checkGame(), checks[:last+1], opts)
	if err != nil {
		return err
	}
	onBase := checkItems(report)
	for i := range items {
		if items[i].Result != Failed {
			continue
		}
		then := Item{Result: Passed} // nothing failed outside the checks
		if i < len(onBase) {
			then = onBase[i]
		}
		items[i].Since, items[i].OnBase = compareChecks(then, items[i])
	}
	return nil
}

func compareChecks(then, now Item) (Since, string) {
	// A failure's text starts with its step, and may go on with what differs from run to run.
	step := func(item Item) string {
		step, _, _ := strings.Cut(item.Text, ": ")
		return step
	}
	switch {
	case then.Result == Passed:
		return New, "it passes"
	case then.Result == Failed && then.Text == now.Text:
		return Old, "it fails in the same way"
	case then.Result == Failed && step(then) == step(now):
		return Old, "it fails at the same step. " + then.Text
	case then.Result == Failed:
		return Unknown, "it fails at another step. " + then.Text
	}
	return Unknown, "it cannot tell. " + cmp.Or(then.Text, strings.Join(then.Details, " "))
}
