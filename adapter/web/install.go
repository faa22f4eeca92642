package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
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

// Installation is what an [Adapter] runs on.
type Installation struct {
	// Browser is the browser's path, and Version what it says of itself.
	Browser, Version string
	// Driver is the folder of Playwright's driver.
	Driver string
	// Sandboxed is set if the browser runs in its sandbox. It cannot for root,
	// nor where the kernel refuses user namespaces, as in most containers.
	Sandboxed bool
}

// Install does the one-time work that the first Open would do: it installs
// Playwright's driver, and finds a browser or downloads one. It then starts
// the browser, to show that it works. Beside an error, which names the fix,
// the result holds whatever is ready. Several processes may call it at once.
func Install(ctx context.Context, opts Options) (Installation, error) {
	p, err := startPool(ctx, &site{}, opts)
	if err != nil {
		found := Installation{}
		found.Browser, _ = findBrowser(opts.BrowserPath) // err has the reason
		if d, derr := newDriver(opts); derr == nil && d.installed() {
			found.Driver = d.dir
		}
		return found, err
	}
	return p.installation, p.close()
}

// playwrightGlobals guards what playwright-go keeps in package variables and
// touches at each start: its logger, and the attributes of its process.
var playwrightGlobals sync.Mutex

//go:embed driver/cli.cjs
var driverEntry []byte

// driver is a folder that holds, or will hold, Playwright's driver: Node.js,
// and the npm package playwright-core.
type driver struct {
	dir, version string
}

func newDriver(opts Options) (driver, error) {
	cache := opts.CacheDir
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return driver{}, fmt.Errorf("find a folder for the browser driver: %w", err)
		}
		cache = filepath.Join(user, "playwitness")
	}
	pw, err := driver{dir: cache}.playwright()
	if err != nil {
		return driver{}, err
	}
	entry := sha256.Sum256(driverEntry)
	return driver{dir: filepath.Join(cache, fmt.Sprintf("driver-%s-%x", pw.Version, entry[:3])), version: pw.Version}, nil
}

func (d driver) options() *playwright.RunOptions {
	// With no logger it would redirect the standard one, and print to stdout.
	return &playwright.RunOptions{DriverDirectory: d.dir, Stdout: io.Discard, Stderr: io.Discard, Logger: slog.New(slog.DiscardHandler)}
}

func (d driver) playwright() (*playwright.PlaywrightDriver, error) {
	playwrightGlobals.Lock()
	defer playwrightGlobals.Unlock()
	return playwright.NewDriver(d.options())
}

// run starts the driver. It ends, with its browsers, when its input closes,
// so it dies with us however we die.
func (d driver) run() (*playwright.Playwright, error) {
	pw, err := d.playwright()
	if err != nil {
		return nil, err
	}
	playwrightGlobals.Lock()
	defer playwrightGlobals.Unlock()
	// Every command of the library shares these attributes, and nothing else
	// keeps a signal to our process group from the driver.
	leaveGroup(pw.Command().SysProcAttr)
	return playwright.Run(d.options())
}

func (d driver) node() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(d.dir, "node.exe")
	}
	return filepath.Join(d.dir, "node")
}

func (d driver) script(name string) string { return filepath.Join(d.dir, "package", name) }

// installed also fails if the Node.js that was linked has since been removed.
func (d driver) installed() bool {
	return isFile(d.script("upstream-cli.js")) && isFile(d.node())
}

// install fills a folder beside the driver's and renames it into place, so
// that a driver is whole or absent.
func (d driver) install(ctx context.Context, opts Options) (err error) {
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
	opts.progress("Installing the browser driver (Playwright %s) in %s. This happens once.", d.version, d.dir)
	// A download that was given up on may still be writing, so no two share a folder.
	next := driver{dir: filepath.Join(d.dir+".new", rand.Text()), version: d.version}
	_ = os.RemoveAll(d.dir + ".new") // what stays is only litter
	if err := errors.Join(os.RemoveAll(d.dir), os.MkdirAll(next.dir, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(d.dir + ".new") //nolint:errcheck // as above
	if err := next.fill(ctx, opts); err != nil {
		return err
	}
	return os.Rename(next.dir, d.dir)
}

func (d driver) fill(ctx context.Context, opts Options) error {
	node, ok := installedNode(ctx)
	if !ok {
		opts.progress("There is no Node.js %d or newer with npm on PATH, so one is being downloaded too.", minNodeVersion)
	} else if err := d.fillFromNPM(ctx, node); err != nil {
		return err
	}
	// This downloads what is missing and patches the package. It cannot be
	// cancelled, so a caller that gives up leaves it behind.
	pw, err := d.playwright()
	if err != nil {
		return err
	}
	download := start(new(sync.WaitGroup), func() (struct{}, error) { return struct{}{}, pw.DownloadDriver() })
	if _, err := download.wait(ctx); err != nil {
		return err
	}
	if !isFile(d.node()) { // the environment names one to playwright-go
		if err := link(pw.Command().Path, d.node()); err != nil {
			return err
		}
	}
	if err := os.Rename(d.script("cli.js"), d.script("upstream-cli.js")); err != nil {
		return err
	}
	return os.WriteFile(d.script("cli.js"), driverEntry, 0o644)
}

// fillFromNPM uses the user's own npm, which knows their registry and proxy.
func (d driver) fillFromNPM(ctx context.Context, node string) error {
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", d.dir, "--no-save", "--no-audit", "--no-fund", "--ignore-scripts",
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

// downloadBrowser fetches Playwright's headless shell, unless it has before.
func (d driver) downloadBrowser(ctx context.Context, opts Options) error {
	opts.progress("No Chrome, Chromium or Edge is installed, so Playwright's Chromium is being fetched. This happens once.")
	cmd := exec.CommandContext(ctx, d.node(), d.script("cli.js"), "install", "--only-shell", "chromium")
	cmd.WaitDelay = time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w, and Playwright's download failed (%w: %s). %s", errNoBrowser, err, lastWords(out), installHint(runtime.GOOS))
	}
	return nil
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
