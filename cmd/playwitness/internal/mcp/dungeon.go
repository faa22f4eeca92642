package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/eval"
	"github.com/playwitness/playwitness/examples/dungeon"
)

type resetArgs struct {
	Bugs []string `json:"bugs,omitempty" jsonschema:"the bugs to switch on, as list_bugs names them"`
	Seed int64    `json:"seed,omitempty" jsonschema:"seed of the enemies' wandering"`
}

type stepArgs struct {
	Action string `json:"action" jsonschema:"up, down, left, right, use_potion, buy_potion or wait"`
}

// table is the bundled dungeon, played by hand.
type table struct {
	mu sync.Mutex
	// game is nil before the first reset, and after a crash.
	game *dungeon.Game
}

var errNoDungeon = errors.New("no dungeon is being played: call dungeon_reset")

func (s *server) addDungeonTools() {
	t := &table{}
	addTool(s, &sdk.Tool{
		Name: "list_bugs", Description: "List the bundled games' switchable bugs, and the kind of finding that each gives.", Annotations: readOnly(),
	}, listBugs)
	addTool(s, &sdk.Tool{Name: "dungeon_reset", Description: "Start the bundled dungeon, to play it by hand."}, t.reset)
	addTool(s, &sdk.Tool{Name: "dungeon_step", Description: "Play one turn of the dungeon."}, t.step)
	addTool(s, &sdk.Tool{Name: "dungeon_view", Description: "Show the dungeon's map and state.", Annotations: readOnly()}, t.view)
}

func listBugs(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, error) {
	var b strings.Builder
	for _, game := range []eval.Game{eval.Dungeon(), eval.Lantern(web.Options{})} {
		fmt.Fprintf(&b, "%s:\n", game.Name)
		for _, bug := range game.Bugs {
			fmt.Fprintf(&b, "  %s (%s): %s\n", bug.Name, bug.Kind, bug.What)
		}
	}
	return text(b.String()), nil
}

func (t *table) reset(_ context.Context, _ *sdk.CallToolRequest, args resetArgs) (*sdk.CallToolResult, error) {
	bugs, err := dungeon.ParseBugs(args.Bugs)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.game = dungeon.New(dungeon.Config{Bugs: bugs}, args.Seed)
	return t.show()
}

func (t *table) step(_ context.Context, _ *sdk.CallToolRequest, args stepArgs) (*sdk.CallToolResult, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.game == nil {
		return nil, errNoDungeon
	}
	switch err := t.game.Do(args.Action); {
	case errors.Is(err, dungeon.ErrCrashed):
		t.game = nil
		return text("The game crashed: " + err.Error() + ". Call dungeon_reset to play again."), nil
	case err != nil:
		return nil, err
	}
	return t.show()
}

func (t *table) view(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.show()
}

func (t *table) show() (*sdk.CallToolResult, error) {
	if t.game == nil {
		return nil, errNoDungeon
	}
	state, err := json.Marshal(t.game.State())
	if err != nil {
		return nil, err
	}
	const legend = "@ you, # wall, D locked door, / open door, K key, P potion, $ gold, S shop, E enemy, G goal"
	return text(strings.Join(t.game.Render(), "\n") + "\n" + legend + "\n" + string(state)), nil
}
