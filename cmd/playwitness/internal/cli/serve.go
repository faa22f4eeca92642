package cli

import (
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/examples/dungeon"
)

func (a *app) serveCommand() *cobra.Command {
	var addr string
	var names []string
	var seed int64
	var list strings.Builder
	for _, e := range dungeon.Bugs() {
		fmt.Fprintf(&list, "\n  %-27s%s", e.Name, e.What)
	}
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the bundled dungeon on a socket",
		Long:    "Serve the bundled dungeon on a socket, until Ctrl-C. It prints its address first.\n\nBugs:" + list.String(),
		Example: "  playwitness serve --bug east_wall_missing &\n  playwitness sweep tcp://127.0.0.1:7777",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			bugs, err := dungeon.ParseBugs(names)
			if err != nil {
				return workspace.WrongCall("%w", err)
			}
			addr = strings.TrimPrefix(addr, "tcp://")
			if _, _, err := net.SplitHostPort(addr); err != nil {
				return workspace.WrongCall("--addr takes HOST:PORT: %w", err)
			}
			l, err := net.Listen("tcp", addr)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "tcp://%s\n", l.Addr())
			return dungeon.Serve(cmd.Context(), l, dungeon.Config{Bugs: bugs}, seed)
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:7777", "`HOST:PORT` to listen on; port 0 picks a free one")
	cmd.Flags().StringSliceVar(&names, "bug", nil, "switch on the bug with this `name`; may be repeated")
	cmd.Flags().Int64Var(&seed, "seed", 0, "seed of the enemies' wandering")
	return cmd
}
