package chrome

import (
	"slices"
	"strings"
)

// commandLine returns the arguments of one of the pool's browsers. Where a flag
// is given twice the later wins, so the caller's come last.
func (p *Pool) commandLine(profile string, sandbox bool) []string {
	flags := joinFeatures(slices.Concat(strings.Fields(automationFlags), systemFlags(), p.opts.Flags))
	if p.opts.Visible {
		flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "--headless" || flag == "--mute-audio" })
		flags = append(flags, "--test-type") // or a bar warns of our other flags, and takes the game's room
	}
	if !sandbox {
		flags = append(flags, "--no-sandbox")
	}
	return append(flags, "--user-data-dir="+profile, "--remote-debugging-pipe", "--no-startup-window")
}

// joinFeatures makes one flag of all the lists of features to enable, since the browser reads only the last.
func joinFeatures(flags []string) (joined []string) {
	const enable = "--enable-features="
	var features []string
	for _, flag := range flags {
		if list, ok := strings.CutPrefix(flag, enable); ok {
			features = append(features, list)
		} else {
			joined = append(joined, flag)
		}
	}
	return append(joined, enable+strings.Join(features, ","))
}

// automationFlags give a browser with no screen, no sound and no background
// work, which asks its user nothing. Several of them decide what a picture
// looks like, so a change here can keep stored tapes from being compared.
const automationFlags = `
	--headless --hide-scrollbars --mute-audio --force-color-profile=srgb --allow-pre-commit-input
	--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4

	--disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding
	--disable-back-forward-cache --disable-hang-monitor --disable-ipc-flooding-protection --disable-popup-blocking
	--disable-field-trial-config

	--disable-background-networking --disable-breakpad --disable-client-side-phishing-detection --disable-component-update
	--disable-component-extensions-with-background-pages --disable-default-apps --disable-extensions --disable-sync
	--disable-edgeupdater --disable-updater-scheduler --edge-skip-compat-layer-relaunch --metrics-recording-only --no-service-autorun

	--no-first-run --no-default-browser-check --disable-search-engine-choice-screen --disable-infobars --disable-prompt-on-repost
	--password-store=basic --use-mock-keychain`
