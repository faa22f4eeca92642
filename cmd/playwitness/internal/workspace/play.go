package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

// Play is what the caller asks of one session.
type Play struct {
	Turns         int
	Change, Focus string
	Goal, Until   string
	// From is SESSION[:PICTURE] or ROUTE[:MILESTONE].
	From string
	Seed int64
	// Player, if set, plays instead of the configured model.
	Player  backend.ModelBackend
	OnEvent func(tester.Event)
}

// Session prepares a session. The caller runs it, and then closes the game.
func (w *Workspace) Session(ctx context.Context, play Play) (*tester.Session, *config.Game, error) {
	// A route's name starts with a letter, and a session's with a digit.
	var fromRoute string
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(play.From)); unicode.IsLetter(first) {
		fromRoute, play.From = strings.TrimSpace(play.From), ""
	}
	from, err := parseMoment(play.From)
	if err != nil {
		return nil, nil, err
	}
	var limits ModelOptions
	if play.Player == nil {
		limits = w.ModelOptions()
		if play.Player, err = w.Model(ctx, ""); err != nil {
			// A wrong path is the first thing to fix, but no reason to launch anything.
			return nil, nil, cmp.Or(w.ProbeGame(), err)
		}
	}
	game, err := w.Game(ctx)
	if err != nil {
		return nil, nil, err
	}
	w.warnOfUnread(testerFolder + "/memory.md")
	opts := game.PlayOptions()
	opts.Turns, opts.Seed, opts.From, opts.Change, opts.Focus = play.Turns, play.Seed, from, play.Change, play.Focus
	opts.Goal, opts.Until, opts.FromRoute = play.Goal, play.Until, fromRoute
	opts.Routes.Progress = w.Options.Progress
	opts.MaxCalls, opts.MaxTokens, opts.Grid = limits.MaxCalls, limits.MaxTokens, limits.Grid
	opts.OnEvent = func(e tester.Event) {
		if e.Kind == tester.EventPhase && e.Phase == tester.PhaseOpening {
			w.remember()
		}
		if play.OnEvent != nil {
			play.OnEvent(e)
		}
	}
	return tester.New(game, play.Player, w.Store, opts), game, nil
}

// ParseSession reads a session's number, with or without its folder's zeros.
func ParseSession(s string) (int, error) {
	id, err := strconv.Atoi(strings.TrimSpace(s))
	if err != nil || id < 1 {
		return 0, WrongCall("%q is no session: give its number, as the history lists it", s)
	}
	return id, nil
}

func parseMoment(s string) (m tester.Moment, err error) {
	if s == "" {
		return m, nil
	}
	session, picture, hasPicture := strings.Cut(s, ":")
	if m.Session, err = ParseSession(session); err != nil || !hasPicture {
		return m, err
	}
	if m.Picture, err = strconv.Atoi(picture); err != nil || m.Picture < 1 {
		return m, WrongCall("%q is no picture: give SESSION or SESSION:PICTURE, such as 3:12", picture)
	}
	return m, nil
}

// Report returns a session's report, or the latest's if id is zero.
func (w *Workspace) Report(ctx context.Context, id int) (*report.Report, error) {
	rep, err := report.Load(ctx, w.Store, id)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, WrongCall("%w (the project is %s, and --project names another)", err, w.Dir)
	}
	return rep, err
}

// Handoff returns the message that carries a session's chosen items.
func (w *Workspace) Handoff(ctx context.Context, id int, items []string) (string, error) {
	rep, err := w.Report(ctx, id)
	if err != nil {
		return "", err
	}
	message, err := rep.Handoff(items...)
	if err != nil {
		return "", wrongCall{err}
	}
	return message, nil
}

// Replay plays a session's tape, on the game that it was recorded on unless
// the caller named another. If out names a folder, each picture that differs is
// written there, as it was and as it is now.
func (w *Workspace) Replay(ctx context.Context, id int, out string) (store.Replay, error) {
	rep, err := w.Report(ctx, id)
	if err != nil {
		return store.Replay{}, err
	}
	if rep.Game == "" && w.Options.Game == "" {
		return store.Replay{Session: rep.Session, Differing: []int{}, Reason: fmt.Sprintf("session %d has no tape that can be read", rep.Session)}, nil
	}
	game, err := w.RecordedGame(ctx, rep.Game)
	if err != nil {
		return store.Replay{}, err
	}
	defer w.Leave(game)
	opts := tester.ReplayOptions{Ignore: game.PlayOptions().Ignore}
	if out != "" {
		opts.OnDifference = func(pair store.Pair, before, after []byte) error {
			return writePair(withFiles(pair, out), before, after)
		}
	}
	replay, err := tester.Replay(ctx, game, w.Store, rep.Session, opts)
	for i := 0; i < len(replay.Pairs) && out != ""; i++ {
		replay.Pairs[i] = withFiles(replay.Pairs[i], out)
	}
	return replay, err
}

func withFiles(pair store.Pair, folder string) store.Pair {
	pair.Before = filepath.Join(folder, fmt.Sprintf("%04d-before.png", pair.Picture))
	pair.After = filepath.Join(folder, fmt.Sprintf("%04d-after.png", pair.Picture))
	return pair
}

func writePair(pair store.Pair, before, after []byte) error {
	left, top, width, height := pair.Region[0], pair.Region[1], pair.Region[2], pair.Region[3]
	marked, err := picture.Outline(after, image.Rect(left, top, left+width, top+height))
	if err != nil {
		return err
	}
	return errors.Join(disk.WriteFile(pair.Before, before), disk.WriteFile(pair.After, marked))
}

// Tape returns the straight way to a moment, given as SESSION or SESSION:PICTURE.
func (w *Workspace) Tape(ctx context.Context, moment string) (*adapter.Tape, error) {
	to, err := parseMoment(moment)
	if err != nil {
		return nil, err
	}
	return w.tapeTo(ctx, to)
}

func (w *Workspace) tapeTo(ctx context.Context, to tester.Moment) (*adapter.Tape, error) {
	if _, err := w.Report(ctx, to.Session); err != nil {
		return nil, err
	}
	tape, err := tester.Tape(ctx, w.Store, to)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, wrongCall{err}
	}
	return tape, err
}

// TapeText lists a tape's inputs and pictures, each with its tick.
func TapeText(tape *adapter.Tape) string {
	var b strings.Builder
	tick, marks := 0, tape.Marks
	for i, s := range append(slices.Clip(tape.Steps), adapter.Step{}) {
		for ; len(marks) > 0 && marks[0].Steps == i; marks = marks[1:] {
			fmt.Fprintf(&b, "%6d  (picture %d)\n", tick, marks[0].Picture)
		}
		for _, in := range s.Inputs {
			fmt.Fprintf(&b, "%6d  %s\n", tick, plain.Line(in.String()))
		}
		tick += s.Ticks
	}
	return "  tick\n" + b.String()
}

// Describe puts an event in words for a terminal. It is empty for one that the
// report will show better.
func Describe(e tester.Event) string {
	text := plain.Clip(plain.Line(e.Text), 300)
	switch e.Kind {
	case tester.EventPhase:
		return map[tester.Phase]string{
			tester.PhaseOpening:   fmt.Sprintf("Session %d: opening the game.", e.Session),
			tester.PhaseObserving: "Asking what it saw.",
			tester.PhaseMeasuring: "Replaying, to measure what repeats, what has changed and what each input did.",
			tester.PhaseJudging:   "Asking about the change.",
			tester.PhasePlanning:  "Asking what is worth changing.",
			tester.PhaseLearning:  "Asking what it will remember.",
		}[e.Phase]
	case tester.EventWords:
		if e.Question == backend.AskTurn {
			return fmt.Sprintf("Picture %d (%d left): %s", e.Picture, e.TurnsLeft, text)
		}
	case tester.EventInput:
		return "  played: " + text
	case tester.EventUndelivered:
		return "  never arrived: " + text
	case tester.EventFact:
		return "  measured: " + text
	case tester.EventWarning:
		return "Warning: " + text
	}
	return ""
}
