package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester"
)

func (a *app) playCommand() *cobra.Command {
	var play workspace.Play
	cmd := &cobra.Command{
		Use:   "play [GAME]",
		Short: "Have a model play the game, and say whether the last change helped",
		Long: `Have a model play the game from pictures, and say whether the last change helped.
The session is saved under .hearth/tester/ in the project.

The first Ctrl-C stops play, and the tester is still asked what it saw. The second ends at once.`,
		Example: `  playwitness play ./my-game --change "the jump is higher"
  playwitness play ./my-game --goal "Finish the first level" --until "Level 2"
  playwitness play ./my-game --backend scout`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if play.Turns < 1 {
				return workspace.WrongCall("--turns is %d: give at least 1", play.Turns)
			}
			if play.From != "" && cmd.Flags().Changed("seed") {
				return workspace.WrongCall("--from replays the seed of that session or route: leave out --seed")
			}
			return a.play(cmd, args, play)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&play.Turns, "turns", 24, "budget of turns")
	flags.StringVar(&play.Change, "change", "", "what you changed since the last session")
	flags.StringVar(&play.Focus, "focus", "", "what the tester should look at")
	flags.StringVar(&play.Goal, "goal", "", "what the tester should get to")
	flags.StringVar(&play.Until, "until", "", "how arrival is measured: text on the screen, scene:NAME or stat:NAME>=N")
	flags.StringVar(&play.From, "from", "", "start where a session or a route got to: `SESSION[:PICTURE]` or ROUTE[:MILESTONE]")
	flags.Int64Var(&play.Seed, "seed", 0, "seed of the game's random numbers")
	flags.BoolVar(&a.where.Model.Grid, "grid", false, "the model gives points on a 0-1000 grid, not in pixels")
	a.modelFlags(cmd)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) play(cmd *cobra.Command, args []string, play workspace.Play) error {
	ws, err := a.workspace(args...)
	if err != nil {
		return err
	}
	play.OnEvent = a.showEvent
	session, game, err := ws.Session(cmd.Context(), play)
	if err != nil {
		return err
	}
	defer ws.Leave(game)
	a.interrupts.onFirst(func() {
		a.progress("Stopping. The tester is still asked what it saw; press Ctrl-C again to end at once.")
		session.Stop()
	})
	rep, err := session.Run(cmd.Context())
	if rep == nil {
		return err
	}
	a.progress("")
	return errors.Join(err, a.result(rep, rep.Text()+"\nThe session is in "+plain.Text(rep.Location)+"\n"))
}

// showEvent shows a session as it happens.
func (a *app) showEvent(e tester.Event) {
	if line := workspace.Describe(e); line != "" {
		a.progress(line)
	}
}
