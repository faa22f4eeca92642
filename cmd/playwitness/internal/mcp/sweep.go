package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/sweep"
)

type sweepArgs struct {
	OnGame
	Seeds      int      `json:"seeds,omitempty" jsonschema:"how many seeds each bot plays; by default 3, or 2 for a real-time game with a map"`
	Seed       int64    `json:"seed,omitempty" jsonschema:"the first seed"`
	Steps      int      `json:"steps,omitempty" jsonschema:"limit on the steps of a run; by default 300 of 100 ms, or 600 moves"`
	Bots       []string `json:"bots,omitempty" jsonschema:"any of reckless, hoarder, seek, cautious, wander, mash, explorer and idle; by default all"`
	Conditions []string `json:"conditions,omitempty" jsonschema:"any of refresh-rate, focus, hidden, reload, resize, restart, phone and gamepad, or none; by default all that apply"`
	From       string   `json:"from,omitempty" jsonschema:"a route, or ROUTE:MILESTONE, at which the bots start"`
	Against    string   `json:"against,omitempty" jsonschema:"an older build, whose saves this one must still load"`
}

type verifyArgs struct {
	OnGame
	Tape string `json:"tape" jsonschema:"a finding's tape, as the sweep's report names it"`
}

type evalArgs struct {
	Game  string `json:"game,omitempty" jsonschema:"dungeon, which takes seconds, or lantern, which takes minutes; by default both. Or platformer, which measures routes and takes an hour"`
	Seeds int    `json:"seeds,omitempty" jsonschema:"how many seeds; by default each game's own number"`
}

func (s *server) addSweepTools() {
	addTool(s, &sdk.Tool{
		Name: "sweep",
		Description: "Let seeded bots look for crashes, hangs, soft locks and broken rules. It calls no model. " +
			"Each finding has a short tape that was replayed: after a fix, pass it to verify.",
	}, s.sweep)
	addTool(s, &sdk.Tool{
		Name:        "verify",
		Description: "Play a finding's tape on the game as it is now: fixed, still there, or not reached, which is no pass.",
	}, s.verify)
	addTool(s, &sdk.Tool{
		Name: "eval", Description: "Measure the sweep's recall and precision on the bundled games' known bugs.", Annotations: readOnly(),
	}, s.eval)
}

// withoutModel opens a call's project for work that never calls the server's model.
func (s *server) withoutModel(args OnGame, j *job) (*workspace.Workspace, error) {
	ws, err := s.workspace(args)
	if err == nil {
		ws.Options.Model, ws.Options.Progress = workspace.ModelOptions{}, j.progress
	}
	return ws, err
}

func (s *server) sweep(ctx context.Context, req *sdk.CallToolRequest, args sweepArgs) (*sdk.CallToolResult, error) {
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		ws, err := s.withoutModel(args.OnGame, j)
		if err != nil {
			return nil, err
		}
		opts := sweep.Options{Seeds: args.Seeds, Seed: args.Seed, Steps: args.Steps, Bots: args.Bots, Conditions: args.Conditions, From: args.From}
		if args.Against != "" {
			older, err := ws.Older(ctx, args.Against)
			if err != nil {
				return nil, err
			}
			defer ws.Leave(older)
			opts.Against = older
		}
		rep, err := ws.Sweep(ctx, opts)
		if rep == nil {
			return nil, err
		}
		return textBeside(rep.Text()+"Paths are from "+ws.Dir+"\n", err), nil
	})
}

func (s *server) verify(ctx context.Context, req *sdk.CallToolRequest, args verifyArgs) (*sdk.CallToolResult, error) {
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		// The tape is looked up where the sweep was, whichever game it is played on.
		where := s.where(OnGame{InProject: args.InProject})
		where.Game, where.Progress = args.Game, j.progress
		v, err := workspace.Verify(ctx, where, args.Tape)
		if err != nil {
			return nil, err
		}
		return text(v.String()), nil
	})
}

func (s *server) eval(ctx context.Context, req *sdk.CallToolRequest, args evalArgs) (*sdk.CallToolResult, error) {
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		ws, err := s.withoutModel(OnGame{}, j)
		if err != nil {
			return nil, err
		}
		result, err := ws.Eval(ctx, args.Game, args.Seeds)
		if result == nil {
			return nil, err
		}
		return textBeside(result.Text(), err), nil
	})
}

// textBeside returns what was learned, as an error if the work did not finish.
func textBeside(s string, err error) *sdk.CallToolResult {
	if err != nil {
		s += "\n" + plain.Text(err.Error())
	}
	result := text(s)
	result.IsError = err != nil
	return result
}
