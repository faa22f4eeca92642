//go:build drills

package claudecode_test

import (
	"testing"

	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestDrillLongSessionsOfNoise(t *testing.T) {
	mockapi.LongSession(t, 60, 1280, 1024, installed(t))
	mockapi.LongSession(t, 110, 960, 540, installed(t))
}
