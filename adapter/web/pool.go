package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mxschmitt/playwright-go"
)

// pool is the running side of an adapter: the driver, the game's file server,
// and a browser for each run that is open.
//
// Runs never share a browser, since all the tabs of one that paints on demand
// share one count of frames in flight, and a second frame crashes it. Each run
// leaves its browser to the next, so there are as many as were ever open at once.
type pool struct {
	site   *site
	opts   Options
	server *fileServer // nil for a game at a URL
	driver *playwright.Playwright

	program      string // the browser's path, or empty for Playwright's own
	installation Installation
	onDemand     bool // its browsers paint only when told to
	unsandboxed  atomic.Bool
	mainThread   atomic.Pointer[bool] // whether to keep the game from drawing in a worker, once that is known

	life context.Context // ends with the driver, and says why
	end  context.CancelCauseFunc

	mu   sync.Mutex
	work sync.WaitGroup  // calls in flight; added to only under mu, during life
	idle []*future[*tab] // blank tabs, each in a browser of its own
}

// startPool starts the driver and a first browser.
func startPool(ctx context.Context, site *site, opts Options) (_ *pool, err error) {
	p := &pool{site: site, opts: opts}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.unsandboxed.Store(os.Geteuid() == 0)
	defer func() {
		if err != nil {
			err = errors.Join(err, p.close())
		}
	}()
	var d driver
	if p.program, d, err = prepare(ctx, opts); err != nil {
		return nil, err
	}
	p.onDemand = !opts.RealTime && canPaintOnDemand(p.program)
	if site.root != "" {
		if p.server, err = serveFiles(site); err != nil {
			return nil, err
		}
	}
	if p.driver, err = d.run(); err != nil {
		return nil, fmt.Errorf("start the browser driver: %w. Delete %s to have it installed again", err, d.dir)
	}
	b, err := p.launchFirst(ctx, d)
	if err != nil {
		return nil, err
	}
	p.installation = Installation{
		Browser: cmp.Or(p.program, "Playwright's chromium-headless-shell"), Version: b.chromium.Version(), Driver: d.dir, Sandboxed: !p.unsandboxed.Load(),
	}
	p.keep(spawn(p, func() (*tab, error) { return p.newTab(b) }))
	return p, nil
}

// prepare installs the driver, and returns the browser's path if one is installed.
func prepare(ctx context.Context, opts Options) (path string, d driver, err error) {
	if path, err = findBrowser(opts.BrowserPath); err != nil && !errors.Is(err, errNoBrowser) {
		return "", d, err
	}
	if d, err = newDriver(opts); err != nil {
		return "", d, err
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if err := d.install(ctx, opts); err != nil {
		return "", d, fmt.Errorf("install the browser driver in %s: %w. It needs the npm registry once, and Node.js %d or newer on PATH or else nodejs.org",
			d.dir, err, minNodeVersion)
	}
	return path, d, nil
}

// launchFirst starts a browser, and fetches Playwright's own if there is none.
func (p *pool) launchFirst(ctx context.Context, d driver) (*browser, error) {
	b, err := spawn(p, p.launch).wait(ctx)
	if err == nil || p.program != "" || ctx.Err() != nil {
		return b, err
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if err := d.downloadBrowser(ctx, p.opts); err != nil {
		return nil, err
	}
	return spawn(p, p.launch).wait(ctx)
}

// renderer fingerprints what turns a page into pixels.
func (p *pool) renderer() string {
	name := strings.TrimSuffix(filepath.Base(p.installation.Browser), ".exe")
	return fmt.Sprintf("%s %s %s/%s", name, p.installation.Version, runtime.GOOS, runtime.GOARCH)
}

// take returns a blank tab: an idle one that still works, or else one in a new
// browser. A caller that gives up leaves it to the next.
func (p *pool) take(ctx context.Context) (*tab, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for {
		opening, fresh := p.next()
		t, err := opening.wait(ctx)
		if err == nil {
			if err = t.checkGraphics(ctx); err == nil {
				return t, nil
			}
			if ctx.Err() == nil {
				t.discard()
			}
		}
		if ctx.Err() != nil {
			p.keep(opening)
			return nil, ctx.Err()
		}
		if fresh {
			return nil, cmp.Or(p.checkDriver(ctx), err)
		}
	}
}

func (p *pool) next() (opening *future[*tab], fresh bool) {
	p.mu.Lock()
	if len(p.idle) > 0 {
		opening, p.idle = p.idle[0], p.idle[1:]
	}
	p.mu.Unlock()
	if opening != nil {
		return opening, false
	}
	return spawn(p, func() (*tab, error) {
		b, err := p.launch()
		if err != nil {
			return nil, err
		}
		return p.newTab(b)
	}), true
}

func (p *pool) keep(opening *future[*tab]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, opening)
}

var errDriverGone = errors.New("the browser's driver crashed or was killed, which says nothing about the game")

// checkDriver ends the pool if its driver has died, which nothing announces.
func (p *pool) checkDriver(ctx context.Context) error {
	_, err := background(p, func() error {
		probe, err := p.driver.Request.NewContext()
		if err == nil {
			err = probe.Dispose()
		}
		return err
	}).wait(ctx)
	if err != nil && ctx.Err() == nil {
		p.end(errDriverGone)
	}
	return context.Cause(p.life)
}

// spawn runs work that ends when the pool does, if not before.
func spawn[T any](p *pool, work func() (T, error)) *future[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cause := context.Cause(p.life); cause != nil {
		failed := &future[T]{done: make(chan struct{}), err: cause}
		close(failed.done)
		return failed
	}
	return start(&p.work, work)
}

// background is spawn for work with no result. Where nobody waits for it, it
// fails only if the page has gone, which the run's next call reports.
func background(p *pool, work func() error) *future[any] {
	return spawn(p, func() (any, error) { return nil, work() })
}

// close ends the driver, which ends the browsers and removes their profiles.
func (p *pool) close() error {
	p.mu.Lock()
	p.end(errClosed)
	p.mu.Unlock()
	var errs []error
	if p.driver != nil {
		if err := p.driver.Stop(); err != nil {
			errs = append(errs, fmt.Errorf("stop the browser driver: %w", err))
		}
	}
	p.work.Wait()
	if p.server != nil {
		errs = append(errs, p.server.close())
	}
	return errors.Join(errs...)
}
