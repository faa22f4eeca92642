package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester"
)

type playArgs struct {
	OnGame
	Turns  int    `json:"turns,omitempty" jsonschema:"the budget of turns; 24 by default"`
	Change string `json:"change,omitempty" jsonschema:"what was changed since the last session, in the owner's words"`
	Focus  string `json:"focus,omitempty" jsonschema:"what to look at"`
	Goal   string `json:"goal,omitempty" jsonschema:"what to get to"`
	Until  string `json:"until,omitempty" jsonschema:"how arrival at the goal is measured: text on the screen, scene:NAME or stat:NAME>=N"`
	From   string `json:"from,omitempty" jsonschema:"start where a session or a route got to: SESSION[:PICTURE] or ROUTE[:MILESTONE]"`
	Seed   int64  `json:"seed,omitempty" jsonschema:"the seed of the game's random numbers"`
}

type replyArgs struct {
	Prompt int    `json:"prompt" jsonschema:"the number of the prompt that this answers"`
	Text   string `json:"text" jsonschema:"your answer, in the form that the prompt asks for"`
}

func (s *server) addPlayTools() {
	addTool(s, &sdk.Tool{
		Name:        "start_session",
		Description: "Start a playtest in which you are the tester. Returns the briefing, the first picture and the first prompt; answer it with reply.",
	}, s.startSession)
	addTool(s, &sdk.Tool{
		Name:        "reply",
		Description: "Answer the session's current prompt. Returns the next prompt and picture, or at the end the report. Sending it again for the same prompt plays nothing twice.",
	}, s.reply)
	addTool(s, &sdk.Tool{
		Name:        "play",
		Description: "Have the configured model play a session, at the owner's expense, and return its report. Unlike you, that model has not seen the source.",
		Annotations: paid(),
	}, func(ctx context.Context, req *sdk.CallToolRequest, args playArgs) (*sdk.CallToolResult, error) {
		return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
			return s.play(ctx, j, args, workspace.Play{})
		})
	})
}

func (s *server) startSession(ctx context.Context, req *sdk.CallToolRequest, args playArgs) (*sdk.CallToolResult, error) {
	agent := caller{idle: s.Idle}
	if client := req.ClientInfo(); client != nil {
		agent.name = plain.Clip(client.Name, 80)
	}
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		agent.job = j
		return s.play(ctx, j, args, workspace.Play{Player: agent})
	})
}

func (s *server) play(ctx context.Context, j *job, args playArgs, play workspace.Play) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(args.OnGame)
	if err != nil {
		return nil, err
	}
	play.Turns, play.Change, play.Focus, play.From, play.Seed = args.Turns, args.Change, args.Focus, args.From, args.Seed
	play.Goal, play.Until = args.Goal, args.Until
	play.OnEvent = func(e tester.Event) {
		if e.Kind == tester.EventPhase || e.Kind == tester.EventInput {
			j.progress(strings.TrimSpace(workspace.Describe(e)))
		}
	}
	// What is said before play, such as who pays, goes to the agent too.
	var preface strings.Builder
	progress := ws.Options.Progress
	ws.Options.Progress = func(line string) { preface.WriteString(line + "\n"); progress(line) }
	session, game, err := ws.Session(ctx, play)
	if failure, ok := errors.AsType[*backend.Error](err); ok && failure.Kind == backend.ErrorAuth {
		return nil, fmt.Errorf("%w\nAn MCP client may keep its keys from this server. In Codex, list them under env_vars in [mcp_servers.playwitness]", err)
	}
	if err != nil {
		return nil, err
	}
	said := preface.String()
	defer ws.Leave(game)
	if play.Player == nil {
		j.onStop(session.Stop)
	}
	rep, err := session.Run(ctx)
	if rep == nil {
		return nil, err
	}
	result := text(fmt.Sprintf("%sThe session is over, and is saved in %s\n\n%s", said, rep.Location, rep.Text()))
	result.IsError = err != nil
	return result, nil
}

func (s *server) reply(ctx context.Context, _ *sdk.CallToolRequest, args replyArgs) (*sdk.CallToolResult, error) {
	j := s.current()
	if j == nil {
		return nil, errNoJob
	}
	if strings.TrimSpace(args.Text) == "" {
		return nil, errors.New("the reply is empty, so it was not taken: put your answer in text")
	}
	fresh, err := j.answer(args.Prompt, args.Text)
	if err != nil {
		return nil, err
	}
	result, err := s.await(ctx, j)
	if err == nil && !fresh {
		result = withNotice(result, "Prompt %d is closed. Its first reply, if it got one, was played once, and this one was not.", args.Prompt)
	}
	return result, err
}
