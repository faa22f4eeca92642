package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/report"
)

func (a *app) reportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report [SESSION]",
		Short: "Print a session's report (default: the latest)",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format = strings.ToLower(format)
			a.json = a.json || format == "json"
			ws, id, err := a.session(args)
			if err != nil {
				return err
			}
			rep, err := ws.Report(cmd.Context(), id)
			if err != nil {
				return err
			}
			switch format {
			case "text", "json":
				return a.result(rep, rep.Text())
			case "markdown", "md":
				return a.result(rep, rep.Markdown())
			case "html":
				files, err := ws.Store.Files(cmd.Context(), rep.Session)
				if err != nil {
					return err
				}
				return rep.WriteHTML(a.stdout, files)
			}
			return workspace.WrongCall("unknown format %q: use text, markdown, html or json", format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, markdown, html or json")
	a.jsonFlag(cmd)
	return cmd
}

// session reads SESSION, the first of args. With none, the id is zero.
func (a *app) session(args []string) (ws *workspace.Workspace, id int, err error) {
	if len(args) > 0 {
		id, err = workspace.ParseSession(args[0])
		if err != nil {
			return nil, 0, err
		}
	}
	ws, err = a.workspace()
	return ws, id, err
}

func (a *app) historyCommand() *cobra.Command {
	var all, onlyRuns bool
	cmd := &cobra.Command{
		Use:   "history",
		Short: "List the sessions, sweeps, checks and route runs, newest first",
		Long: `List the sessions, and then the sweeps, checks and route runs, each newest first.

As JSON it is one array: of the sessions or, with --runs, of the others.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			history, err := ws.History(cmd.Context(), all)
			if err != nil {
				return err
			}
			if onlyRuns {
				return a.result(history.Runs, history.RunsText())
			}
			return a.result(history.Sessions, history.Text())
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every known project, Hearth's recent ones included")
	cmd.Flags().BoolVar(&onlyRuns, "runs", false, "list only the sweeps, checks and route runs")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) handoffCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "handoff SESSION ITEM...",
		Short:   "Print the message that carries the chosen items of a plan, and nothing else",
		Example: "  playwitness handoff 2 s2-p0 s2-p3",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ws, id, err := a.session(args)
			if err != nil {
				return err
			}
			message, err := ws.Handoff(cmd.Context(), id, args[1:])
			if err != nil {
				return err
			}
			return a.result(nil, message)
		},
	}
}

func (a *app) tapeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tape SESSION[:PICTURE]",
		Short: "Print the inputs that lead straight to a picture, without the tries that were rewound",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			tape, err := ws.Tape(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.result(tape, workspace.TapeText(tape))
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) replayCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "replay SESSION",
		Short: "Play a session's tape with no model, and compare the pictures",
		Long: `Play a session's tape with no model, and compare the pictures with the session's.

Exit codes: 0 identical, 1 some differ or the game fails, 3 not comparable.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.where.Project = cmp.Or(a.where.Project, workspace.ProjectWithSessions(a.where.Game))
			ws, id, err := a.session(args)
			if err != nil {
				return err
			}
			replay, err := ws.Replay(cmd.Context(), id, out)
			if err != nil {
				return err
			}
			text := report.ReplayText(replay)
			if out != "" && len(replay.Pairs) > 0 {
				text += fmt.Sprintf("The pairs are in %s, with the difference outlined.\n", out)
			}
			err = a.result(replay, text)
			switch {
			case err != nil || replay.Identical():
				return err
			case len(replay.Differing) > 0 || replay.Fault != "":
				return exitGameFailed
			}
			return exitNotDone
		},
	}
	cmd.Flags().StringVar(&a.where.Game, "game", "", "the `GAME` to play it on (default: the one that it was recorded on)")
	cmd.Flags().StringVar(&out, "out", "", "write each picture that differs to this `folder`, as it was and as it is now")
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}
