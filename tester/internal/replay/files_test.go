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
