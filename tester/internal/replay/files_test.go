package replay

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/store"
)

func TestAFileWithNoDigestIsNeitherTheSameNorChanged(t *testing.T) {
	type digests = map[string]string
	then := digests{"code": "1", "music": ""}
	for want, now := range map[store.FilesOutcome][]digests{
		"":                 {then, {"code": "1", "music": "2"}, {"code": "", "music": ""}, {"code": "1"}},
		store.FilesChanged: {{"code": "2", "music": ""}, {"music": ""}},
	} {
		for _, now := range now {
			got, _ := ChangedFiles(then, now)
			assert.Equal(t, want, got, now)
		}
	}
}

func TestMusicThatOnlyOneRunStreamedIsNoChange(t *testing.T) {
	silent := map[string]string{"game.js": "1"}
	withMusic := map[string]string{"game.js": "1", "music/Theme.MP3": "2"}
	for _, runs := range [][2]map[string]string{{silent, withMusic}, {withMusic, silent}} {
		outcome, changed := ChangedFiles(runs[0], runs[1])
		assert.Empty(t, outcome, "it is not known")
		assert.Empty(t, changed)
	}
	outcome, changed := ChangedFiles(withMusic, map[string]string{"game.js": "1", "music/Theme.MP3": "3", "level.json": "4"})
	assert.Equal(t, store.FilesChanged, outcome)
	assert.Equal(t, []string{"level.json", "music/Theme.MP3"}, changed)
}
