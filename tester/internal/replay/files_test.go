package replay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/internal/replay"
)

func TestMusicThatOnlyOneRunStreamedIsNoChange(t *testing.T) {
	silent := map[string]string{"game.js": "1"}
	withMusic := map[string]string{"game.js": "1", "music/Theme.MP3": "2"}
	for _, runs := range [][2]map[string]string{{silent, withMusic}, {withMusic, silent}} {
		outcome, changed := replay.ChangedFiles(runs[0], runs[1])
		assert.Empty(t, outcome, "it is not known")
		assert.Empty(t, changed)
	}
	outcome, changed := replay.ChangedFiles(withMusic, map[string]string{"game.js": "1", "music/Theme.MP3": "3", "level.json": "4"})
	assert.Equal(t, store.FilesChanged, outcome)
	assert.Equal(t, []string{"level.json", "music/Theme.MP3"}, changed)
}
