package cli

import (
	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
)

func (a *app) routeRecordCommand() *cobra.Command {
	var keep workspace.KeepRoute
	cmd := &cobra.Command{
		Use:   "record NAME [GAME]",
		Short: "Play the game in a window, and keep that as a route",
		Long: `Play the game in a window, and keep that as a route. The config's setup and the route
named by --after are played for you first. Close the window or press Ctrl-C when you are done.
The route is written only after it has been replayed and has arrived. If it is not, what
you played is saved under .hearth/recordings/.`,
		Example: `  playwitness route record level-1 ./my-game --until "Level 2"
  playwitness route record level-2 ./my-game --after level-1 --until "Level 3"`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			keep.Name = args[0]
			ws, err := a.workspace(args[1:]...)
			if err != nil {
				return err
			}
			stop := make(chan struct{})
			a.interrupts.onFirst(func() {
				a.progress("Stopping. What you played is still kept; press Ctrl-C again to end at once.")
				close(stop)
			})
			kept, err := ws.RecordRoute(cmd.Context(), keep, stop)
			if err != nil {
				return err
			}
			return a.result(kept, workspace.KeptText(kept, keep.Until == ""))
		},
	}
	keepFlags(cmd, &keep)
	a.gameFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}
