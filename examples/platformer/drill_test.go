//go:build drills

package platformer

import "testing"

func TestDrillEveryEditIsWhatItSays(t *testing.T) {
	for _, edit := range Edits() {
		t.Run(edit.Name, func(t *testing.T) {
			t.Parallel()
			assertSearchAgrees(t, edit)
		})
	}
}
