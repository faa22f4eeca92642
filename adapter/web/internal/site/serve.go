package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Runs share the server, so it tells each about a file in these headers.
const (
	// VersionHeader changes whenever the file does.
	VersionHeader = "X-Playwitness-Version"
	// ImportsHeader is present if the file calls import().
	ImportsHeader = "X-Playwitness-Imports"
)

// WithheldAdvice says which files are not served, and what to do about it.
const WithheldAdvice = "Playwitness serves no hidden file, not its config, and no file outside the game's folder. " +
	"Copy the file into the folder, or serve the game yourself and name its URL"

// Server serves a game's folder to the browser, on loopback.
type Server struct {
	site   *Site
	addr   string
	server *http.Server
	served chan error
	code   sync.Map // the URL paths of the pages and scripts that have been sent
}

// Serve starts serving a game that is on disk. The caller closes the server.
func Serve(site *Site) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("serve the game on loopback: %w", err)
	}
	s := &Server{site: site, addr: listener.Addr().String(), served: make(chan error, 1)}
	s.server = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)}
	go func() { s.served <- s.server.Serve(listener) }()
	return s, nil
}

// HostRule returns the rule that makes a browser find the server, for its flag --host-resolver-rules.
func (s *Server) HostRule() string { return "MAP " + servedHost + ":80 " + s.addr }

// Close stops the server.
func (s *Server) Close() error {
	err := s.server.Close()
	if served := <-s.served; !errors.Is(served, http.ErrServerClosed) {
		return errors.Join(err, served)
	}
	return err
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Only our browser asks for this host on this port, so no other site can
	// get a browser to read the folder.
	if r.Host != servedHost {
		http.Error(w, "unknown host", http.StatusForbidden)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		http.Error(w, "this server only has files", http.StatusMethodNotAllowed)
		return
	}
	file, name, err := s.open(r.URL.Path)
	if errors.Is(err, errIsFolder) {
		folder := url.URL{Path: path.Clean(r.URL.Path) + "/", RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, folder.String(), http.StatusFound)
		return
	} else if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close() //nolint:errcheck // it was only read
	s.describe(w.Header(), r, name, file)
	http.ServeContent(w, r, "", time.Time{}, file)
}

// describe sets the headers for a file.
func (s *Server) describe(header http.Header, r *http.Request, name string, file *os.File) {
	mediaType, encoding := typeOf(name)
	if encoding != "" && !s.browserUnpacks(r, name, file) {
		mediaType, encoding = binary, ""
	}
	header.Set("Content-Type", mediaType)
	if encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	header.Set(VersionHeader, versionOf(file))
	if mediaType == "text/javascript" || mediaType == "text/html" {
		s.code.Store(r.URL.Path, nil)
		if code, err := io.ReadAll(file); err == nil && bytes.Contains(code, []byte("import(")) {
			header.Set(ImportsHeader, "1")
		}
	}
	if s.site.isolated {
		// For SharedArrayBuffer. With credentialless, scripts on a CDN still load.
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Embedder-Policy", "credentialless")
	}
}

// versionOf tells one state of a file from another without reading it, since
// most runs never ask for digests.
func versionOf(file *os.File) string {
	info, err := file.Stat()
	if err != nil {
		return "unknown"
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
}

var (
	errIsFolder = errors.New("it is a folder")
	errWithheld = errors.New("it is hidden, or outside the game's folder")
)

// Withholds reports whether a URL names a file that is there but is not served.
func (s *Server) Withholds(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	file, _, err := s.open(u.Path)
	if err == nil {
		file.Close() //nolint:errcheck // it was not even read
		return false
	}
	for start, onDisk := range s.site.beyond {
		if rest, ok := strings.CutPrefix(path.Clean(u.Path), start); ok && isFile(onDisk+filepath.FromSlash(rest)) {
			return true
		}
	}
	return errors.Is(err, errWithheld)
}

// open opens the file at a URL's path, if the game may have it.
func (s *Server) open(urlPath string) (*os.File, string, error) {
	name, ok := strings.CutPrefix(path.Clean("/"+urlPath)+"/", s.site.base+"/")
	if !ok {
		return nil, "", fs.ErrNotExist
	}
	name = strings.TrimSuffix(name, "/")
	if strings.HasSuffix(urlPath, "/") {
		name = path.Join(name, "index.html")
	}
	// Links are followed first, so that none leads to what is not allowed.
	root, err := filepath.EvalSymlinks(s.site.root)
	if err != nil {
		return nil, "", err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(root, filepath.FromSlash(name)))
	if err != nil {
		return nil, "", err
	}
	rel, err := filepath.Rel(root, target)
	if err != nil {
		return nil, "", err
	}
	if isFile(filepath.Join(target, "index.html")) && s.allows(path.Join(name, "index.html")) {
		return nil, "", errIsFolder
	}
	if !isFile(target) {
		return nil, "", fs.ErrNotExist
	}
	if !s.allows(name) || !s.allows(filepath.ToSlash(rel)) {
		return nil, "", errWithheld
	}
	file, err := os.OpenInRoot(root, rel)
	return file, name, err
}

// allows reports whether the game may have a file. It never gets a dot file or our
// config, which may hold passwords. Outside its page's own folder it gets only
// the types of file that games load.
func (s *Server) allows(name string) bool {
	name = strings.Replace(name, "node_modules/.pnpm/", "node_modules/", 1) // where pnpm's links lead
	hidden := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.HasPrefix(part, ".") })
	if name == s.site.entry {
		return true
	}
	if hidden || strings.EqualFold(path.Base(name), "playwitness.yaml") || strings.Contains(name, `\`) {
		return false
	}
	dir := path.Dir(s.site.entry)
	_, asset := mediaTypes[strings.ToLower(path.Ext(name))]
	return asset || !s.site.assetsOnly && (dir == "." || strings.HasPrefix(name, dir+"/"))
}

// Digest returns a digest of the file that was served at a URL. It is empty if
// the file no longer has the version that was sent in its [VersionHeader].
func (s *Server) Digest(address, version string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	file, _, err := s.open(u.Path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // it was only read
	digest, err := Digest(file)
	if err != nil || version != "" && version != versionOf(file) {
		return ""
	}
	return digest
}

// Digest returns a short digest of a file's content.
func Digest(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)[:12]), err
}

// MediaType returns the type of what a file holds, once it is unpacked.
func MediaType(name string) string {
	mediaType, _ := typeOf(name)
	return mediaType
}

// typeOf returns a file's media type and content encoding. Engines name their
// compressed files as in game.wasm.br. Another .gz file is the game's to unpack.
func typeOf(name string) (mediaType, encoding string) {
	name = strings.ToLower(name)
	ext := path.Ext(name)
	inner := path.Ext(strings.TrimSuffix(name, ext))
	if slices.Contains([]string{".js", ".wasm", ".data", ".json", ".pck", ".mem"}, inner) {
		if encoding = map[string]string{".gz": "gzip", ".br": "br"}[ext]; encoding != "" {
			ext = inner
		}
	}
	if mediaType, ok := mediaTypes[ext]; ok {
		return mediaType, encoding
	}
	return binary, encoding
}

const binary = "application/octet-stream"

// mediaTypes are the assets that games load. The mime package would ask the
// system, and Windows' registry often has scripts down as plain text.
var mediaTypes = map[string]string{
	".html": "text/html", ".htm": "text/html", ".css": "text/css",
	".js": "text/javascript", ".mjs": "text/javascript", ".cjs": "text/javascript", ".wasm": "application/wasm",
	".json": "application/json", ".webmanifest": "application/manifest+json", ".xml": "application/xml",
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp",
	".avif": "image/avif", ".svg": "image/svg+xml", ".ico": "image/x-icon", ".bmp": "image/bmp",
	".mp3": "audio/mpeg", ".ogg": "audio/ogg", ".oga": "audio/ogg", ".opus": "audio/ogg", ".wav": "audio/wav",
	".m4a": "audio/mp4", ".aac": "audio/aac", ".flac": "audio/flac", ".mp4": "video/mp4", ".webm": "video/webm",
	".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf", ".otf": "font/otf",
	".gltf": "model/gltf+json", ".glb": "model/gltf-binary", ".tmx": "application/xml",
	".obj": binary, ".mtl": binary, ".fbx": binary, ".bin": binary, ".ktx2": binary, ".hdr": binary, ".pck": binary, ".data": binary,
	".atlas": binary, ".fnt": binary, ".tmj": binary, ".ldtk": binary, ".glsl": binary, ".vert": binary, ".frag": binary,
}
