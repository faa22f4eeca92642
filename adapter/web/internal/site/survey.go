package site

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
)

// A survey reads only this much, so that New stays cheap.
const (
	maxSurveyFiles = 200
	maxSurveyBytes = 256 << 10
)

// findings are what a page and the code that it names say about how to serve it.
type findings struct {
	// root is the lowest folder that holds everything that they refer to.
	root string
	// base is the folder on a server that a build expects root to be, as in "/my-game".
	base string
	// beyond are the paths on disk that they name and that may lie above root,
	// by what a browser would ask for. Code may add more to the end of each.
	beyond map[string]string
	// unbuilt is a sign that a browser cannot run them as they are.
	unbuilt string
	// embedsOthers is set if the page has a frame from another origin, which
	// cross-origin isolation would block.
	embedsOthers bool
	// mayUseThreads is set unless all their code was read and none of it wants
	// that isolation, which costs each run another process.
	mayUseThreads bool
}

type surveyor struct {
	findings
	pageDir, limit string
	importMap      bool
	read           map[string]bool
}

var (
	htmlComment  = regexp.MustCompile(`(?s)<!--.*?-->`)
	scriptTag    = regexp.MustCompile(`(?is)<script\b([^>]*)>(.*?)</script`)
	reference    = regexp.MustCompile(`(?i)\b(?:src|href)\s*=\s*["']?([^"'\s>]+)`)
	activeTag    = regexp.MustCompile(`(?i)<(script|iframe|a|input|meta[^>]+refresh)\b`)
	scriptType   = regexp.MustCompile(`(?i)\btype\s*=\s*["']?([^"'\s>]+)`)
	foreignFrame = regexp.MustCompile(`(?i)<iframe\b[^>]*\bsrc\s*=\s*["']?(https?:)?//`)
	placeholder  = regexp.MustCompile(`(?i)(?:src|href)\s*=\s*["'](%PUBLIC_URL%|<%=)`)
	codeComment  = regexp.MustCompile("(?s)/\\*.*?\\*/|`[^`]*`")
	staticImport = regexp.MustCompile(`(?m)^\s*(?:import\s*|(?:import|export)\b[\w\s{},*$]*\bfrom\s*)["']([^"'\n]+)["']`)
	threadSign   = regexp.MustCompile(`(?i)SharedArrayBuffer|crossOriginIsolated|cross-origin-|wasm|WebAssembly|Worker|unity|godot|<iframe|import\(|createElement\(.script`)
	climbingPath = regexp.MustCompile("[\"'`(]((?:\\./)?(?:\\.\\./)+[^\"'`()\\s$?#]+)")
)

// survey reads a page and its scripts, none of which lie higher than limit.
func survey(page, limit string) (findings, error) {
	html, err := readHead(page)
	if err != nil {
		return findings{}, err
	}
	html = htmlComment.ReplaceAllString(html, "")
	dir := filepath.Dir(page)
	s := surveyor{pageDir: dir, limit: limit, importMap: strings.Contains(html, "importmap"), read: map[string]bool{}}
	s.root, s.beyond, s.embedsOthers = dir, map[string]string{}, foreignFrame.MatchString(html)
	if m := placeholder.FindStringSubmatch(html); m != nil {
		s.unbuilt = "its page is a template, with " + m[1] + " in it"
	}
	for _, m := range reference.FindAllStringSubmatch(html, -1) {
		if file := s.resolve(dir, m[1]); strings.EqualFold(filepath.Ext(file), ".css") {
			s.follow(file, false)
		}
	}
	s.climb(dir, html)
	s.lookForThreads(html)
	for _, tag := range scriptTag.FindAllStringSubmatch(html, -1) {
		s.script(tag[1], tag[2])
	}
	if len(html) < maxSurveyBytes && !activeTag.MatchString(html) && hasBuildScript(enclosingPackage(dir)) {
		s.unbuilt = "its page loads no script, which a build would add"
	}
	return s.findings, nil
}

func (s *surveyor) script(attributes, code string) {
	kind := ""
	if m := scriptType.FindStringSubmatch(attributes); m != nil {
		kind = strings.ToLower(m[1])
	}
	if kind != "" && kind != "module" && !strings.Contains(kind, "javascript") {
		return // data, or source that the page compiles itself
	}
	m := reference.FindStringSubmatch(attributes)
	if m == nil {
		if kind == "module" {
			s.imports(s.pageDir, "its page", code)
		}
		return
	}
	file := s.resolve(s.pageDir, m[1])
	switch {
	case file == "":
	case needsCompiling(file):
		s.unbuilt = "its page loads " + m[1] + ", which a browser cannot run"
	case !isFile(file) && isBuildOutput(s.pageDir, file):
		s.unbuilt = "its page loads " + m[1] + ", which has not been built"
	default:
		s.follow(file, kind == "module")
	}
}

func needsCompiling(file string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".jsx", ".vue", ".svelte", ".coffee"}, strings.ToLower(filepath.Ext(file)))
}

// isBuildOutput reports whether a missing script is one that a build makes. A
// script that is missing from a finished build is the game's failure instead.
func isBuildOutput(pageDir, file string) bool {
	outputs := []string{"dist", "build", "out"}
	if slices.Contains(outputs, filepath.Base(pageDir)) {
		return false
	}
	_, err := os.Stat(filepath.Dir(file))
	generated := err != nil && slices.Contains(outputs, filepath.Base(filepath.Dir(file))) || strings.Contains(filepath.Base(file), "bundle")
	return hasBuildScript(enclosingPackage(pageDir)) && generated || strings.Contains(filepath.ToSlash(file), "/node_modules/")
}

func (s *surveyor) follow(file string, module bool) {
	s.mayUseThreads = s.mayUseThreads || len(s.read) == maxSurveyFiles
	if s.read[file] || len(s.read) == maxSurveyFiles {
		return
	}
	s.read[file] = true
	code, err := readHead(file)
	if err != nil {
		return // the run reports a file that does not load
	}
	s.climb(filepath.Dir(file), code)
	s.lookForThreads(code)
	if module {
		s.imports(filepath.Dir(file), filepath.Base(file), code)
	} else {
		s.climb(s.pageDir, code)
	}
}

func (s *surveyor) imports(dir, importer, code string) {
	s.climb(s.pageDir, code)
	for _, m := range staticImport.FindAllStringSubmatch(codeComment.ReplaceAllString(code, ""), -1) {
		name := m[1]
		if !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "/") {
			if !s.importMap && !strings.Contains(name, ":") {
				s.unbuilt = fmt.Sprintf("%s imports the package %q, and the page has no import map", importer, name)
			}
			continue
		}
		file := s.resolve(dir, name)
		switch {
		case file == "":
		case needsCompiling(file), filepath.Ext(file) == ".css" && !strings.Contains(code, "type:"),
			!isFile(file) && (isFile(file+".js") || isFile(file+".ts") || isFile(filepath.Join(file, "index.js"))):
			s.unbuilt = fmt.Sprintf("%s imports %q, which only a bundler can resolve", importer, name)
		default:
			s.follow(file, true)
		}
	}
}

func (s *surveyor) lookForThreads(code string) {
	s.mayUseThreads = s.mayUseThreads || len(code) == maxSurveyBytes || threadSign.MatchString(code)
}

// climb raises the root to the paths in some code that start with "../".
func (s *surveyor) climb(dir, code string) {
	for _, m := range climbingPath.FindAllStringSubmatch(code, maxSurveyFiles) {
		s.resolve(dir, m[1])
	}
}

// resolve returns the file that a reference names, if it is within the limit,
// and raises the root to it if it exists.
func (s *surveyor) resolve(dir, ref string) string {
	u, err := url.Parse(ref)
	if err != nil || u.Scheme != "" || u.Host != "" || u.Path == "" {
		return ""
	}
	if strings.HasPrefix(u.Path, "/") {
		return s.resolveRooted(path.Clean(u.Path))
	}
	file := filepath.Join(dir, filepath.FromSlash(u.Path))
	if !within(s.root, file) {
		s.beyond[path.Clean("/"+u.Path)] = file
	}
	if !within(s.limit, file) {
		return ""
	}
	if _, err := os.Stat(file); err == nil && !isPage(file) && !within(file, s.pageDir) {
		for !within(s.root, file) {
			s.root = filepath.Dir(s.root)
		}
	}
	return file
}

// resolveRooted finds the folder, or else the base, under which a path that
// starts with a slash names a file.
func (s *surveyor) resolveRooted(ref string) string {
	under := func(dir, ref string) string { return filepath.Join(dir, filepath.FromSlash(ref)) }
	for dir := s.root; within(s.limit, dir); dir = filepath.Dir(dir) {
		if isFile(under(dir, ref)) {
			s.root = dir
			return under(dir, ref)
		} else if dir == s.limit {
			break
		}
	}
	// Only a script in a folder of assets is taken as a sign, or a mistyped path would pass for one.
	for base := path.Dir(ref); base != "/" && s.base == "" && slices.Contains([]string{".js", ".mjs"}, path.Ext(ref)); base = path.Dir(base) {
		if rest := ref[len(base):]; path.Dir(rest) != "/" && isFile(under(s.root, rest)) {
			s.base = base
		}
	}
	return under(s.root, strings.TrimPrefix(ref, s.base))
}

func within(dir, file string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}

func readHead(file string) (string, error) {
	if !isFile(file) {
		return "", fmt.Errorf("%s is not a file", file)
	}
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(plain.Decode(f), maxSurveyBytes))
	return string(data), err
}

// isCommonFolder reports whether dir is the home folder, the temporary folder
// or one above them, which are nobody's project.
func isCommonFolder(dir string) bool {
	home, _ := os.UserHomeDir() // without one there is none to keep out of
	return dir == filepath.Dir(dir) || within(dir, home) || within(dir, os.TempDir())
}

// ancestors returns dir and the folders above it, short of a common folder.
func ancestors(dir string) []string {
	dirs := []string{dir}
	for dir = filepath.Dir(dir); !isCommonFolder(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// enclosingProject returns how high the files of a page in dir may lie: in its
// repository or else, at most two folders up.
func enclosingProject(dir string) string {
	dirs := ancestors(dir)
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return dirs[min(2, len(dirs)-1)]
}

// enclosingPackage returns dir or its parent, whichever has a package.json.
func enclosingPackage(dir string) string {
	if parent := filepath.Dir(dir); !isFile(filepath.Join(dir, "package.json")) && isFile(filepath.Join(parent, "package.json")) {
		return parent
	}
	return dir
}

// packageScripts returns the scripts of a folder's package.json, if it has any.
func packageScripts(dir string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	if text, err := readHead(filepath.Join(dir, "package.json")); err != nil || json.Unmarshal([]byte(text), &manifest) != nil {
		return nil
	}
	return manifest.Scripts
}

func hasBuildScript(dir string) bool { return packageScripts(dir)["build"] != "" }

// unbuilt returns the error for source that a browser cannot run.
func unbuilt(location, dir, sign string) error {
	dir = enclosingPackage(dir)
	scripts := packageScripts(dir)
	build, start := "Build it and name the folder that the build makes", "npx vite --port ${port}"
	if dist := filepath.Join(dir, "dist"); isFile(filepath.Join(dist, "index.html")) && !within(dist, location) {
		build = "Name its build, " + dist + ", after bringing that up to date"
	} else if scripts["build"] != "" {
		build = "Run `npm install && npm run build` in " + dir + " and name the folder that it makes (often dist)"
	}
	for _, name := range []string{"start", "dev"} {
		if scripts[name] != "" {
			start = "npm run " + name + " -- --port ${port}"
		}
	}
	return fmt.Errorf("%w at %s, only source that is not built: %s. %s, or put this in playwitness.yaml:\n"+
		"  launch: {install: npm install, start: %q, url: \"http://localhost:${port}\"}", ErrNoGame, location, sign, build, start)
}
