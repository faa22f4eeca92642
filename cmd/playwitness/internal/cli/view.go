package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/viewer"
)

func (a *app) viewCommand() *cobra.Command {
	var addr string
	host := &viewHost{app: a}
	cmd := &cobra.Command{
		Use:   "view [GAME]",
		Short: "Run any job, read the reports and tick what to fix, in a browser",
		Long: `Serve a page for playing and watching sessions, running sweeps, routes and checks,
reading their reports, ticking what to fix, and correcting the tester's memory.

The first line of output is the page's address. It holds the token that Play and
every other change needs. Nothing runs until its button is pressed.

The first Ctrl-C stops a session that is playing, and waits for its note. The second ends at once.`,
		Example: `  playwitness view ./my-game
  playwitness view ./my-game --handoff claude --handoff -p`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if host.turns < 1 {
				return workspace.WrongCall("--turns is %d: give at least 1", host.turns)
			}
			if err := host.open(cmd.Context(), args); err != nil {
				return err
			}
			return a.view(cmd.Context(), addr, host)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&addr, "addr", "127.0.0.1:0", "loopback `address` to listen on; port 0 takes a free one")
	flags.IntVar(&host.turns, "turns", 24, "budget of turns of each session")
	flags.StringArrayVar(&host.command, "handoff", nil, "the command that Start work runs, one `argument` for each use of the flag (default: handoff: in the config)")
	a.modelFlags(cmd)
	a.gameFlags(cmd)
	return cmd
}

func (a *app) view(ctx context.Context, addr string, host *viewHost) error {
	listener, err := listenOnLoopback(addr)
	if err != nil {
		return err
	}
	serving, quit := context.WithCancel(ctx)
	defer quit()
	a.interrupts.onFirst(func() {
		a.progress("Stopping. A session that is playing is still asked what it saw; press Ctrl-C again to end at once.")
		quit()
	})
	pages := viewer.New(host.projects, viewer.Options{})
	if _, err := fmt.Fprintf(a.stdout, "http://%s/?token=%s\n", listener.Addr(), pages.Token()); err != nil {
		return errors.Join(err, listener.Close())
	}
	host.introduce()

	server := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-serving.Done():
	}
	_ = pages.Shutdown(ctx) // being cancelled is how a server ends, and the notes say so
	return errors.Join(err, server.Close())
}

// listenOnLoopback looks up no name, so that none can lead elsewhere.
func listenOnLoopback(addr string) (net.Listener, error) {
	numeric := addr
	if host, port, err := net.SplitHostPort(addr); err == nil && strings.EqualFold(host, "localhost") {
		numeric = net.JoinHostPort("127.0.0.1", cmp.Or(port, "0"))
	}
	if parsed, err := netip.ParseAddrPort(numeric); err != nil || !parsed.Addr().IsLoopback() {
		return nil, workspace.WrongCall("--addr %q is not a loopback address with a port, such as 127.0.0.1:8080. "+
			"Play spends your money, so the viewer listens nowhere else; to reach it from another machine, forward the port with ssh -L", addr)
	}
	listener, err := net.Listen("tcp", numeric)
	if err != nil {
		return nil, fmt.Errorf("%w: give another --addr, or port 0 for a free one", err)
	}
	return listener, nil
}
