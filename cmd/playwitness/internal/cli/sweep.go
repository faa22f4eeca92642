package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/sweep"
)

func (a *app) sweepCommand() *cobra.Command {
	var opts sweep.Options
	var out sweepOutput
	var shard, against string
	cmd := &cobra.Command{
		Use:   "sweep [GAME]",
		Short: "Let seeded bots look for failures, each with a short repro",
		Long: `Let seeded bots play the game and look for failures. Each finding comes with a short
tape that was replayed, for verify. The sweep is saved under .hearth/sweeps/ in the project.

It needs no model. With --backend, one suggests experiments and guesses at causes.`,
		Example: `  playwitness sweep ./my-game
  playwitness sweep tcp://127.0.0.1:7777 --seeds 20 --shard 1/4 --out shard-1.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			for name, value := range map[string]int{"seeds": opts.Seeds, "steps": opts.Steps} {
				if cmd.Flags().Changed(name) && value < 1 {
					return workspace.WrongCall("--%s is %d: give at least 1", name, value)
				}
			}
			if cmd.Flags().Changed("bots") && len(opts.Bots) == 0 {
				return workspace.WrongCall("--bots names no bot")
			}
			if cmd.Flags().Changed("conditions") && len(opts.Conditions) == 0 {
				return workspace.WrongCall("--conditions names no condition: write none to test none")
			}
			if cmd.Flags().Changed("shard") {
				opts.Shard, opts.Shards, err = parseShard(shard)
				if err != nil {
					return err
				}
			}
			ws, err := a.workspace(args...)
			if err != nil {
				return err
			}
			if against != "" {
				older, err := ws.Older(cmd.Context(), against)
				if err != nil {
					return err
				}
				defer ws.Leave(older)
				opts.Against = older
			}
			out.project = ws.Dir
			rep, err := ws.Sweep(cmd.Context(), opts)
			return a.finishSweep(rep, out, err)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.Seeds, "seeds", 0, "how many seeds each bot plays (default 3; 2 for a real-time game with a map; fewer for a slow one)")
	flags.Int64Var(&opts.Seed, "seed", 0, "the `first` seed")
	flags.IntVar(&opts.Steps, "steps", 0, "limit on the steps of a run (default 300 of 100 ms, or 600 moves)")
	flags.StringSliceVar(&opts.Bots, "bots", nil, "`names`: reckless, hoarder, seek, cautious, wander, mash, explorer, idle (default all)")
	flags.StringSliceVar(&opts.Conditions, "conditions", nil, "`names`: refresh-rate, focus, hidden, reload, resize, restart, phone, gamepad; or all or none (default all that apply)")
	flags.StringVar(&opts.From, "from", "", "start the bots where `ROUTE[:MILESTONE]` gets to")
	flags.BoolVar(&opts.NoRoutes, "no-routes", false, "don't also start at the routes' milestones, or vary the routes")
	flags.StringVar(&against, "against", "", "an older build of the `game`, whose saves this one must still load")
	flags.StringVar(&shard, "shard", "", "play part `I/N` of the runs, for merge; I counts from 1 or from 0")
	flags.DurationVar(&opts.RunTime, "run-time", 0, "limit on the wall time of a run (default 40ms a step, at least 12s)")
	flags.IntVar(&opts.Workers, "workers", 0, "how many runs play at once (default one more than the cores)")
	out.addFlags(cmd)
	a.clipsFlag(cmd)
	a.modelFlags(cmd)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func parseShard(s string) (index, count int, err error) {
	i, n, _ := strings.Cut(s, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(i))
	count, countErr := strconv.Atoi(strings.TrimSpace(n))
	if indexErr != nil || countErr != nil || count < 1 || index < 0 || index > count {
		return 0, 0, workspace.WrongCall("--shard is %q: write I/N with I at most N, as in 1/4", s)
	}
	return index, count, nil
}

// sweepOutput is what sweep and merge do with a report.
type sweepOutput struct {
	file   string
	failOn sweep.Severity
	// project is the folder from which the report's paths start.
	project string
}

func (o *sweepOutput) addFlags(cmd *cobra.Command) {
	o.failOn = sweep.High
	cmd.Flags().Var((*severityFlag)(&o.failOn), "fail-on", "exit 1 on a finding this bad or worse: critical, high, medium or low")
	cmd.Flags().StringVar(&o.file, "out", "", "also write the report to a `file`: Markdown for .md, a page for .html, text for .txt, and else JSON")
}

type severityFlag sweep.Severity

func (s *severityFlag) Set(text string) error {
	return (*sweep.Severity)(s).UnmarshalText([]byte(text))
}
func (s *severityFlag) String() string { return string(*s) }
func (*severityFlag) Type() string     { return "severity" }

func (o sweepOutput) write(rep *sweep.Report) error {
	var data []byte
	var err error
	switch strings.ToLower(filepath.Ext(o.file)) {
	case ".md", ".markdown":
		data = []byte(rep.Markdown())
	case ".html", ".htm":
		var page bytes.Buffer
		err = rep.WriteHTML(&page, os.DirFS(o.project))
		data = page.Bytes()
	case ".txt":
		data = []byte(rep.Text())
	default:
		data, err = json.MarshalIndent(rep, "", "  ")
	}
	if err == nil {
		err = disk.WriteFile(o.file, data)
	}
	if err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}

// finishSweep prints the report, if there is one, and chooses the exit code. A
// failing finding stands even if the sweep then could not go on.
func (a *app) finishSweep(rep *sweep.Report, out sweepOutput, err error) error {
	if rep == nil || workspace.IsWrongCall(err) {
		return err
	}
	if out.file != "" {
		err = errors.Join(err, out.write(rep))
	}
	a.progress("")
	err = errors.Join(err, a.result(rep, rep.Text()))
	switch {
	case rep.Failed(out.failOn) && !errors.Is(err, sweep.ErrShardMissing): // without a shard, it is not the sweep's report
		return a.gameFailed(err)
	case err == nil && !rep.Passed(out.failOn):
		return exitNotDone
	}
	return err
}

// gameFailed is the exit of a game that failed. An error beside that is only told of.
func (a *app) gameFailed(err error) error {
	if err != nil {
		a.progress("playwitness: " + err.Error())
	}
	return exitGameFailed
}
