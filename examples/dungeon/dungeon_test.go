package dungeon_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/adapter/wire"
	"github.com/playwitness/playwitness/examples/dungeon"
)

// outcome plays the actions, and sums up where they led.
func outcome(c dungeon.Config, actions string) string {
	g := dungeon.New(c, 0)
	for action := range strings.FieldsSeq(actions) {
		if err := g.Do(action); err != nil {
			return err.Error()
		}
	}
	s := g.State()
	return fmt.Sprintf("x=%d hp=%d gold=%d keys=%d potions=%d won=%t", s.Player[0], s.HP, s.Gold, s.Keys, s.Potions, s.Won)
}

func TestEachBugBreaksItsOwnRuleAndNoOther(t *testing.T) {
	cases := map[dungeon.Bug]struct{ level, actions, clean, broken string }{
		dungeon.DoorIgnoresKey: {"@D.", "right", "x=0", "x=1"},
		dungeon.EastWall:       {"@#", "right", "x=0", "x=1"},
		dungeon.WastedPotion:   {"@", "use_potion", "potions=1", "potions=0"},
		dungeon.NegativeGold:   {"@$S", "right right buy_potion buy_potion", "gold=0", "gold=-5"},
		dungeon.Invulnerable:   {"@E", strings.Repeat("wait ", 12), "hp=0", "hp=1 "},
		dungeon.SoftLock:       {"@..", strings.Repeat("wait ", 39) + "right right", "x=2", "x=1"},
		dungeon.KeyOverflow:    {"@KKK", "right right right", "keys=3", dungeon.ErrCrashed.Error()},
		dungeon.GoalDoesNotWin: {"@G", "right", "won=true", "won=false"},
	}
	require.Len(t, dungeon.Bugs(), len(cases))
	for bug, c := range cases {
		for _, on := range dungeon.Bugs() {
			want := c.clean
			if on.Name == bug {
				want = c.broken
			}
			assert.Contains(t, outcome(dungeon.Config{Map: c.level, Bugs: []dungeon.Bug{on.Name}}, c.actions), want, "the rule of %s, with %s", bug, on.Name)
		}
	}
}

func TestParseBugs(t *testing.T) {
	bugs, err := dungeon.ParseBugs([]string{" East-Wall-Missing"})
	require.NoError(t, err)
	assert.Equal(t, []dungeon.Bug{dungeon.EastWall}, bugs)
	_, err = dungeon.ParseBugs([]string{"moths"})
	assert.ErrorContains(t, err, `no bug "moths": choose from door_ignores_key`)
}

func TestConformance(t *testing.T) { adaptertest.Run(t, dungeon.Adapter{}) }

func TestASavedStateThatIsCutShortIsRefused(t *testing.T) {
	game, err := dungeon.Adapter{}.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	obs, err := game.Step(t.Context(), adapter.Step{Ticks: 1, Senses: adapter.SenseSave})
	require.NoError(t, err)
	for size := 1; size < len(obs.Saved); size++ {
		_, err := dungeon.Adapter{}.Open(t.Context(), adapter.OpenOptions{Saved: obs.Saved[:size]})
		require.ErrorContains(t, err, "not one of this dungeon", size)
	}
}

func serve(t *testing.T, seed int64) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- dungeon.Serve(ctx, l, dungeon.Config{}, seed) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-served)
	})
	return l.Addr().String()
}

func TestItIsOneGameInProcessAndOnTheWire(t *testing.T) {
	const seed = 7
	near, err := dungeon.Adapter{}.Open(t.Context(), adapter.OpenOptions{Seed: seed})
	require.NoError(t, err)
	far, err := wire.New(serve(t, seed), wire.Options{}).Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	caps := near.Capabilities()
	caps.Senses &^= adapter.SenseSave // playtest-agent's protocol has no word for it
	assert.Equal(t, caps, far.Capabilities())
	rng, actions := rand.New(rand.NewPCG(1, 2)), dungeon.Actions()
	for range 400 {
		s := adapter.Step{
			Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: actions[rng.IntN(len(actions))], Down: true}},
			Ticks:  1, Senses: caps.Senses,
		}
		want, err := near.Step(t.Context(), s)
		require.NoError(t, err)
		got, err := far.Step(t.Context(), s)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	require.NoError(t, far.Close())
}

func TestTheServerSurvivesBadRequests(t *testing.T) {
	conn, err := net.Dial("tcp", serve(t, 0))
	require.NoError(t, err)
	replies := bufio.NewScanner(conn)
	for _, exchange := range [][2]string{
		{`step up`, `"error":"not a request`},
		{`{"cmd":"fly"}`, `"error":"unknown cmd`},
		{`{"cmd":"step","action":"fly"}`, `choose from up`},
		{`{"cmd":"render","radius":-4}`, `"render":"@"`},
		{`{"cmd":"render","radius":1}`, `"render":"..#\n.@.\n..#"`},
		{strings.Repeat("x", 64<<10), "longer than the limit of 64 KiB"},
	} {
		fmt.Fprintln(conn, exchange[0])
		require.True(t, replies.Scan())
		assert.Contains(t, replies.Text(), exchange[1])
	}
	require.NoError(t, conn.Close())
}
