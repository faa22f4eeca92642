package mcp

import (
	"cmp"
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/vars"
)

type checkArgs struct {
	OnGame
	Config string            `json:"config,omitempty" jsonschema:"the file with the checks; by default playwitness.yaml in the project"`
	Vars   map[string]string `json:"vars,omitempty" jsonschema:"values for the variables in that file"`
	Seed   int64             `json:"seed,omitempty" jsonschema:"seed of the game's random numbers"`
	Only   []string          `json:"only,omitempty" jsonschema:"names of the checks to run; by default all of them"`
	Accept bool              `json:"accept,omitempty" jsonschema:"write the screen as the picture that each picture step is held to from now on; set it only if the user has said that the change is meant"`
}

func (s *server) addCheckTool() {
	addTool(s, &sdk.Tool{
		Name: "check",
		Description: "Run the project's checklist as a release gate, launching the game if the config says how, and write .test-report.json. " +
			"The result is pass or fail, and says of each failure whether it is the game's or the test's. Only fix the game for the game's.",
	}, s.check)
}

func (s *server) check(ctx context.Context, req *sdk.CallToolRequest, args checkArgs) (*sdk.CallToolResult, error) {
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		where := s.where(args.OnGame)
		where.Config, where.Progress = cmp.Or(args.Config, where.Config), j.progress
		for name, value := range args.Vars {
			where.Vars = vars.With(where.Vars, name, value)
		}
		report, err := workspace.Check(ctx, where, workspace.CheckOptions{Seed: args.Seed, Only: args.Only, Accept: args.Accept})
		result := text(report.Text())
		result.IsError = workspace.IsWrongCall(err)
		return result, nil
	})
}
