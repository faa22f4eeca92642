// Package site knows where a web game is, and serves one that is on disk.
//
// [Locate] turns a folder, an HTML file or a URL into a [Site], which says
// whose a URL is. For a game on disk it first surveys the page and its scripts,
// to learn which folder to serve and with which headers. A [Server] then gives
// the browser those files, and withholds the rest of the disk.
package site

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/playwitness/playwitness/internal/disk"
)

// ErrNoGame is wrapped by the error for a location with no game that a browser can run.
var ErrNoGame = errors.New("no game")

// servedHost is where the browser finds a game on disk. The browser is told
// which port stands behind it, so the game sees the same URL in every run.
const servedHost = "localhost"

// Site is where a game is. Its methods may be called concurrently.
type Site struct {
	// Location names the game to people.
	Location string

	url *url.URL // where the browser starts
	// redirected is where that URL last led, if to another origin.
	redirected atomic.Pointer[url.URL]

	// For a game on disk:
	root       string            // the folder that is served
	entry      string            // the page, as a slash-separated path under root
	base       string            // the URL path at which root is served, with no slash at its end
	beyond     map[string]string // as in findings
	assetsOnly bool              // the page lies among files that are no part of the game
	isolated   bool              // whether to ask for cross-origin isolation
}

var entryPages = []string{"index.html", "game/index.html", "dist/index.html", "public/index.html"}

var archive = regexp.MustCompile(`(?i)\.(zip|7z|rar|tar|tgz|gz|xz|bz2)$`)

// Locate returns the site of a folder, an HTML file or an http(s) URL.
func Locate(location string) (*Site, error) {
	if scheme, _, ok := strings.Cut(location, "://"); ok {
		return locateURL(location, strings.ToLower(scheme))
	}
	if location == "" {
		return nil, fmt.Errorf("%w: name a folder, an HTML file or a URL", ErrNoGame)
	}
	abs, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(abs)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w at %s: there is no such file or folder%s", ErrNoGame, location, missingHint(location))
	case err != nil:
		return nil, fmt.Errorf("%w at %s: %w", ErrNoGame, location, err)
	case info.IsDir():
		return locateFolder(abs)
	case archive.MatchString(abs):
		return nil, fmt.Errorf("%w at %s: it is an archive. Unpack it, and name the folder", ErrNoGame, location)
	case !isPage(abs):
		return nil, fmt.Errorf("%w at %s: it is not an HTML file. Name the game's page or its folder", ErrNoGame, location)
	}
	return locatePage(abs, abs, enclosingProject(filepath.Dir(abs)))
}

func missingHint(location string) string {
	host, _, _ := strings.Cut(location, ":")
	switch {
	case host == "localhost" || host == "127.0.0.1":
		return ". For a server, write http://" + location
	case strings.Contains(location, "?"):
		return ". Only a URL can carry a query"
	}
	return disk.SlashHint(location)
}

func isPage(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".html" || ext == ".htm"
}

func locateURL(location, scheme string) (*Site, error) {
	u, err := url.Parse(location)
	switch {
	case scheme != "http" && scheme != "https":
		return nil, fmt.Errorf("%w at %s: a web game is a folder, an HTML file or an http(s) URL", ErrNoGame, location)
	case err != nil:
		return nil, fmt.Errorf("%w at that URL: %w", ErrNoGame, errors.Unwrap(err))
	case u.Hostname() == "":
		return nil, fmt.Errorf("%w at %s: the URL has no host", ErrNoGame, location)
	}
	if u.User != nil {
		location = u.Redacted()
	}
	// As the browser will spell it.
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[scheme])
	return &Site{Location: location, url: u}, nil
}

func locateFolder(dir string) (*Site, error) {
	for _, entry := range entryPages {
		if page := filepath.Join(dir, filepath.FromSlash(entry)); isFile(page) {
			return locatePage(dir, page, dir)
		}
	}
	if hasBuildScript(dir) {
		return nil, unbuilt(dir, dir, "it has a build script and no built page")
	}
	hint := "Name the game's HTML file or its URL"
	if entries, err := os.ReadDir(dir); err != nil {
		hint = err.Error()
	} else {
		for _, entry := range entries {
			if isPage(entry.Name()) {
				hint = "Did you mean " + filepath.Join(dir, entry.Name()) + "?"
				break
			}
		}
	}
	return nil, fmt.Errorf("%w at %s: it has none of %s. %s", ErrNoGame, dir, strings.Join(entryPages, ", "), hint)
}

// locatePage returns the site of a page, whose files lie at most as high as limit.
func locatePage(location, page, limit string) (*Site, error) {
	found, err := survey(page, limit)
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrNoGame, location, err)
	}
	if found.unbuilt != "" {
		return nil, unbuilt(location, filepath.Dir(page), found.unbuilt)
	}
	entry, err := filepath.Rel(found.root, page)
	if err != nil {
		return nil, err
	}
	s := &Site{Location: location, root: found.root, entry: filepath.ToSlash(entry), base: found.base, beyond: found.beyond}
	s.isolated = found.mayUseThreads && !found.embedsOthers
	s.assetsOnly = isCommonFolder(filepath.Dir(page))
	s.url = &url.URL{Scheme: "http", Host: servedHost, Path: s.base + "/" + s.entry}
	if path.Base(s.entry) == "index.html" {
		s.url.Path = strings.TrimSuffix(s.url.Path, "index.html") // as routers expect
	}
	return s, nil
}

// OnDisk reports whether the game is files that we serve, and not a URL.
func (s *Site) OnDisk() bool { return s.root != "" }

// Start returns the URL at which a run starts.
func (s *Site) Start() string { return s.url.String() }

// LandAt notes where a run's first document has come from.
func (s *Site) LandAt(address string) {
	if u, err := url.Parse(address); err != nil || !strings.HasPrefix(u.Scheme, "http") || u.Scheme == s.url.Scheme && u.Host == s.url.Host {
		s.redirected.Store(nil)
	} else {
		s.redirected.Store(u)
	}
}

// Home returns a URL of the game's page on the origin at which it runs.
func (s *Site) Home() *url.URL { return cmp.Or(s.redirected.Load(), s.url) }

// Origin returns the origin at which the game runs, after any redirect.
func (s *Site) Origin() string {
	home := s.Home()
	return home.Scheme + "://" + home.Host
}

// Remote reports whether the game is served from beyond loopback.
func (s *Site) Remote() bool { return !IsLoopback(s.url.String()) }

// Owns reports whether a URL is on the game's origin.
func (s *Site) Owns(address string) bool {
	return address == s.Origin() || strings.HasPrefix(address, s.Origin()+"/") || s.url.User != nil && OriginOf(address) == s.Origin()
}

// Serves reports whether a URL is on our own file server.
func (s *Site) Serves(address string) bool { return s.OnDisk() && s.Owns(address) }

// Foreign reports whether a URL is someone else's.
func (s *Site) Foreign(address string) bool {
	host := hostOf(address)
	under := func(u *url.URL) bool {
		return strings.HasSuffix("."+host, "."+strings.TrimPrefix(u.Hostname(), "www."))
	}
	return host != "" && !IsLoopback(address) && !under(s.url) && !under(s.Home())
}

// Relative spells a URL of the game's own without its origin, which may differ
// from run to run. A line number may follow the URL.
func (s *Site) Relative(address string) string {
	rest, ok := strings.CutPrefix(address, s.Origin()+"/")
	if !ok {
		return address
	}
	if unescaped, err := url.PathUnescape(rest); err == nil {
		rest = unescaped
	}
	if inBase, ok := strings.CutPrefix("/"+rest, s.base+"/"); ok {
		rest = inBase
	}
	// A folder stands for its page.
	end := strings.IndexAny(rest+"?", "?#:")
	if end == 0 || rest[end-1] == '/' {
		rest = rest[:end] + "index.html" + rest[end:]
	}
	return rest
}

// Scrub removes the game's origin from a message.
func (s *Site) Scrub(text string) string { return strings.ReplaceAll(text, s.Origin()+"/", "/") }

func hostOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	u, err := url.Parse("//" + authority)
	if err != nil {
		return authority
	}
	return u.Hostname()
}

// OriginOf returns a URL's scheme and host.
func OriginOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Scheme + "://" + u.Host
}

// WithoutQuery returns a URL without its query and its fragment.
func WithoutQuery(address string) string {
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		return address[:i]
	}
	return address
}

// IsLoopback reports whether a URL is on this machine.
func IsLoopback(address string) bool {
	host := hostOf(address)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && ip.IsLoopback()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
