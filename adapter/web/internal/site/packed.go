package site

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// browserUnpacks decides who unpacks a file such as game.wasm.gz. Unity's loader
// needs the browser to, which takes a Content-Encoding header. Many Godot
// exports unpack it themselves, and fail on a file that comes unpacked.
func (s *Server) browserUnpacks(r *http.Request, name string, file *os.File) bool {
	if strings.EqualFold(path.Ext(name), ".gz") && !isGzip(file) {
		return false
	}
	// Only fetch() and XMLHttpRequest give a script the bytes. A <script> tag, say, does not.
	if destination := r.Header.Get("Sec-Fetch-Dest"); destination != "" && destination != "empty" {
		return true
	}
	return isUnityBuild(filepath.Dir(file.Name())) || !s.hasSentUnpacker()
}

func isGzip(file *os.File) bool {
	var head [2]byte
	_, err := file.ReadAt(head[:], 0)
	return err == nil && head == [2]byte{0x1f, 0x8b}
}

// isUnityBuild reports whether a folder has the script that Unity names NAME.framework.js.
func isUnityBuild(dir string) bool {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed shows no sign
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.Contains(entry.Name(), ".framework.js") })
}

// unpackers are names in code that unpacks gzip or Brotli, in lower case.
const unpackers = "decompressionstream pako fflate gunzip ungzip inflate( brotlidec brotli_dec"

// hasSentUnpacker reports whether any page or script that the game has loaded can unpack a file.
func (s *Server) hasSentUnpacker() bool {
	for urlPath := range s.code.Range {
		code := bytes.ToLower(s.read(urlPath.(string)))
		for name := range strings.FieldsSeq(unpackers) {
			if bytes.Contains(code, []byte(name)) {
				return true
			}
		}
	}
	return false
}

// read returns what can still be read of a file that was sent.
func (s *Server) read(urlPath string) []byte {
	file, _, err := s.open(urlPath)
	if err != nil {
		return nil
	}
	defer file.Close()          //nolint:errcheck // it was only read
	data, _ := io.ReadAll(file) // the browser's own request has reported any failure
	return data
}
