package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
)

type initArgs struct {
	OnGame
	GitHub bool `json:"github,omitempty" jsonschema:"also write a GitHub Actions workflow that gates pull requests"`
}

type pruneArgs struct {
	InProject
	Keep   *int `json:"keep,omitempty" jsonschema:"how many of each job's latest runs stay whole; by default 10"`
	DryRun bool `json:"dry_run,omitempty" jsonschema:"only say what would be freed"`
}

func (s *server) addUpkeepTools() {
	addTool(s, &sdk.Tool{
		Name:        "init",
		Description: "Look at the project, and write a playwitness.yaml that starts its game, and the lines for .gitignore. It overwrites nothing, and says what to do next.",
	}, s.initProject)
	addTool(s, &sdk.Tool{
		Name:        "prune",
		Description: "Free space by removing the pictures and clips of older runs, for good. Notes, reports, tapes and routes stay.",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true, OpenWorldHint: new(false)},
	}, s.prune)
}

func (s *server) initProject(_ context.Context, _ *sdk.CallToolRequest, args initArgs) (*sdk.CallToolResult, error) {
	started, err := workspace.Init(s.where(args.OnGame), args.GitHub)
	if started.Initialized == nil {
		return nil, err
	}
	return textBeside(started.Text(), err), nil
}

func (s *server) prune(ctx context.Context, _ *sdk.CallToolRequest, args pruneArgs) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(OnGame{InProject: args.InProject})
	if err != nil {
		return nil, err
	}
	keep := workspace.KeptRuns
	if args.Keep != nil {
		keep = *args.Keep
	}
	pruning, err := ws.Prune(ctx, keep, args.DryRun)
	if err != nil && len(pruning.Runs) == 0 {
		return nil, err
	}
	return textBeside(pruning.Text(), err), nil
}
