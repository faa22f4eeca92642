//go:build drills && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestDrillInstall installs what is committed, outside the checkout, in the
// ways that the README gives.
func TestDrillInstall(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	for name, fetch := range map[string]string{
		"archive": `git -C "$CHECKOUT" archive --prefix=playwitness/ -o "$PWD/source.tar.gz" HEAD && tar xf source.tar.gz`,
		"git URL": `git clone -q "file://$CHECKOUT" playwitness`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			sh := func(script string) string {
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "CHECKOUT="+checkout, "GOBIN="+dir+"/bin", "PLAYWITNESS_HOME="+dir)
				out, err := cmd.CombinedOutput()
				require.NoError(t, err, "%s\n%s", script, out)
				return string(out)
			}
			sh(fetch)
			sh(`cd playwitness; go install ./cmd/playwitness`)
			sh(`mkdir host; cd host; cp ../playwitness/examples/play/main.go .; go mod init example.com/host
				go mod edit -replace github.com/playwitness/playwitness=../playwitness; go mod tidy; go build -o ../bin/host .`)
			sh(`rm -rf playwitness`)
			assert.Regexp(t, `(?s)The session is repeatable.*1 repaired.*1 lost`, sh(`bin/playwitness demo games`))
			assert.FileExists(t, filepath.Join(dir, "games/homeward/.hearth/routes/0002/level-1/clip.gif"))
			assert.Contains(t, sh(`bin/host games/lantern`), "The same inputs gave identical pictures")
		})
	}
}
