package web

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

// pool is what an adapter's runs share: the browsers and the game's file server.
type pool struct {
	agent    string // the script that runs in each frame and worker
	site     *site
	opts     Options
	server   *fileServer // nil for a game at a URL
	program  chrome.Program
	browsers *chrome.Pool
	onDemand bool // the browsers paint only when told to

	// mainThread says whether to keep the game from drawing in a worker, once that is known.
	mainThread atomic.Pointer[bool]
}

// startPool finds a browser and starts the file server. Browsers start as runs need them.
func startPool(ctx context.Context, site *site, opts Options) (*pool, error) {
	agent, err := agentScript()
	if err != nil {
		return nil, err
	}
	program, err := chrome.Find(ctx, opts.BrowserPath, opts.driver())
	if err != nil {
		return nil, err
	}
	p := &pool{agent: agent, site: site, opts: opts, program: program, onDemand: !opts.RealTime && program.CanPaintOnDemand()}
	if site.root != "" {
		if p.server, err = serveFiles(site); err != nil {
			return nil, err
		}
	}
	p.browsers = chrome.NewPool(program, chrome.Options{
		Flags:         p.flags(),
		CacheDir:      opts.CacheDir,
		PaintOnDemand: p.onDemand,
		Prepare:       p.prepare,
		HangAfter:     opts.HangAfter,
		Patience:      opts.GiveUpAfter,
		MaxMemory:     opts.MaxMemory,
	})
	return p, nil
}

// prepare sends a new window what all the runs in it need.
func (p *pool) prepare(t *chrome.Tab) []*chrome.Call {
	calls := []*chrome.Call{
		chrome.Post(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: p.agent}),
		chrome.Post(t, target.SetAutoAttach, pauseNewWorkers()),
		chrome.Post(t, cdpruntime.Enable, cdp.Empty{}),
		chrome.Post(t, cdpruntime.AddBinding, cdpruntime.AddBindingParams{Name: "__playwitnessTell"}),
		chrome.Post(t, cdpnetwork.Enable, cdpnetwork.EnableParams{MaxPostDataSize: new(int64(maxBody))}),
		chrome.Post(t, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{ResourceType: cdpnetwork.ResourceTypeDocument}}}),
	}
	if p.opts.RealTime {
		return calls
	}
	return append(calls,
		chrome.Post(t, animation.Enable, cdp.Empty{}),
		chrome.Post(t, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: 0}))
}

// renderer names what turns a tab's page into pixels.
func (p *pool) renderer(t *chrome.Tab) string {
	name := strings.TrimSuffix(filepath.Base(p.program.Name()), ".exe")
	return fmt.Sprintf("%s %s %s/%s", name, t.Version(), runtime.GOOS, runtime.GOARCH)
}

func (p *pool) close() error {
	err := p.browsers.Close()
	if p.server != nil {
		err = errors.Join(err, p.server.close())
	}
	return err
}
