package kept_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/tester/internal/kept"
)

func TestGameName(t *testing.T) {
	project := filepath.Join(t.TempDir(), "moon")
	for location, want := range map[string]string{
		".": "moon", "": "moon", "dist": "moon (dist)",
		"https://me:secret@games.example/moon/?token=secret#secret": "moon (https://games.example/moon/)",
	} {
		assert.Equal(t, want, kept.GameName(location, project))
	}
	assert.Equal(t, "dist", kept.GameName("dist", ""))
}
