package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/sweep"
)

type ciArgs struct {
	OnGame
	Out     string   `json:"out" jsonschema:"the folder for summary.md, report.html, junit.xml, ci.json and the clips; it replaces the last report there"`
	Against string   `json:"against,omitempty" jsonschema:"the base build, given like the game; each failure is played on it to tell whether it is new"`
	FailOn  string   `json:"fail_on,omitempty" jsonschema:"the least severity at which a sweep's finding fails the run: critical, high, medium or low; by default high"`
	Skip    []string `json:"skip,omitempty" jsonschema:"parts to leave out: routes, sweep, checks"`
}

func (s *server) addCITool() {
	addTool(s, &sdk.Tool{
		Name: "ci",
		Description: "Run the project's routes, a sweep and its checks, as the gate on a pull request does. It takes a minute or more. " +
			"The result is pass or fail, with a clip of each failure. It calls a model only for a check that needs one, and only if the config names it.",
		Annotations: paid(),
	}, s.ci)
}

func (s *server) ci(ctx context.Context, req *sdk.CallToolRequest, args ciArgs) (*sdk.CallToolResult, error) {
	if args.Out == "" {
		return nil, errors.New("say where the report goes, as in out: playwitness-report")
	}
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		where := s.where(args.OnGame)
		where.Progress = j.progress
		report, err := workspace.CI(ctx, where, workspace.CIOptions{Out: args.Out, Against: args.Against, FailOn: sweep.Severity(args.FailOn), Skip: args.Skip})
		result := text(report.Text())
		result.IsError = workspace.IsWrongCall(err)
		return result, nil
	})
}
