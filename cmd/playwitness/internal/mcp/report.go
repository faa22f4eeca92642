package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/report"
)

type reportArgs struct {
	InProject
	Session int `json:"session,omitempty" jsonschema:"the session's number; by default the latest"`
}

type historyArgs struct {
	InProject
	All bool `json:"all,omitempty" jsonschema:"list every known project"`
}

type handoffArgs struct {
	InProject
	Session int      `json:"session" jsonschema:"the session's number"`
	Items   []string `json:"items" jsonschema:"ids from the report's plan, such as s2-p0"`
}

type tapeArgs struct {
	InProject
	To string `json:"to" jsonschema:"SESSION or SESSION:PICTURE"`
}

type replayArgs struct {
	OnGame
	Session int `json:"session" jsonschema:"the session's number"`
}

func (s *server) addReportTools() {
	addTool(s, &sdk.Tool{
		Name: "report", Description: "Get a session's report.", Annotations: readOnly(),
	}, s.report)
	addTool(s, &sdk.Tool{
		Name: "history", Description: "List the sessions, sweeps, checks and route runs with their results, newest first.", Annotations: readOnly(),
	}, s.history)
	addTool(s, &sdk.Tool{
		Name: "handoff", Description: "Get the message that carries chosen items of a session's plan, and nothing else.", Annotations: readOnly(),
	}, s.handoff)
	addTool(s, &sdk.Tool{
		Name: "tape", Description: "List the inputs that lead straight to a session's picture, without the tries that were rewound.", Annotations: readOnly(),
	}, s.tape)
	addTool(s, &sdk.Tool{
		Name: "replay", Description: "Play a session's inputs on the game as it is now, with no model, and say which pictures differ.",
	}, s.replay)
}

func (s *server) report(ctx context.Context, _ *sdk.CallToolRequest, args reportArgs) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(OnGame{InProject: args.InProject})
	if err != nil {
		return nil, err
	}
	rep, err := ws.Report(ctx, args.Session)
	if err != nil {
		return nil, err
	}
	return text(rep.Text() + "\nThe session is in " + rep.Location), nil
}

func (s *server) history(ctx context.Context, _ *sdk.CallToolRequest, args historyArgs) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(OnGame{InProject: args.InProject})
	if err != nil {
		return nil, err
	}
	history, err := ws.History(ctx, args.All)
	if err != nil {
		return nil, err
	}
	return text(history.Text()), nil
}

func (s *server) handoff(ctx context.Context, _ *sdk.CallToolRequest, args handoffArgs) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(OnGame{InProject: args.InProject})
	if err != nil {
		return nil, err
	}
	message, err := ws.Handoff(ctx, args.Session, args.Items)
	if err != nil {
		return nil, err
	}
	return text(message), nil
}

func (s *server) tape(ctx context.Context, _ *sdk.CallToolRequest, args tapeArgs) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(OnGame{InProject: args.InProject})
	if err != nil {
		return nil, err
	}
	tape, err := ws.Tape(ctx, args.To)
	if err != nil {
		return nil, err
	}
	return text(workspace.TapeText(tape)), nil
}

func (s *server) replay(ctx context.Context, req *sdk.CallToolRequest, args replayArgs) (*sdk.CallToolResult, error) {
	return s.background(ctx, req, func(ctx context.Context, _ *job) (*sdk.CallToolResult, error) {
		// The session is looked up where the others are, whichever game it is played on.
		where := s.where(OnGame{InProject: args.InProject})
		where.Game = args.Game
		ws, err := workspace.Open(where)
		if err != nil {
			return nil, err
		}
		replay, err := ws.Replay(ctx, args.Session, "")
		if err != nil {
			return nil, err
		}
		return text(report.ReplayText(replay)), nil
	})
}
