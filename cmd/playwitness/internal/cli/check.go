package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/check"
)

func (a *app) checkCommand() *cobra.Command {
	var junit string
	var chosen workspace.CheckOptions
	cmd := &cobra.Command{
		Use:   "check [GAME]",
		Short: "Run the checklist, and say whether the build may ship",
		Long: `Run the checks in playwitness.yaml, and say whether the build may ship.
The verdict is written to .test-report.json in the project.

Exit codes: 0 pass, 1 the game failed, 2 wrong call, 3 the test failed, which says nothing about the game.`,
		Example: `  playwitness check --var theme=egypt --junit results.xml
  playwitness check --only "the boss" --accept`,
		Args: func(cmd *cobra.Command, args []string) error {
			return a.withdrawPass(cmd, cobra.MaximumNArgs(1)(cmd, args))
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			where := a.where
			if len(args) > 0 {
				where.Game = args[0]
			}
			// A JUnit file that cannot be written is reported with the real results.
			_ = writeJUnit(junit, check.NotRun(nil, check.CauseTest, ""))
			report, err := workspace.Check(cmd.Context(), where, chosen)
			return a.verdict(report, report.Verdict, report.Cause, errors.Join(err, writeJUnit(junit, report)))
		},
	}
	cmd.SetFlagErrorFunc(a.withdrawPass)
	cmd.Flags().StringVar(&junit, "junit", "", "also write the results to this `file` as JUnit XML")
	cmd.Flags().Int64Var(&chosen.Seed, "seed", 0, "seed of the game's random numbers")
	cmd.Flags().StringArrayVar(&chosen.Only, "only", nil, "run only the check of this `name`; may be repeated")
	cmd.Flags().BoolVar(&chosen.Accept, "accept", false, "write the pictures that picture steps are held to, under playwitness/pictures")
	cmd.Flags().BoolVar(&a.where.RealAutoplay, "real-autoplay", false, "refuse sound before the first input, as a player's browser does")
	a.clipsFlag(cmd)
	a.modelFlags(cmd)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

// verdict prints a gate's report, and chooses the exit code.
func (a *app) verdict(report interface{ Text() string }, verdict check.Verdict, cause check.Cause, err error) error {
	// A wrong call has no results to show, only its reason.
	if a.json || !workspace.IsWrongCall(err) {
		err = errors.Join(err, a.result(report, report.Text()))
	}
	switch {
	case cause == check.CauseGame:
		return a.gameFailed(err)
	case err == nil && verdict != check.Pass:
		return exitNotDone
	}
	return err
}

func writeJUnit(path string, report *check.Report) error {
	if path == "" {
		return nil
	}
	data, err := report.JUnit()
	if err == nil {
		err = disk.WriteFile(path, data)
	}
	if err != nil {
		return fmt.Errorf("write the JUnit file: %w", err)
	}
	return nil
}

// withdrawPass leaves a failing report when the command line is wrong, so that
// a deployer does not go by the last build's. Parsing stopped at the mistake,
// so the line is read again for where the reports go.
func (a *app) withdrawPass(cmd *cobra.Command, mistake error) error {
	if mistake == nil {
		return nil
	}
	var where workspace.Options
	lenient := &cobra.Command{FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	lenient.Flags().StringVar(&where.Project, "project", "", "")
	junit := lenient.Flags().String("junit", "", "")
	for _, name := range []string{"json", "offline", "realtime", "real-autoplay", "accept", "gamepad", "no-clips"} {
		lenient.Flags().Bool(name, false, "")
	}
	// A misspelt flag would take the game for its value.
	_ = lenient.ParseFlags(slices.DeleteFunc(slices.Clone(a.args), func(arg string) bool { // the mistake is known
		name, isFlag := strings.CutPrefix(arg, "--")
		name, _, _ = strings.Cut(name, "=")
		return isFlag && cmd.Flags().Lookup(name) == nil
	}))
	// Its own value is left among the arguments, which begin with the command's name.
	at := slices.IndexFunc(lenient.Flags().Args(), func(arg string) bool { _, err := os.Stat(arg); return err == nil && arg != cmd.Name() })
	where.Game = lenient.Flags().Arg(max(1, at))
	report := check.NotRun(nil, check.CauseTest, mistake.Error())
	project, err := workspace.FindProject(where)
	if err == nil {
		err = report.Save(project)
	}
	return errors.Join(mistake, err, writeJUnit(*junit, report))
}
