// Package mcp serves Playwitness to an agent over the Model Context Protocol.
// The agent can be the tester itself, through the same session as any model.
//
// Results are text and pictures only: some clients show a model nothing else
// of a result that also has structured content.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
)

// Options configures the server.
type Options struct {
	Version string
	// Where holds the defaults for every tool.
	Where workspace.Options
	// Idle is how long a session waits for the agent's reply.
	Idle time.Duration
	// Patience is how long a call waits for its work. It is below the clients'
	// time-outs, so that they never give up on a call.
	Patience time.Duration
}

const instructions = `Playwitness playtests games and reports only what it can show.
To be the tester yourself, call start_session, then answer each prompt with reply until the report comes. Look at each picture, and do not read the game's source.
Work that takes long goes on in the background: when a result says so, call wait.`

type server struct {
	Options
	*sdk.Server
	// ctx is the life of the server, which the jobs share.
	ctx context.Context

	mu sync.Mutex
	// job is the latest, running or not.
	job *job
	// project is the one last worked in, which is the default for looking things up.
	project string
}

// Serve answers one client until it goes away or ctx ends. A session that is
// still playing then writes its note before Serve returns.
func Serve(ctx context.Context, transport sdk.Transport, opts Options) error {
	jobs, cancel := context.WithCancelCause(ctx)
	s := &server{Options: opts, ctx: jobs}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "playwitness", Version: opts.Version}, &sdk.ServerOptions{Instructions: instructions})
	s.addJobTools()
	s.addPlayTools()
	s.addReportTools()
	s.addSweepTools()
	s.addDungeonTools()
	s.addCheckTool()
	s.addRouteTools()
	s.addCITool()
	s.addUpkeepTools()

	err := s.Run(ctx, transport)
	cancel(errors.New("the MCP client went away"))
	if j := s.current(); j != nil {
		<-j.done
	}
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil //nolint:nilerr // both are how a server ends
	}
	return err
}

// InProject is the argument that every tool on a project takes.
type InProject struct {
	Project string `json:"project,omitempty" jsonschema:"the project's folder; by default the one at or above the game, or the one last used"`
}

// OnGame is the arguments of a tool that opens a game.
type OnGame struct {
	InProject
	Game string `json:"game,omitempty" jsonschema:"a folder, an HTML file, an http(s):// URL or tcp://HOST:PORT; by default the one in playwitness.yaml"`
}

// where applies a call's arguments to the server's defaults.
func (s *server) where(args OnGame) workspace.Options {
	s.mu.Lock()
	defer s.mu.Unlock()
	where := s.Where
	where.Game, where.Project = args.Game, cmp.Or(args.Project, where.Project)
	if where.Game == "" {
		where.Project = cmp.Or(where.Project, s.project)
	}
	if args.Game != "" || args.Project != "" {
		// A project that is not there is reported by whatever opens it.
		if dir, err := workspace.FindProject(where); err == nil {
			s.project = dir
		}
	}
	return where
}

// workspace opens the project of a call.
func (s *server) workspace(args OnGame) (*workspace.Workspace, error) {
	return workspace.Open(s.where(args))
}

// addTool adds a tool whose error is shown to the agent. A client assumes the
// worst of a tool that has no annotations, and Codex then asks for approval or
// declines. So unless a tool says otherwise, it is marked as one that keeps to
// the owner's game and only adds to the project.
func addTool[In any](s *server, tool *sdk.Tool, handle func(context.Context, *sdk.CallToolRequest, In) (*sdk.CallToolResult, error)) {
	tool.Annotations = cmp.Or(tool.Annotations, &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)})
	sdk.AddTool(s.Server, tool, func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		result, err := handle(ctx, req, in)
		return result, nil, err
	})
}

func text(s string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
}

func readOnly() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
}

// paid marks a tool that sends the game's pictures to a model's provider, at the owner's expense.
func paid() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)}
}
