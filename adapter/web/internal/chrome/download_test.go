package chrome

import (
	"archive/zip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/internal/testenv"
)

// borrowDriver returns a driver with a cache of its own, linked to the user's installation.
func borrowDriver(t *testing.T) Driver {
	t.Helper()
	testenv.Linux(t, "the names in its stand-in for the download")
	user, err := os.UserCacheDir()
	require.NoError(t, err)
	d := Driver{CacheDir: filepath.Join(user, "playwitness"), Progress: func(string) {}}
	installed, err := d.Install(t.Context())
	require.NoError(t, err)
	d.CacheDir = t.TempDir()
	borrowed := filepath.Join(d.CacheDir, filepath.Base(installed))
	require.NoError(t, os.Mkdir(borrowed, 0o755))
	for _, name := range []string{"node", "package"} {
		require.NoError(t, os.Symlink(filepath.Join(installed, name), filepath.Join(borrowed, name)))
	}
	return d
}

func TestABrowserIsDownloadedOnceWhereNoneIsInstalled(t *testing.T) {
	var downloads atomic.Int64
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		archive := zip.NewWriter(w)
		for _, name := range []string{"chrome-headless-shell-linux64/chrome-headless-shell", "chrome-headless-shell-linux-arm64/chrome-headless-shell", "ffmpeg-linux"} {
			_, err := archive.Create(name)
			assert.NoError(t, err)
		}
		assert.NoError(t, archive.Close())
	}))
	defer mirror.Close()
	d, browsers := borrowDriver(t), t.TempDir()
	t.Setenv("PLAYWRIGHT_DOWNLOAD_HOST", mirror.URL)
	t.Setenv("PLAYWRIGHT_BROWSERS_PATH", browsers)
	t.Setenv("NO_PROXY", "127.0.0.1")

	path, err := d.browser(t.Context())
	require.NoError(t, err)
	assert.FileExists(t, path)
	assert.Contains(t, path, browsers)
	assert.True(t, Program{Path: path}.CanPaintOnDemand())
	require.Positive(t, downloads.Swap(0))

	d.Progress = func(message string) { t.Error("it went back to the driver:", message) }
	again, err := d.browser(t.Context())
	require.NoError(t, err)
	assert.Equal(t, path, again)
	assert.Zero(t, downloads.Load())
}
