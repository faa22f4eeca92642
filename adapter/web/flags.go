package web

import (
	"slices"
	"strings"
)

// flags returns the command line of the adapter's browsers.
func (s *shared) flags() []string {
	flags := slices.Concat(strings.Fields(renderingFlags), strings.Fields(quietFlags), []string{
		"--enable-features=SharedArrayBuffer",
		"--disable-features=" + strings.Join(strings.Fields(disabledFeatures), ","),
		// One process for all frames lets one session install the clock in each.
		"--disable-site-isolation-trials",
	})
	if s.opts.RealAutoplay {
		flags = append(flags, "--autoplay-policy=document-user-activation-required")
	} else {
		flags = append(flags, "--autoplay-policy=no-user-gesture-required")
	}
	if !s.opts.RealTime {
		flags = append(flags, strings.Fields(steppedFlags)...)
	}
	if s.onDemand {
		flags = append(flags, "--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")
	}
	rules := []string{"MAP offline.invalid ~NOTFOUND"}
	if s.server != nil {
		rules = append(rules, s.server.HostRule())
	}
	if s.opts.Offline {
		// All but loopback goes to a proxy that does not exist.
		flags = append(flags, "--proxy-server=offline.invalid:1", "--proxy-bypass-list=<-loopback>;localhost;*.localhost;127.0.0.0/8;[::1]",
			"--force-webrtc-ip-handling-policy=disable_non_proxied_udp")
	}
	return append(flags, "--host-resolver-rules="+strings.Join(rules, ","))
}

// renderingFlags make the same page give the same pixels, with WebGL and WebGPU in software.
const renderingFlags = `
	--enable-unsafe-swiftshader --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader
	--disable-accelerated-2d-canvas --disable-gpu
	--disable-partial-raster --disable-checker-imaging
	--disable-threaded-animation --disable-threaded-scrolling --disable-smooth-scrolling
	--disable-new-content-rendering-timeout --disable-gpu-watchdog --disable-lcd-text`

// steppedFlags stop animated images. They replace package chrome's settings,
// and so repeat that there is a mouse.
const steppedFlags = `
	--blink-settings=imageAnimationPolicy=2,primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4`

// quietFlags keep the browser from using the network by itself.
const quietFlags = `--disable-domain-reliability --no-pings --dns-prefetch-disable`

// disabledFeatures are in three groups: those that call servers, those that get
// in the way of automation, and those that cost a process or make runs differ.
const disabledFeatures = `
	AimEnabled AutofillServerCommunication CertificateTransparencyComponentUpdater DialMediaRouteProvider GlobalMediaControls
	LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints Translate

	AutoDeElevate AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync BlockOriginHeaderModificationOnRedirect
	DestroyProfileOnBrowserClose HttpsUpgrades PaintHolding ThirdPartyStoragePartitioning msForceBrowserSignIn

	DeferRendererTasksAfterInput RenderDocument ProactivelySwapBrowsingInstance IsolateSandboxedIframes OriginKeyedProcessesByDefault ScriptStreaming
	SpareRendererForSitePerProcess`
