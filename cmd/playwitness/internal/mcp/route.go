package mcp

import (
	"cmp"
	"context"
	"errors"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/route"
)

type routeKeepArgs struct {
	InProject
	Name    string `json:"name" jsonschema:"the route's name: a letter, then letters, digits and hyphens"`
	From    string `json:"from" jsonschema:"SESSION, or SESSION:PICTURE for the way to that picture"`
	Until   string `json:"until,omitempty" jsonschema:"the arrival: text on the screen, scene:NAME or stat:NAME>=N; by default the session's own, or what is new at the end"`
	After   string `json:"after,omitempty" jsonschema:"the route from which the session started"`
	Replace bool   `json:"replace,omitempty" jsonschema:"take the place of a route with the same name"`
}

type routeRunArgs struct {
	OnGame
	Names     []string `json:"names,omitempty" jsonschema:"the routes to run; by default all"`
	Against   string   `json:"against,omitempty" jsonschema:"an older build, whose pictures take the place of the kept ones"`
	RepairFor string   `json:"repair_for,omitempty" jsonschema:"how long to search for the repair of one route, such as 2m, or 0s for no repair; by default 60s"`
	Accept    bool     `json:"accept,omitempty" jsonschema:"write each route that is changed or repaired; only when the change to the game was meant"`
}

// maxRoutePairs is how many pairs of pictures a result shows. Its text has the paths of all.
const maxRoutePairs = 3

func (s *server) addRouteTools() {
	addTool(s, &sdk.Tool{
		Name:        "route_keep",
		Description: "Keep the straight way through a session as a route, to be committed with the game. It is replayed first, and refused unless it arrives.",
	}, s.routeKeep)
	addTool(s, &sdk.Tool{
		Name: "route_run",
		Description: "Replay the project's routes with no model, to learn whether the game can still be finished. Each is same, changed, repaired, lost, failed or inconclusive. " +
			"Lost does not mean impossible: only that no variation which was tried arrives.",
	}, s.routeRun)
	addTool(s, &sdk.Tool{Name: "route_list", Description: "List the project's routes, with their milestones.", Annotations: readOnly()}, s.routeList)
}

func (s *server) routeKeep(ctx context.Context, req *sdk.CallToolRequest, args routeKeepArgs) (*sdk.CallToolResult, error) {
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		ws, err := s.withoutModel(OnGame{InProject: args.InProject}, j)
		if err != nil {
			return nil, err
		}
		kept, err := ws.KeepSession(ctx, args.From, workspace.KeepRoute{Name: args.Name, After: args.After, Until: args.Until, Replace: args.Replace})
		if err != nil {
			return nil, err
		}
		return text(workspace.KeptText(kept, args.Until == "")), nil
	})
}

func (s *server) routeRun(ctx context.Context, req *sdk.CallToolRequest, args routeRunArgs) (*sdk.CallToolResult, error) {
	run := workspace.RunRoutes{Names: args.Names, Against: args.Against, Accept: args.Accept}
	if args.RepairFor != "" {
		limit, err := plain.Duration(args.RepairFor)
		if err != nil {
			return nil, workspace.WrongCall("repair_for: %w", err)
		}
		run.RepairFor = cmp.Or(limit, -1)
	}
	return s.background(ctx, req, func(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
		// The routes are looked up where the last work was, unless the game has its own.
		where := s.where(OnGame{InProject: args.InProject})
		where.Game, where.Progress = args.Game, j.progress
		if args.Game != "" && args.Project == "" && s.Where.Project == "" {
			where.Project = cmp.Or(workspace.ProjectWithRoutes(args.Game), where.Project)
		}
		ws, err := workspace.Open(where)
		if err != nil {
			return nil, err
		}
		report, err := ws.RunRoutes(ctx, run)
		if report == nil {
			return nil, err
		}
		pictures, pairsErr := routePairs(ws, report)
		result := textBeside(report.Text()+"Paths are from "+ws.Dir+"\n", errors.Join(err, pairsErr))
		result.Content = append(result.Content, pictures...)
		return result, nil
	})
}

// routePairs returns the first pair of each route that is lost or looks different.
func routePairs(ws *workspace.Workspace, report *route.Report) ([]sdk.Content, error) {
	var pictures []backend.Picture
	for _, r := range report.Routes {
		if len(r.Pairs) == 0 || r.Status == route.Repaired || len(pictures) == 2*maxRoutePairs {
			continue
		}
		for _, path := range []string{r.Pairs[0].Before, r.Pairs[0].After} {
			png, err := os.ReadFile(ws.Path(path))
			if err != nil {
				return nil, err
			}
			pictures = append(pictures, backend.Picture{Label: path, PNG: png})
		}
	}
	return pictureContent(pictures)
}

func (s *server) routeList(_ context.Context, _ *sdk.CallToolRequest, args InProject) (*sdk.CallToolResult, error) {
	ws, err := s.workspace(OnGame{InProject: args})
	if err != nil {
		return nil, err
	}
	routes, err := route.Load(ws.Dir)
	if err != nil {
		return nil, err
	}
	return text(workspace.RoutesText(routes)), nil
}
