// Package web plays a game in headless Chromium.
//
// The game is a folder, an HTML file or a URL, and needs no changes. Its
// clock, timers, animations and random numbers are replaced with ones that
// move only in Step, its loads land at repeatable frames, and its input is the
// browser's real key and mouse events. A game that has the probe shim or the
// develop-web-game hooks also reports its own state. docs/web.md has the details.
//
// Runs may be open at once, each in a browser of its own. Opening one after
// another has closed is cheap, since it gets the same window, wiped.
//
// The browser is driven through playwright-go, whose driver is installed on
// first use or by [Install]. That library keeps its logger and its process
// attributes in package variables, so a host that also uses it finds its log
// discarded and its drivers in a process group of their own.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/keys"
)

var (
	// ErrNoGame is wrapped by the error for a location that holds no game that
	// a browser can run: nothing at all, or source that has to be built first.
	ErrNoGame = errors.New("no game")
	// ErrNoBrowser is wrapped by the error for a browser that is not at
	// Options.BrowserPath, or that can be neither found nor downloaded.
	ErrNoBrowser = errors.New("no browser")
	// ErrOptions is wrapped by the error for a mistake in the [Options], or in
	// the viewport or the keys of a run.
	ErrOptions = errors.New("cannot open the game")
)

var errClosed = errors.New("the web adapter is closed")

// Options configures an [Adapter]. The zero value works.
type Options struct {
	// Location names the game in reports and on tapes. The default is its
	// absolute path or its URL. Set it if those vary, as a launched server's
	// port does. The command names a game by its path within the project.
	Location string

	// BrowserPath is a Chrome, Chromium or Edge. By default an installed one
	// is found, or else Playwright's is downloaded.
	BrowserPath string
	// CacheDir holds Playwright's driver. The default is "playwitness" in
	// [os.UserCacheDir].
	CacheDir string
	// Progress is told of slow one-time work, such as installing the driver.
	Progress func(message string)

	// Viewport is the size of runs that ask for none. By default it is
	// 960x540, or more if the game needs it, up to 1600x1200.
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
	// HangAfter is how long a game may go without completing a frame. The
	// default is 10 seconds.
	HangAfter time.Duration
}

func (o Options) progress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}

// Adapter is an [adapter.GameAdapter] for one web game. Each run that is open
// has a browser to itself, and leaves it to the next run. Close ends them all.
type Adapter struct {
	opts Options
	site *site

	closing context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup // everything that Close waits for

	mu     sync.Mutex
	launch *future[*pool]
	fitted adapter.Size // the viewport that the game was found to need
}

var _ adapter.GameAdapter = (*Adapter)(nil)

// New returns an adapter for the game at location, which is a folder, an HTML
// file or an http(s) URL. It starts nothing. The caller closes the adapter.
//
// Each run gets the files as they are then. But New settles which folder is
// served and with which headers, and the first run settles the viewport, so a
// build that is laid out differently needs a new adapter.
func New(location string, opts Options) (*Adapter, error) {
	site, err := locate(location)
	if err != nil {
		return nil, err
	}
	if opts.Offline && site.remote() {
		return nil, fmt.Errorf("%w: %s is beyond loopback, and offline mode blocks that", ErrOptions, site.location)
	}
	if err := checkViewport(opts.Viewport); err != nil {
		return nil, err
	}
	if opts.HangAfter <= 0 {
		opts.HangAfter = 10 * time.Second
	}
	if opts.Actions, err = parseKeys(opts.Actions); err != nil {
		return nil, err
	}
	a := &Adapter{opts: opts, site: site}
	a.closing, a.stop = context.WithCancel(context.Background())
	return a, nil
}

// Traits implements [adapter.GameAdapter].
func (a *Adapter) Traits() adapter.Traits {
	return adapter.Traits{Location: cmp.Or(a.opts.Location, a.site.location), Concurrent: true, Remote: a.site.remote()}
}

// Open implements [adapter.GameAdapter]. A URL at which nothing answers is an
// error that wraps [ErrNoGame].
func (a *Adapter) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	var err error
	opts.Keys, err = parseKeys(opts.Keys)
	if err := cmp.Or(ctx.Err(), err, checkViewport(opts.Viewport)); err != nil {
		return nil, err
	}
	g, err := a.open(ctx, opts)
	if errors.Is(err, errDriverGone) {
		g, err = a.open(ctx, opts) // with a new one
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

func (a *Adapter) open(ctx context.Context, opts adapter.OpenOptions) (*game, error) {
	p, err := a.pool(ctx)
	if err != nil {
		return nil, err
	}
	if opts.Viewport = a.viewport(opts.Viewport); opts.Viewport == (adapter.Size{}) {
		return a.openFitted(ctx, p, opts)
	}
	return openGame(ctx, p, opts)
}

// pool returns the running pool, and starts one if there is none or the
// last has died. A caller that gives up leaves it starting for the next.
func (a *Adapter) pool(ctx context.Context) (*pool, error) {
	a.mu.Lock()
	if a.closing.Err() != nil {
		a.mu.Unlock()
		return nil, errClosed
	}
	if a.launch == nil || a.launch.ready() && (a.launch.err != nil || a.launch.value.life.Err() != nil) {
		previous := a.launch
		a.launch = start(&a.work, func() (*pool, error) {
			if previous != nil && previous.err == nil {
				_ = previous.value.close() // its runs have already reported its death
			}
			return startPool(a.closing, a.site, a.opts)
		})
	}
	launch := a.launch
	a.mu.Unlock()
	return launch.wait(ctx)
}

// Close ends every run and browser, and removes their profiles. Closing again
// does nothing.
func (a *Adapter) Close() error {
	a.mu.Lock()
	a.stop()
	launch := a.launch
	a.launch = nil
	a.mu.Unlock()
	a.work.Wait()
	if launch == nil || launch.value == nil {
		return nil
	}
	return launch.value.close()
}

// future is the result of work that takes no context, as Playwright's calls
// don't, so that a caller can stop waiting for it.
type future[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func start[T any](group *sync.WaitGroup, work func() (T, error)) *future[T] {
	f := &future[T]{done: make(chan struct{})}
	group.Go(func() {
		defer close(f.done)
		f.value, f.err = work()
	})
	return f
}

func (f *future[T]) ready() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (f *future[T]) wait(ctx context.Context) (value T, err error) {
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
