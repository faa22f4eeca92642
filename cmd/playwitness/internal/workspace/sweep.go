package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
	"github.com/playwitness/playwitness/config"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep"
)

// Sweep sweeps the game with the config's profile and opt-ins, and saves the
// result in the project. A report may come beside an error.
func (w *Workspace) Sweep(ctx context.Context, opts sweep.Options) (_ *sweep.Report, err error) {
	opts.Model, err = w.Adviser(ctx)
	if err != nil {
		return nil, err
	}
	game, err := w.Game(ctx)
	if err != nil {
		return nil, err
	}
	defer w.Leave(game)
	configured := game.SweepOptions()
	opts.AllowRemote = opts.AllowRemote || configured.AllowRemote
	opts.ReplayWrites = opts.ReplayWrites || configured.ReplayWrites
	if traits := game.Traits(); traits.Remote && !opts.AllowRemote {
		return nil, WrongCall("%s is not on this machine, and bots press every button that they find: if it is yours, put allow: {remote: true} in playwitness.yaml", traits.Location)
	}
	opts.Profile, opts.Ignore, opts.Setup = configured.Profile, configured.Ignore, configured.Setup
	opts.Project, opts.Progress, opts.Clips = configured.Project, w.Options.Progress, !w.Options.NoClips
	opts.MaxCalls, opts.MaxTokens = w.ModelOptions().MaxCalls, w.ModelOptions().MaxTokens
	return sweep.Run(ctx, game, opts)
}

// Older opens the build that --against names. The caller passes it to [Workspace.Leave].
func (w *Workspace) Older(ctx context.Context, location string) (*config.Game, error) {
	opts := w.gameOptions()
	opts.Location = location
	older, err := w.Config.Open(ctx, opts) // that an older build is stale needs no warning
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	return older, nil
}

// Adviser returns the model for a sweep, which is nil unless the caller named
// a backend: the config's is not enough.
func (w *Workspace) Adviser(ctx context.Context) (backend.ModelBackend, error) {
	switch m := w.Options.Model; {
	case m.Backend == Scout:
		return nil, WrongCall("the scout is no model, and has no advice for a sweep: leave out --backend")
	case m.Backend != "":
		return w.Model(ctx, "")
	case m.Name != "" || m.BaseURL != "":
		return nil, WrongCall("a sweep uses a model only when --backend is given")
	}
	return nil, nil
}

// Verified is the verification of one repro file.
type Verified struct {
	Tape string `json:"tape"`
	*sweep.Verification
	// Error stands in place of a verification that could not be made.
	Error string `json:"error,omitempty"`
}

func (v Verified) String() string {
	if v.Verification == nil {
		return "not played   " + plain.Line(v.Tape)
	}
	title := plain.Line(v.Tape + ": " + v.Title)
	switch {
	case v.Status == sweep.Gone && v.Reason != "":
		return "fixed        " + title + "\n             But " + plain.Line(v.Reason)
	case v.Status == sweep.Gone:
		return "fixed        " + title
	case v.Status == sweep.StillThere:
		return "still there  " + title
	}
	return "not reached  " + title + "\n             " + plain.Line(v.Reason)
}

// Verify plays a repro file, on the game that it was made on unless the caller
// named another. The path is from the current folder, or else from the project.
// A file in a project's sweeps finds that project by itself.
func Verify(ctx context.Context, opts Options, path string) (_ Verified, err error) {
	if opts.Project == "" {
		opts.Project = projectOfTape(path)
	}
	w, err := Open(opts)
	if err != nil {
		return Verified{}, err
	}
	tape, data, err := readTape(path)
	if errors.Is(err, fs.ErrNotExist) {
		tape, data, err = readTape(w.Path(path))
	}
	if err != nil {
		return Verified{}, WrongCall("%s: %w", path, err)
	}
	game, err := w.RecordedGame(ctx, tape.Game)
	if err != nil {
		return Verified{}, err
	}
	defer w.Leave(game)
	// A tape is someone's file, and does not get to send input to any host that it likes.
	allowed := opts.Game != "" || game.SweepOptions().AllowRemote
	if game.Traits().Remote && !allowed {
		return Verified{}, WrongCall("%s was made on %s, which is not on this machine: name it with --game if it is yours", path, tape.Game)
	}
	v, err := sweep.Verify(ctx, game, bytes.NewReader(data), sweep.VerifyOptions{AllowRemote: allowed})
	if err != nil {
		return Verified{}, fmt.Errorf("%s: %w", path, err)
	}
	return Verified{Tape: path, Verification: &v}, nil
}

// readTape returns a repro file's tape, and the whole file.
func readTape(path string) (_ *adapter.Tape, _ []byte, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	var data bytes.Buffer
	tape, err := adapter.ReadTape(io.TeeReader(f, &data))
	if _, other := sweep.ReadReport(bytes.NewReader(data.Bytes())); other == nil {
		err = errors.New("this is a sweep's report: verify takes the tape of one of its findings, which lies beside it")
	}
	return tape, data.Bytes(), err
}

// projectOfTape returns the project in whose .hearth/sweeps the file lies, if it does.
func projectOfTape(path string) string {
	abs, err := filepath.Abs(path)
	sweeps := filepath.Dir(filepath.Dir(abs))
	if _, missing := os.Stat(abs); err != nil || missing != nil || filepath.Base(sweeps) != "sweeps" || filepath.Base(filepath.Dir(sweeps)) != ".hearth" {
		return ""
	}
	return filepath.Dir(filepath.Dir(sweeps))
}

// maxEvalSeeds keeps an evaluation within hours.
const maxEvalSeeds = 10_000

// Eval measures the sweep on the named bundled game, or on all of them. Zero
// seeds means each game's own number. A result may come beside an error.
func (w *Workspace) Eval(ctx context.Context, game string, seeds int) (*eval.Result, error) {
	if strings.EqualFold(game, eval.Platformer) {
		return w.EvalRoutes(ctx, eval.RouteOptions{})
	}
	games, ok := eval.Games(web.Options{BrowserPath: w.Options.Getenv("CHROMIUM_PATH"), Progress: w.Options.Progress}, game)
	if !ok {
		return nil, WrongCall("there is no bundled game %q: choose dungeon or lantern for the sweep, or platformer for routes", game)
	}
	if seeds < 0 || seeds > maxEvalSeeds {
		return nil, WrongCall("an evaluation takes 1 to %d seeds, not %d", maxEvalSeeds, seeds)
	}
	model, err := w.Adviser(ctx)
	if err != nil {
		return nil, err
	}
	limits := w.ModelOptions()
	return eval.Run(ctx, games, eval.Options{
		Seeds: seeds, Model: model, MaxCalls: limits.MaxCalls, MaxTokens: limits.MaxTokens, Progress: w.Options.Progress,
	})
}
