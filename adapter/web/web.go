// Package web plays a game in headless Chromium.
//
// The game is a folder, an HTML file or a URL, and needs no changes. Its
// clock, timers, animations and random numbers are replaced with ones that
// move only in Step, its loads land at repeatable frames, and its input is the
// browser's real key, mouse and touch events. A game that has the probe shim or the
// develop-web-game hooks also reports its own state. docs/web.md has the details.
//
// Runs may be open at once, each in a browser of its own. Opening one after
// another has closed is cheap, since it gets the same window, wiped.
//
// The adapter starts the browser itself and talks to it over a pipe. Where no
// browser is installed, it uses playwright-go to download one. That library
// keeps its logger in a package variable, so after a download or an [Install],
// a host that also uses it finds its log discarded.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
	"github.com/playwitness/playwitness/keys"
)

var (
	// ErrNoGame is wrapped by the error for a location that holds no game that
	// a browser can run: nothing at all, or source that has to be built first.
	ErrNoGame = site.ErrNoGame
	// ErrNoBrowser is wrapped by the error for a browser that is not at
	// Options.BrowserPath, or that can be neither found nor downloaded.
	ErrNoBrowser = chrome.ErrNoBrowser
	// ErrOptions is wrapped by the error for a mistake in the [Options], or in
	// the viewport or the keys of a run.
	ErrOptions = errors.New("cannot open the game")
)

// Options configures an [Adapter]. The zero value works.
type Options struct {
	// Location names the game in reports and on tapes. The default is its
	// absolute path or its URL. Set it if those vary, as a launched server's
	// port does. The command names a game by its path within the project.
	Location string

	// BrowserPath is a Chrome, Chromium or Edge. By default an installed one
	// is found, or else Playwright's is downloaded.
	BrowserPath string
	// CacheDir holds Playwright's driver, and what we know of how each browser
	// draws. The default is "playwitness" in [os.UserCacheDir].
	CacheDir string
	// Progress is told of slow one-time work, such as downloading a browser.
	Progress func(message string)

	// Viewport is the size of runs that ask for none. By default it is
	// 960x540, or 390x844 on a phone, or more if the game needs it, up to 1600x1200.
	Viewport adapter.Size
	// Actions binds the owner's names to keys, with an axis as "name+" and
	// "name-". They replace the guessed default set, and win over a shim's keys.
	// A key may be spelt in any way that [keys.Parse] reads.
	Actions map[string]keys.Key
	// Offline blocks the page's requests to everything but loopback.
	Offline bool
	// RealTime leaves the game's clock alone. Such a run cannot be replayed exactly.
	RealTime bool
	// RealAutoplay refuses sound before the first input, as a player's browser does.
	RealAutoplay bool

	// HangAfter is how much processor time the page's script may use without
	// completing a frame. Past it, the game has hung. The default is 10 seconds.
	HangAfter time.Duration
	// GiveUpAfter is how long we wait for a page that is silent for any other
	// reason, such as a busy machine. Past it, the call fails with an error that
	// is no [adapter.Fault]. The default is 3 minutes, or three times HangAfter
	// if that is longer.
	GiveUpAfter time.Duration
	// MaxMemory is how many bytes the page may occupy, with its workers. Past it,
	// the run ends with an error that is no [adapter.Fault]. The default is 4 GiB.
	MaxMemory int64
}

func (o Options) withDefaults() Options {
	if o.HangAfter <= 0 {
		o.HangAfter = 10 * time.Second
	}
	if o.GiveUpAfter <= 0 {
		o.GiveUpAfter = max(3*time.Minute, 3*o.HangAfter)
	}
	if o.MaxMemory <= 0 {
		o.MaxMemory = 4 << 30
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	// With no cache folder, only a download fails, and it names the fix.
	if user, err := os.UserCacheDir(); err == nil && o.CacheDir == "" {
		o.CacheDir = filepath.Join(user, "playwitness")
	}
	return o
}

func (o Options) driver() chrome.Driver {
	return chrome.Driver{CacheDir: o.CacheDir, Progress: o.Progress}
}

// Adapter is an [adapter.GameAdapter] for one web game. Each run that is open
// has a browser to itself, and leaves it to the next run. Close ends them all.
type Adapter struct {
	opts Options
	site *site.Site

	life context.Context // ends when the adapter is closed
	end  context.CancelFunc

	// starting guards started. A caller can stop waiting for it, which it could
	// not for a mutex, and its holder may be downloading a browser.
	starting *semaphore.Weighted
	started  *shared

	mu     sync.Mutex
	fitted map[adapter.Size]adapter.Size // the viewport that the game was found to need, by the one that it was tried in
}

var _ adapter.GameAdapter = (*Adapter)(nil)

// New returns an adapter for the game at location, which is a folder, an HTML
// file or an http(s) URL. It starts nothing. The caller closes the adapter.
//
// Each run gets the files as they are then. But New settles which folder is
// served and with which headers, and the first run settles the viewport, so a
// build that is laid out differently needs a new adapter.
func New(location string, opts Options) (*Adapter, error) {
	where, err := site.Locate(location)
	if err != nil {
		return nil, err
	}
	if opts.Offline && where.Remote() {
		return nil, fmt.Errorf("%w: %s is beyond loopback, and offline mode blocks that", ErrOptions, where.Location)
	}
	if err := checkViewport(opts.Viewport); err != nil {
		return nil, err
	}
	if opts.Actions, err = parseKeys(opts.Actions); err != nil {
		return nil, err
	}
	a := &Adapter{opts: opts.withDefaults(), site: where, fitted: map[adapter.Size]adapter.Size{}, starting: semaphore.NewWeighted(1)}
	a.life, a.end = context.WithCancel(context.Background())
	return a, nil
}

// Traits implements [adapter.GameAdapter].
func (a *Adapter) Traits() adapter.Traits {
	return adapter.Traits{Location: cmp.Or(a.opts.Location, a.site.Location), Concurrent: true, Remote: a.site.Remote()}
}

// Open implements [adapter.GameAdapter]. A URL at which nothing answers is an
// error that wraps [ErrNoGame].
func (a *Adapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	var err error
	opts.Keys, err = parseKeys(opts.Keys)
	if err := cmp.Or(ctx.Err(), err, checkViewport(opts.Viewport)); err != nil {
		return nil, err
	}
	if err := opts.Machine.Validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	g, err := a.open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return g, nil
}

func (a *Adapter) open(ctx context.Context, opts adapter.OpenOptions) (*game, error) {
	s, err := a.start(ctx)
	if err != nil {
		return nil, err
	}
	return a.openIn(ctx, s, opts)
}

func (a *Adapter) openIn(ctx context.Context, s *shared, opts adapter.OpenOptions) (*game, error) {
	opts.Viewport = a.viewport(opts)
	if opts.Viewport == (adapter.Size{}) {
		return a.openFitted(ctx, s, opts)
	}
	return openGame(ctx, s, opts)
}

// start returns what the adapter's runs share, and starts it on first use.
func (a *Adapter) start(ctx context.Context) (*shared, error) {
	if err := a.starting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer a.starting.Release(1)
	if a.life.Err() != nil {
		return nil, chrome.ErrClosed
	}
	if a.started != nil {
		return a.started, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.life, cancel)() // Close ends a download
	var err error
	a.started, err = startShared(ctx, a.site, a.opts)
	return a.started, err
}

// Close ends every run and browser, and removes their profiles. Closing again
// does nothing.
func (a *Adapter) Close() error {
	a.end()
	if err := a.starting.Acquire(context.Background(), 1); err != nil {
		return err
	}
	defer a.starting.Release(1)
	s := a.started
	if s == nil {
		return nil
	}
	a.started = nil
	return s.close()
}
