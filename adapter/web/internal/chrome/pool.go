package chrome

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// ErrClosed is the error of a call to a pool that has been closed, or to one of its tabs.
var ErrClosed = errors.New("the web adapter is closed")

// Options configures a [Pool].
type Options struct {
	// Flags are added to each browser's command line.
	Flags []string
	// Visible gives each tab a real window, with sound. It needs a program from [FindWindowed].
	Visible bool
	// PaintOnDemand says that the flags make the browser draw only when it is told to.
	PaintOnDemand bool
	// CacheDir is where [Tab.Rendering] keeps its digests. Empty means nowhere.
	CacheDir string
	// Prepare sends a new window what all of its tabs will need.
	Prepare func(*Tab) []*Call

	// HangAfter is how much processor time a page's script may use with no sign of life.
	HangAfter time.Duration
	// Patience is how long we wait for a browser or a page that is silent for any other reason.
	Patience time.Duration
	// MaxMemory is how many bytes a page may occupy.
	MaxMemory int64
}

// Pool has a browser for each tab that is in use.
//
// Tabs never share a browser. One that paints on demand allows a single frame
// in flight across all its tabs, and a second frame crashes it. Each tab leaves
// its browser to the next, so there are as many as were ever in use at once.
type Pool struct {
	program     Program
	opts        Options
	unsandboxed atomic.Bool

	life context.Context // ends when the pool is closed
	end  context.CancelCauseFunc

	learning  sync.Once // starts the work behind rendering
	rendering *future[string]

	mu       sync.Mutex
	work     sync.WaitGroup  // what Close waits for
	idle     []*future[*Tab] // blank tabs, each in a browser of its own
	closeErr error           // from closing browsers
}

// NewPool returns a pool with no browser yet. The caller closes it.
func NewPool(program Program, opts Options) *Pool {
	p := &Pool{program: program, opts: opts}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.unsandboxed.Store(os.Geteuid() == 0) // the browser refuses its sandbox to root
	return p
}

// Sandboxed reports whether the browsers that have started run in their sandbox.
func (p *Pool) Sandboxed() bool { return !p.unsandboxed.Load() }

// Take returns a blank tab: an idle one that still works, or else one in a new
// browser. If the context ends first, that tab is left to the next caller.
func (p *Pool) Take(ctx context.Context) (*Tab, error) {
	for {
		opening, isNew := p.next()
		t, err := opening.wait(ctx)
		if err == nil {
			err = t.checkGraphics(ctx)
		}
		switch {
		case err == nil:
			go t.limitMemory()
			return t, nil
		case ctx.Err() != nil:
			p.keep(opening)
			return nil, ctx.Err()
		case t != nil:
			t.browser.end(err)
		}
		if isNew {
			return nil, err
		}
	}
}

// next returns the tab that has been idle longest, or starts a browser.
func (p *Pool) next() (opening *future[*Tab], isNew bool) {
	p.mu.Lock()
	if len(p.idle) > 0 {
		opening, p.idle = p.idle[0], p.idle[1:]
	}
	p.mu.Unlock()
	if opening != nil {
		return opening, false
	}
	return background(p, p.launchTab), true
}

// launchTab returns a blank tab in a new browser.
func (p *Pool) launchTab() (*Tab, error) {
	b, err := p.launch()
	if err != nil {
		return nil, err
	}
	return p.openWindow(b)
}

func (p *Pool) keep(opening *future[*Tab]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, opening)
}

// background starts work that ends when the pool does, if not before.
func background[T any](p *Pool, work func() (T, error)) *future[T] {
	result := newFuture[T]()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		var nothing T
		result.settle(nothing, ErrClosed)
	} else {
		p.work.Go(func() { result.settle(work()) })
	}
	return result
}

// closeWhenEnded cleans up after a browser, however its life ends. Only work
// in the background calls it, so Close cannot have finished waiting.
func (p *Pool) closeWhenEnded(b *browser) {
	p.work.Go(func() {
		<-b.life.Done()
		err := b.close()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.closeErr = errors.Join(p.closeErr, err)
	})
}

// Close ends every browser and removes their profiles.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.end(ErrClosed)
	p.mu.Unlock()
	p.work.Wait()
	return p.closeErr
}
