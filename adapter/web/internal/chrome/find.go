package chrome

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// ErrNoBrowser is wrapped by the error for a browser that can be neither found nor downloaded.
var ErrNoBrowser = errors.New("no browser")

// Program is a browser on disk.
type Program struct {
	Path string
	// Downloaded is set if it is Playwright's, and not one that the user installed.
	Downloaded bool
}

// Name names the program to people: by its path, unless we chose that.
func (p Program) Name() string {
	if p.Downloaded {
		return "Playwright's chromium-headless-shell"
	}
	return p.Path
}

// isShell reports whether it is the headless shell, a small browser with no user interface.
func (p Program) isShell() bool {
	return strings.Contains(strings.ReplaceAll(filepath.Base(p.Path), "_", "-"), "headless-shell")
}

// CanPaintOnDemand reports whether the browser can be made to draw only when it
// is told to. That spares a run the drawing of frames that nobody looks at,
// and a picture the wait for a display's refresh.
func (p Program) CanPaintOnDemand() bool { return p.isShell() && runtime.GOOS == "linux" }

// Find returns the browser at path. With no path it returns one that is
// installed, or else has the driver download one.
func Find(ctx context.Context, path string, driver Driver) (Program, error) {
	if path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return Program{}, fmt.Errorf("%w at %s: %w. Name a Chrome, Chromium or Edge program, or none to have one found", ErrNoBrowser, path, errors.Unwrap(err))
		}
		found, err = filepath.Abs(found)
		return Program{Path: found}, err
	}
	for _, name := range browserCandidates(runtime.GOOS, os.Getenv) {
		if found, err := exec.LookPath(name); err == nil {
			return Program{Path: found}, nil
		}
	}
	found, err := driver.browser(ctx)
	if err != nil {
		return Program{}, fmt.Errorf("%w: found no Chrome, Chromium or Edge, and could not download one (%w). %s", ErrNoBrowser, err, installHint(runtime.GOOS))
	}
	return Program{Path: found, Downloaded: true}, nil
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
