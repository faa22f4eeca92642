package cli

import (
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/mcp"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
)

func (a *app) mcpCommand() *cobra.Command {
	opts := mcp.Options{Version: version()}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve Playwitness to an agent over MCP, on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Idle <= 0 || opts.Patience <= 0 {
				return workspace.WrongCall("--idle and --patience must be positive, such as 30s")
			}
			opts.Where = a.where
			return mcp.Serve(cmd.Context(), &sdk.StdioTransport{}, opts)
		},
	}
	cmd.Flags().DurationVar(&opts.Idle, "idle", 10*time.Minute, "end a session whose agent has not answered for this long")
	cmd.Flags().DurationVar(&opts.Patience, "patience", 25*time.Second, "how long a tool call waits before it says that the work goes on")
	a.modelFlags(cmd)
	a.gameFlags(cmd)
	return cmd
}
