package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/sweep"
)

func (a *app) mergeCommand() *cobra.Command {
	var out sweepOutput
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the JSON reports of a sweep's shards into one",
		Long: `Join the JSON reports of a sweep's shards into the report that one sweep would have
given, and save it with its tapes in the project. It exits 3 if a shard is missing.`,
		Example: "  playwitness merge shard-*.json --out sweep.md",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			project, err := workspace.FindProject(a.where)
			if err != nil {
				return err
			}
			shards, absent, err := readShards(args)
			if err != nil {
				return err
			}
			if len(shards) == 0 {
				return absent
			}
			out.project = project
			rep, err := sweep.Merge(shards, sweep.MergeOptions{Project: project})
			return a.finishSweep(rep, out, errors.Join(absent, err))
		},
	}
	out.addFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

// readShards takes a file that is not there for a shard that never finished.
func readShards(paths []string) (shards []*sweep.Report, absent, err error) {
	for _, path := range paths {
		switch rep, err := readShard(path); {
		case errors.Is(err, fs.ErrNotExist):
			absent = errors.Join(absent, fmt.Errorf("%w: %w", sweep.ErrShardMissing, err))
		case err != nil:
			return nil, nil, errors.Join(absent, workspace.WrongCall("%s: %w", path, err))
		default:
			shards = append(shards, rep)
		}
	}
	return shards, absent, nil
}

func readShard(path string) (_ *sweep.Report, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	return sweep.ReadReport(f)
}
