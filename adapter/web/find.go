package web

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

var errNoBrowser = fmt.Errorf("%w: found no Chrome, Chromium or Edge", ErrNoBrowser)

// findBrowser returns the path of the named browser, or of an installed one.
func findBrowser(named string) (string, error) {
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%w at %s: %w. Name a Chrome, Chromium or Edge program, or none to have one found", ErrNoBrowser, named, errors.Unwrap(err))
		}
		return filepath.Abs(path)
	}
	for _, name := range browserCandidates(runtime.GOOS, os.Getenv) {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoBrowser
}

// browserCandidates lists program names and paths, best first. The headless
// shell starts and opens pages about twice as fast as a whole browser.
func browserCandidates(goos string, getenv func(string) string) []string {
	candidates := []string{"chromium-headless-shell", "chrome-headless-shell"}
	switch goos {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			for _, root := range []string{"", getenv("HOME")} {
				candidates = append(candidates, root+"/Applications/"+app+".app/Contents/MacOS/"+app)
			}
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				if dir := getenv(root); dir != "" {
					candidates = append(candidates, dir+`\`+program)
				}
			}
		}
	default:
		// Ubuntu's chromium is a snap, which is slower and confined, so it comes late.
		candidates = append(candidates, strings.Fields(`google-chrome-stable google-chrome /opt/google/chrome/chrome
			chromium chromium-browser microsoft-edge-stable microsoft-edge`)...)
	}
	return candidates
}

func installHint(goos string) string {
	how := "Install one (on Debian: sudo apt-get install chromium-headless-shell)"
	switch goos {
	case "darwin":
		how = "Install one (brew install --cask google-chrome)"
	case "windows":
		how = "Install one (winget install Google.Chrome)"
	}
	return how + ", or give its path in CHROMIUM_PATH (from Go, Options.BrowserPath)"
}
