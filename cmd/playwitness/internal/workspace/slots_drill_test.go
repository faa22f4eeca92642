//go:build drills

package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/tester/check"
)

func TestDrillTwentyOfTwenty(t *testing.T) {
	for _, delay := range []string{"0", "500"} {
		t.Run("API delay of "+delay+" ms", func(t *testing.T) {
			t.Parallel()
			passes := 0
			for range 20 {
				report := checkSlots(t, map[string]string{"delay": delay})
				if assert.Equal(t, check.Pass, report.Verdict, report.Text()) {
					passes++
				}
			}
			t.Logf("%d of 20 passed", passes)
		})
	}
}
