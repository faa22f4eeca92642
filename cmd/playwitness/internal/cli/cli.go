// Package cli is the playwitness command. Results go to standard output, and
// progress to standard error.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/vars"
)

// exit is an exit code. As an error, it ends a command that has already said
// all there is to say.
type exit int

const (
	exitGameFailed exit = 1
	exitWrongCall  exit = 2
	exitNotDone    exit = 3
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	interrupts     *interrupts
	args           []string
	// where is filled by the flags that say where to work.
	where workspace.Options
	// json is set if standard output must be one JSON value, and printed once it is.
	json, printed bool
	// parsed is set once the command line has been understood.
	parsed bool

	progressMu sync.Mutex
}

// Main runs the command and returns its exit code.
func Main(args []string) int {
	ctx, interrupts := watchInterrupts()
	defer interrupts.close()
	a := &app{stdout: os.Stdout, stderr: os.Stderr, interrupts: interrupts}
	a.where.Getenv, a.where.Progress = os.Getenv, a.progress
	return a.run(ctx, args)
}

func (a *app) run(ctx context.Context, args []string) int {
	a.args = args
	root := a.root()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	code, said := errors.AsType[exit](err)
	switch {
	case said:
		return int(code)
	case !a.parsed:
		code, a.json = exitWrongCall, a.json || slices.Contains(args, "--json")
		err = fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	case workspace.IsWrongCall(err):
		code = exitWrongCall
	default:
		code = exitNotDone
	}
	fmt.Fprintf(a.stderr, "playwitness: %s\n", plain.Text(err.Error()))
	if a.json && !a.printed {
		if err := a.printJSON(map[string]any{"error": err.Error(), "exit": int(code)}); err != nil {
			fmt.Fprintf(a.stderr, "playwitness: %v\n", err)
		}
	}
	return int(code)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "playwitness",
		Short: "Playtest a game, and report only what can be shown",
		Long: `Playwitness playtests a game and reports only what it can show.

GAME is a folder, an HTML file, an http(s):// URL or tcp://HOST:PORT. Left out,
it comes from game: or launch: in playwitness.yaml.

Exit codes: 0 done, 1 the game failed, 2 wrong call, 3 the job could not be done.`,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.parsed = true },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.where.Project, "project", "", "`folder` that holds .hearth/ and playwitness.yaml (default: the nearest one at or above the game)")
	flags.StringVar(&a.where.Config, "config", "", "config `file` (default: playwitness.yaml in the project)")
	flags.Var((*variables)(&a.where.Vars), "var", "`NAME=VALUE` for ${NAME} in the config; may be repeated")
	root.AddCommand(
		a.playCommand(),
		a.reportCommand(),
		a.historyCommand(),
		a.handoffCommand(),
		a.replayCommand(), a.tapeCommand(),
		a.routeCommand(),
		a.sweepCommand(),
		a.verifyCommand(),
		a.mergeCommand(),
		a.evalCommand(),
		a.serveCommand(),
		a.checkCommand(),
		a.ciCommand(),
		a.viewCommand(),
		a.conformCommand(),
		a.mcpCommand(),
		a.doctorCommand(),
		a.initCommand(),
		a.pruneCommand(),
		a.demoCommand(),
	)
	acceptSpeltTimes(root)
	return root
}

// acceptSpeltTimes lets every flag that takes a time read it as the config
// does, so that "5 min" works in both.
func acceptSpeltTimes(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "duration" {
			f.Value = speltTime{f.Value}
			if f.DefValue == "0s" {
				f.DefValue = "0" // which the help leaves out
			}
		}
	})
	for _, sub := range cmd.Commands() {
		acceptSpeltTimes(sub)
	}
}

type speltTime struct{ pflag.Value }

func (t speltTime) Set(text string) error {
	d, err := plain.Duration(text)
	if err != nil {
		return err
	}
	return t.Value.Set(d.String())
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// workspace finds the project and loads its config. The first of args, if
// there is one, is GAME.
func (a *app) workspace(args ...string) (*workspace.Workspace, error) {
	where := a.where
	if len(args) > 0 {
		where.Game = args[0]
	}
	return workspace.Open(where)
}

// gameFlags adds the flags of a command that opens a game.
func (a *app) gameFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.where.Offline, "offline", false, "block the page's requests to everything but loopback")
	cmd.Flags().BoolVar(&a.where.RealTime, "realtime", false, "leave the page's clock alone; such a run cannot be replayed")
	cmd.Flags().DurationVar(&a.where.HangAfter, "hang-after", 0, "how long the game may take over one frame or request before it counts as hung (default 10s)")
	m := &a.where.Machine
	cmd.Flags().StringVar((*string)(&m.Device), "device", "", "`name` of what new runs are played on: desktop or phone")
	cmd.Flags().BoolVar(&m.Gamepad, "gamepad", false, "plug in a standard gamepad for new runs")
	cmd.Flags().IntVar(&m.RefreshRate, "refresh-rate", 0, "the screen's frames a second in new runs (default 60 in a browser)")
}

// clipsFlag adds the flag of a command that makes a clip of each failure.
func (a *app) clipsFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.where.NoClips, "no-clips", false, "make no GIF of each failure, which spares a replay")
}

// modelFlags adds the flags of a command that can call a model.
func (a *app) modelFlags(cmd *cobra.Command) {
	m, flags := &a.where.Model, cmd.Flags()
	flags.StringVar(&m.Backend, "backend", "", "`name`: auto, anthropic, openai, claude-code, codex or scout")
	flags.StringVar(&m.Name, "model", "", "the model's `name`")
	flags.StringVar(&m.BaseURL, "base-url", "", "`URL` of a compatible server")
	flags.IntVar(&m.MaxCalls, "max-calls", 0, "limit on model calls")
	flags.IntVar(&m.MaxTokens, "max-tokens", 0, "limit on tokens over all calls, cached ones included")
	flags.DurationVar(&m.Timeout, "call-timeout", 0, "deadline of one model call, retries included (default 3m)")
}

// variables is the --var flag. Unlike pflag's own map, it takes a value as it is.
type variables map[string]string

func (v *variables) Set(s string) error {
	name, value, ok := strings.Cut(s, "=")
	if !ok || !vars.IsName(name) {
		return errors.New("write it as NAME=VALUE")
	}
	*v = vars.With(*v, name, value)
	return nil
}

func (*variables) String() string { return "" }
func (*variables) Type() string   { return "variable" }

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON value")
}

// result prints v if JSON was asked for, and otherwise text.
func (a *app) result(v any, text string) error {
	if a.json {
		return a.printJSON(v)
	}
	_, err := io.WriteString(a.stdout, text)
	return err
}

func (a *app) printJSON(v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	a.printed = true
	_, err = fmt.Fprintf(a.stdout, "%s\n", data)
	return err
}

// progress prints a line that is no result. It may be called concurrently.
func (a *app) progress(line string) {
	a.progressMu.Lock()
	defer a.progressMu.Unlock()
	fmt.Fprintln(a.stderr, plain.Text(line))
}
