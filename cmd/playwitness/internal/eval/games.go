package eval

import (
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/examples/dungeon"
	"github.com/playwitness/playwitness/examples/lantern"
	"github.com/playwitness/playwitness/tester/sweep"
)

// Dungeon is the bundled dungeon, in process.
func Dungeon() Game {
	g := Game{Name: "dungeon", Seeds: 20, CleanSeeds: 100, Together: true}
	for _, e := range dungeon.Bugs() {
		g.Bugs = append(g.Bugs, Bug{string(e.Name), sweep.Kind(e.Kind), e.What})
	}
	g.With = func(names []string, use func(adapter.GameAdapter) error) error {
		bugs, err := dungeon.ParseBugs(names)
		if err != nil {
			return err
		}
		return use(dungeon.Adapter{Bugs: bugs})
	}
	return g
}

// Lantern is the bundled web game, in a browser. Its profile is that of its playwitness.yaml.
func Lantern(browser web.Options) Game {
	return Game{
		Name: "lantern", Seeds: 1, CleanSeeds: 1,
		Profile: sweep.Profile{
			Stats: map[string]sweep.Range{"hp": {Min: "0", Max: "max_hp"}, "keys": {Min: "0"}},
			Won:   []string{"won"},
			Keys:  "keys",
		},
		Bugs: []Bug{
			{"door-crash", sweep.Crash, "opening a door throws"},
			{"flare-hang", sweep.Hang, "a flare while carrying the key loops for ever"},
			{"nan-embers", sweep.BrokenText, "from the third ember on, the count is NaN"},
			{"blackout", sweep.BlankScreen, "the screen is black while a heart is missing"},
			{"sticky-web", sweep.SoftLock, "a cobweb never lets go"},
			{"thin-wall", sweep.Clip, "cracked walls can be walked through"},
			{"overheal", sweep.Invariant, "a heart raises health above its maximum"},
			{"dead-stairs", sweep.Unwinnable, "the stairs lead nowhere"},
			{"dead-flare", sweep.DeadInput, "the flare key does nothing"},
			{"frame-locked", sweep.FrameRate, "the game takes one step in each frame"},
			{"sticky-keys", sweep.StuckInput, "the keys are not forgotten on blur"},
			{"stale-scale", sweep.PointerDrift, "the canvas's size is measured once"},
			{"flare-timers", sweep.Leak, "each press of Space starts a timer for good"},
		},
		With: func(bugs []string, use func(adapter.GameAdapter) error) error {
			return withLantern(browser, bugs, use)
		},
	}
}

func withLantern(browser web.Options, bugs []string, use func(adapter.GameAdapter) error) (err error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: http.FileServerFS(lantern.Files)}
	served := make(chan error, 1)
	go func() { served <- server.Serve(l) }()
	defer func() {
		err = errors.Join(err, server.Close())
		if end := <-served; !errors.Is(end, http.ErrServerClosed) {
			err = errors.Join(err, end)
		}
	}()
	game, err := web.New("http://"+l.Addr().String()+"/?bug="+strings.Join(bugs, ","), browser)
	if err != nil {
		return err
	}
	return errors.Join(use(game), game.Close())
}

// Games returns the bundled games that are named, or all of them.
func Games(browser web.Options, name string) ([]Game, bool) {
	all := []Game{Dungeon(), Lantern(browser)}
	for _, g := range all {
		if strings.EqualFold(g.Name, name) {
			return []Game{g}, true
		}
	}
	return all, name == ""
}
