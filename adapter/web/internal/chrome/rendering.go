package chrome

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"golang.org/x/sys/cpu"

	"github.com/playwitness/playwitness/internal/picture"
)

//go:embed pattern.html
var testPattern string

const digestBytes = 12

// Rendering gives a digest of how the tab's browser draws a fixed test
// pattern. Browsers with the same digest can be expected to draw a game alike.
//
// Drawing the pattern takes a browser of its own, so that is done once, in the
// background, and the result is a function that waits for it. The digest is kept
// in Options.CacheDir while the browser, the fonts and the processor stay the same.
func (t *Tab) Rendering() (wait func(context.Context) (string, error)) {
	p := t.pool
	p.learning.Do(func() {
		p.rendering = background(p, func() (string, error) { return p.cachedRendering(t.Version()) })
	})
	return p.rendering.wait
}

func (p *Pool) cachedRendering(version string) (string, error) {
	if p.opts.CacheDir == "" {
		return p.drawPattern()
	}
	file := filepath.Join(p.opts.CacheDir, "rendering", p.renderingKey(version))
	// The length tells a whole digest from one that another process is still writing.
	if kept, err := os.ReadFile(file); err == nil && len(kept) == hex.EncodedLen(digestBytes) {
		return string(kept), nil
	}
	digest, err := p.drawPattern()
	if err != nil {
		return "", err
	}
	// A cache that cannot be written costs only time.
	_ = os.MkdirAll(filepath.Dir(file), 0o755)
	_ = os.WriteFile(file, []byte(digest), 0o644)
	return digest, nil
}

// renderingKey is a digest of all that decides how the pattern comes out.
func (p *Pool) renderingKey(version string) string {
	// The rules for host names hold a port, which differs in every process.
	flags := slices.DeleteFunc(slices.Clone(p.opts.Flags), func(flag string) bool { return strings.HasPrefix(flag, "--host-resolver-rules=") })
	key := sha256.New()
	fmt.Fprintln(key, p.program.Path, version, automationFlags, flags, os.Getenv("FONTCONFIG_FILE"), testPattern, cpu.X86, cpu.ARM64)
	for _, dir := range fontFolders(runtime.GOOS, os.Getenv) {
		listFiles(key, dir)
	}
	return hex.EncodeToString(key.Sum(nil)[:digestBytes])
}

// listFiles writes the name, size and time of every file under a folder. Most
// font folders don't exist, and the browser cannot read what we cannot.
func listFiles(w io.Writer, dir string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(w, dir, name, info.Size(), info.ModTime().UnixNano())
			}
		}
		return nil
	})
}

// drawPattern draws the test pattern in a new browser, and digests its pixels.
func (p *Pool) drawPattern() (string, error) {
	t, err := p.launchTab()
	if err != nil {
		return "", err
	}
	defer t.browser.end(errTabClosed)
	ctx := p.life
	err = t.Wait(ctx,
		Post(t, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 640, Height: 360, DeviceScaleFactor: 1}),
		Post(t, page.SetDocumentContent, page.SetDocumentContentParams{FrameID: t.TopFrame(), HTML: testPattern}))
	if err != nil {
		return "", err
	}
	drawn, err := Do(ctx, t, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: "drawn", AwaitPromise: new(true)})
	if err != nil {
		return "", err
	}
	if drawn.ExceptionDetails != nil {
		return "", errors.New("the test pattern's script failed: " + drawn.ExceptionDetails.Text)
	}
	png, err := t.Screenshot(ctx)
	if err != nil {
		return "", err
	}
	pixels, err := picture.Decode(png)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(pixels.Pix)
	return hex.EncodeToString(sum[:digestBytes]), nil
}
