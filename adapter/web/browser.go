package web

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/playwitness/playwitness/internal/plain"
)

var errBrowserGone = errors.New("the browser crashed or was killed, which says nothing about the game")

// browser is a running browser, with its driver and the game's file server.
type browser struct {
	site         *site
	server       *fileServer // nil for a game at a URL
	driver       *playwright.Playwright
	chromium     playwright.Browser
	installation Installation
	onDemand     bool // it paints only when told to

	life context.Context // ends with the browser, and says why
	end  context.CancelCauseFunc

	mu    sync.Mutex
	work  sync.WaitGroup // calls in flight; added to only under mu, during life
	spare *future[*tab]  // opened ahead for the next run
	opens int
}

func launchBrowser(ctx context.Context, site *site, opts Options) (_ *browser, err error) {
	b := &browser{site: site}
	b.life, b.end = context.WithCancelCause(context.Background())
	defer func() {
		if err != nil {
			err = errors.Join(err, b.close())
		}
	}()
	path, d, err := prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	if site.root != "" {
		if b.server, err = serveFiles(site); err != nil {
			return nil, err
		}
	}
	if b.driver, err = d.run(); err != nil {
		return nil, fmt.Errorf("start the browser driver: %w. Delete %s to have it installed again", err, d.dir)
	}
	if path == "" {
		err = b.launchDownloaded(ctx, d, opts)
	} else {
		err = b.launch(ctx, &path, opts)
	}
	if err != nil {
		return nil, err
	}
	b.chromium.OnDisconnected(func(playwright.Browser) { b.end(errBrowserGone) })
	b.installation = Installation{Browser: path, Version: b.chromium.Version(), Driver: d.dir}
	if path == "" {
		b.installation.Browser = "Playwright's chromium-headless-shell"
	}
	return b, nil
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

// launchDownloaded starts Playwright's own browser, fetching it if need be.
func (b *browser) launchDownloaded(ctx context.Context, d driver, opts Options) error {
	if b.launch(ctx, nil, opts) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if err := d.downloadBrowser(ctx, opts); err != nil {
		return err
	}
	return b.launch(ctx, nil, opts)
}

func (b *browser) launch(ctx context.Context, path *string, opts Options) (err error) {
	b.onDemand = !opts.RealTime && canPaintOnDemand(path)
	// The sandbox is on wherever it can be. It cannot be for root, nor where
	// the kernel refuses user namespaces, as in most containers.
	for _, sandbox := range sandboxModes() {
		launching := start(&b.work, func() (playwright.Browser, error) {
			return b.driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
				ExecutablePath:  path,
				Args:            b.flags(opts),
				ChromiumSandbox: &sandbox,
				HandleSIGINT:    new(false),
				Timeout:         new(float64(callTimeout.Milliseconds())),
			})
		})
		if b.chromium, err = launching.wait(ctx); err == nil || ctx.Err() != nil {
			return err
		}
		if !strings.Contains(strings.ToLower(err.Error()), "sandboxing failed") {
			break
		}
	}
	return fmt.Errorf("the browser did not start: %s. %s", launchFailure(err), installHint(runtime.GOOS))
}

// launchFailure picks the cause out of Playwright's log of a launch.
func launchFailure(err error) string {
	first, log, _ := strings.Cut(err.Error(), "\n")
	for line := range strings.Lines(log) {
		if _, said, ok := strings.Cut(line, "[err]"); ok {
			return plain.Clip(plain.Line(said), 300)
		}
	}
	return plain.Clip(plain.Line(first), 300)
}

// renderer fingerprints what turns a page into pixels.
func (b *browser) renderer() string {
	name := strings.TrimSuffix(filepath.Base(b.installation.Browser), ".exe")
	return fmt.Sprintf("%s %s %s/%s", name, b.installation.Version, runtime.GOOS, runtime.GOARCH)
}

func (b *browser) flags(opts Options) []string {
	flags := slices.Concat(strings.Fields(renderingFlags), strings.Fields(quietFlags), []string{
		// These replace Playwright's own lists.
		"--enable-features=SharedArrayBuffer",
		"--disable-features=" + strings.Join(strings.Fields(disabledFeatures), ","),
		// One process for all frames lets one session install the clock in each.
		"--disable-site-isolation-trials",
	})
	if opts.RealAutoplay {
		flags = append(flags, "--autoplay-policy=document-user-activation-required")
	} else {
		flags = append(flags, "--autoplay-policy=no-user-gesture-required")
	}
	if !opts.RealTime {
		flags = append(flags, strings.Fields(steppedFlags)...)
	}
	if b.onDemand {
		flags = append(flags, "--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")
	}
	rules := []string{"MAP offline.invalid ~NOTFOUND"}
	if b.server != nil {
		rules = append(rules, "MAP "+servedHost+":80 "+b.server.addr)
	}
	if opts.Offline {
		// All but loopback goes to a proxy that does not exist.
		flags = append(flags, "--proxy-server=offline.invalid:1", "--proxy-bypass-list=<-loopback>;localhost;*.localhost;127.0.0.0/8;[::1]",
			"--force-webrtc-ip-handling-policy=disable_non_proxied_udp")
	}
	return append(flags, "--host-resolver-rules="+strings.Join(rules, ","))
}

// renderingFlags make the same page give the same pixels, with WebGL in software.
const renderingFlags = `
	--enable-unsafe-swiftshader --disable-accelerated-2d-canvas --disable-gpu
	--disable-partial-raster --disable-checker-imaging
	--disable-threaded-animation --disable-threaded-scrolling --disable-smooth-scrolling
	--disable-new-content-rendering-timeout --disable-gpu-watchdog --disable-lcd-text`

// steppedFlags stop animated images.
const steppedFlags = `--blink-settings=imageAnimationPolicy=2`

// quietFlags add to Playwright's in keeping the browser off the network.
const quietFlags = `--disable-sync --disable-domain-reliability --no-pings --dns-prefetch-disable`

const disabledFeatures = `
	AimEnabled AutofillServerCommunication CertificateTransparencyComponentUpdater DialMediaRouteProvider GlobalMediaControls
	LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints Translate

	AutoDeElevate AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync BlockOriginHeaderModificationOnRedirect
	DestroyProfileOnBrowserClose HttpsUpgrades PaintHolding ThirdPartyStoragePartitioning msForceBrowserSignIn

	DeferRendererTasksAfterInput IsolateSandboxedIframes OriginKeyedProcessesByDefault ScriptStreaming
	SpareRendererForSitePerProcess`

// spawn runs work that ends when the browser does, if not before.
func spawn[T any](b *browser, work func() (T, error)) *future[T] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cause := context.Cause(b.life); cause != nil {
		failed := &future[T]{done: make(chan struct{}), err: cause}
		close(failed.done)
		return failed
	}
	return start(&b.work, work)
}

// close ends the driver, which ends the browser and removes its profile.
func (b *browser) close() error {
	b.mu.Lock()
	b.end(errClosed)
	b.mu.Unlock()
	var errs []error
	if b.driver != nil {
		if err := b.driver.Stop(); err != nil {
			errs = append(errs, fmt.Errorf("stop the browser driver: %w", err))
		}
	}
	b.work.Wait()
	if b.server != nil {
		errs = append(errs, b.server.close())
	}
	return errors.Join(errs...)
}
