//go:build drills

package anthropic_test

import (
	"testing"

	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestDrillLongSessionsOfNoise(t *testing.T) {
	mockapi.LongSession(t, 60, 1280, 1024, connect)
	mockapi.LongSession(t, 110, 960, 540, connect)
}
