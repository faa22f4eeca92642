package chrome

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/mxschmitt/playwright-go"

	"github.com/playwitness/playwitness/internal/plain"
)

const (
	minNodeVersion = 20
	installTimeout = 10 * time.Minute
)

// Driver is Playwright's driver: Node.js and the npm package playwright-core.
// We use it only to download a browser on a machine that has none.
type Driver struct {
	// CacheDir is where it is installed. Empty means that the user has no such folder.
	CacheDir string
	// Progress is told of slow one-time work.
	Progress func(message string)
}

// Install installs the driver unless it is there, and returns its folder.
// Several processes may call it at once.
func (d Driver) Install(ctx context.Context) (string, error) {
	folder, err := d.install(ctx)
	return folder.dir, err
}

func (d Driver) install(ctx context.Context) (driverFolder, error) {
	if d.CacheDir == "" {
		return driverFolder{}, errors.New("there is no cache folder for Playwright's driver: set HOME (from Go, Options.CacheDir)")
	}
	pw, err := driverFolder{dir: d.CacheDir}.playwright()
	if err != nil {
		return driverFolder{}, err
	}
	folder := driverFolder{dir: filepath.Join(d.CacheDir, "driver-"+pw.Version), version: pw.Version}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if err := folder.install(ctx, d.Progress); err != nil {
		return driverFolder{}, fmt.Errorf("install Playwright's driver in %s: %w. It needs the npm registry once, and Node.js %d or newer on PATH or else nodejs.org",
			folder.dir, err, minNodeVersion)
	}
	return folder, nil
}

// driverFolder is a folder that holds, or will hold, one version of the driver.
type driverFolder struct {
	dir, version string
}

// playwrightLogger guards the package variable in which playwright-go keeps its logger.
var playwrightLogger sync.Mutex

func (d driverFolder) playwright() (*playwright.PlaywrightDriver, error) {
	playwrightLogger.Lock()
	defer playwrightLogger.Unlock()
	// With no logger it would redirect the standard one, and print to stdout.
	return playwright.NewDriver(&playwright.RunOptions{DriverDirectory: d.dir, Stdout: io.Discard, Stderr: io.Discard, Logger: slog.New(slog.DiscardHandler)})
}

func (d driverFolder) node() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(d.dir, "node.exe")
	}
	return filepath.Join(d.dir, "node")
}

func (d driverFolder) script(name string) string { return filepath.Join(d.dir, "package", name) }

// installed is also false if the Node.js that was linked has since been removed.
func (d driverFolder) installed() bool { return isFile(d.script("cli.js")) && isFile(d.node()) }

// install fills a folder beside the driver's and renames it into place, so
// that a driver is whole or absent.
func (d driverFolder) install(ctx context.Context, progress func(string)) (err error) {
	if d.installed() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(d.dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(d.dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if d.installed() {
		return nil
	}
	progress(fmt.Sprintf("Installing the browser driver (Playwright %s) in %s. This happens once.", d.version, d.dir))
	// A download that was given up on may still be writing, so no two share a folder.
	next := driverFolder{dir: filepath.Join(d.dir+".new", rand.Text()), version: d.version}
	_ = os.RemoveAll(d.dir + ".new") // what stays is only litter
	if err := errors.Join(os.RemoveAll(d.dir), os.MkdirAll(next.dir, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(d.dir + ".new") //nolint:errcheck // as above
	if err := next.fill(ctx, progress); err != nil {
		return err
	}
	return os.Rename(next.dir, d.dir)
}

func (d driverFolder) fill(ctx context.Context, progress func(string)) error {
	node, ok := installedNode(ctx)
	if !ok {
		progress(fmt.Sprintf("There is no Node.js %d or newer with npm on PATH, so one is being downloaded too.", minNodeVersion))
	} else if err := d.fillFromNPM(ctx, node); err != nil {
		return err
	}
	pw, err := d.playwright()
	if err != nil {
		return err
	}
	// This downloads what is missing and patches the package. It cannot be
	// cancelled, so a caller that gives up leaves it running.
	download := newFuture[struct{}]()
	go func() { download.settle(struct{}{}, pw.DownloadDriver()) }()
	if _, err := download.wait(ctx); err != nil {
		return err
	}
	if isFile(d.node()) {
		return nil
	}
	return link(pw.Command().Path, d.node()) // the environment has named a Node.js to playwright-go
}

// fillFromNPM uses the user's own npm, which knows their registry and proxy.
func (d driverFolder) fillFromNPM(ctx context.Context, node string) error {
	// On Windows npm is a batch file, and cmd.exe misreads a line in which both its
	// path and an argument are quoted. So the folder, which may have a space, is ".".
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", ".", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts",
		"playwright-core@"+d.version)
	npm.Dir, npm.WaitDelay = d.dir, time.Second
	if out, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("npm install playwright-core: %w: %s", err, lastWords(out))
	}
	if err := os.Rename(filepath.Join(d.dir, "node_modules", "playwright-core"), d.script("")); err != nil {
		return err
	}
	return link(node, d.node())
}

// installedNode returns the real path of the Node.js on PATH, if it is new
// enough and comes with npm.
func installedNode(ctx context.Context) (path string, ok bool) {
	out, err := exec.CommandContext(ctx, "node", "-p", "parseInt(process.versions.node) + ' ' + process.execPath").Output()
	major, path, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	version, _ := strconv.Atoi(major) // zero is too old
	_, npmErr := exec.LookPath("npm")
	return path, err == nil && npmErr == nil && version >= minNodeVersion
}

// link copies the program where symbolic links need a privilege, as on Windows.
func link(program, name string) error {
	if os.Symlink(program, name) == nil {
		return nil
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o755)
}

// browser returns the path of Playwright's headless shell, and downloads it if
// it is not there. The path is kept, so that later starts don't wait for Node.js.
func (d Driver) browser(ctx context.Context) (string, error) {
	folder, err := d.install(ctx)
	if err != nil {
		return "", err
	}
	note := filepath.Join(folder.dir, "browser.txt")
	if kept, err := os.ReadFile(note); err == nil && isFile(string(kept)) {
		return string(kept), nil
	}
	d.Progress("No Chrome, Chromium or Edge is installed, so Playwright's Chromium is being fetched. This happens once.")
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	path, err := folder.downloadBrowser(ctx)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(note, []byte(path), 0o644)
}

// installLocation finds the browser's folder in what Playwright says that it would install.
var installLocation = regexp.MustCompile(`Install location:\s+(.*headless_shell[^\r\n]*)`)

// downloadBrowser fetches the headless shell, unless Playwright already has it.
func (d driverFolder) downloadBrowser(ctx context.Context) (string, error) {
	if _, err := d.run(ctx, "install", "--only-shell", "chromium"); err != nil {
		return "", err
	}
	plan, err := d.run(ctx, "install", "--only-shell", "--dry-run", "chromium")
	if err != nil {
		return "", err
	}
	location := installLocation.FindSubmatch(plan)
	if location == nil {
		return "", fmt.Errorf("the driver did not say where the browser is: %s", lastWords(plan))
	}
	dir, name := string(location[1]), "*/chrome-headless-shell"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	found, err := fs.Glob(os.DirFS(dir), name)
	if err != nil || len(found) == 0 {
		return "", errors.Join(fmt.Errorf("there is no browser in %s: delete that folder to have it fetched again", dir), err)
	}
	return filepath.Join(dir, found[0]), nil
}

// run runs Playwright's command, and returns its output.
func (d driverFolder) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, d.node(), append([]string{d.script("cli.js")}, args...)...)
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("playwright %s: %w: %s", args[0], err, lastWords(out))
	}
	return out, nil
}

// lastWords returns the end of a command's output, on one line.
func lastWords(out []byte) string {
	out = bytes.TrimSpace(out)
	return plain.Line(strings.ToValidUTF8(string(out[max(0, len(out)-400):]), ""))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
