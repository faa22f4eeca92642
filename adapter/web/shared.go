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

	"github.com/playwitness/playwitness/adapter/web/internal/agent"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/live"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

// shared is what an adapter's runs have in common.
type shared struct {
	site     *site.Site
	opts     Options
	server   *site.Server // nil for a game at a URL
	program  chrome.Program
	browsers *chrome.Pool
	onDemand bool   // the browsers paint only when told to
	script   string // the agent's source
	// person gets what someone plays in a real window. It is nil if the browsers are headless.
	person *live.Log

	// needsMainThread says whether to keep the game from drawing in a worker, once that is known.
	needsMainThread atomic.Pointer[bool]
}

// startShared finds a browser and starts the file server. Browsers start as runs need them.
func startShared(ctx context.Context, where *site.Site, opts Options) (*shared, error) {
	program, err := chrome.Find(ctx, opts.BrowserPath, opts.driver())
	if err != nil {
		return nil, err
	}
	return newShared(where, opts, program, nil)
}

func newShared(where *site.Site, opts Options, program chrome.Program, person *live.Log) (*shared, error) {
	source, err := agent.Source()
	if err != nil {
		return nil, err
	}
	s := &shared{site: where, opts: opts, program: program, onDemand: !opts.RealTime && program.CanPaintOnDemand(), script: source, person: person}
	if where.OnDisk() {
		if s.server, err = site.Serve(where); err != nil {
			return nil, err
		}
	}
	s.browsers = chrome.NewPool(program, chrome.Options{
		Flags:         s.flags(),
		CacheDir:      opts.CacheDir,
		Visible:       person != nil,
		PaintOnDemand: s.onDemand,
		Prepare:       s.prepare,
		HangAfter:     opts.HangAfter,
		Patience:      opts.GiveUpAfter,
		MaxMemory:     opts.MaxMemory,
	})
	return s, nil
}

// prepare sends a new window what all the runs in it need.
func (s *shared) prepare(t *chrome.Tab) []*chrome.Call {
	watching := cdpnetwork.EnableParams{MaxPostDataSize: new(int64(maxBody))}
	if s.site.OnDisk() {
		// We digest its files from the disk, so the browser need not keep a copy of each.
		watching.MaxTotalBufferSize, watching.MaxResourceBufferSize = new(int64(0)), new(int64(0))
	}
	calls := []*chrome.Call{
		chrome.Post(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: s.script}),
		chrome.Post(t, target.SetAutoAttach, pauseNewWorkers()),
		chrome.Post(t, cdpruntime.Enable, cdp.Empty{}),
		chrome.Post(t, cdpruntime.AddBinding, cdpruntime.AddBindingParams{Name: agent.Binding}),
		chrome.Post(t, cdpnetwork.Enable, watching),
		chrome.Post(t, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{ResourceType: cdpnetwork.ResourceTypeDocument}}}),
	}
	if s.opts.RealTime {
		return calls
	}
	return append(calls,
		chrome.Post(t, animation.Enable, cdp.Empty{}),
		chrome.Post(t, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: 0}))
}

// renderer names what turns a tab's page into pixels.
func (s *shared) renderer(t *chrome.Tab) string {
	name := strings.TrimSuffix(filepath.Base(s.program.Name()), ".exe")
	return fmt.Sprintf("%s %s %s/%s", name, t.Version(), runtime.GOOS, runtime.GOARCH)
}

func (s *shared) close() error {
	err := s.browsers.Close()
	if s.server != nil {
		err = errors.Join(err, s.server.Close())
	}
	return err
}
