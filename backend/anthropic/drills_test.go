//go:build drills

package anthropic_test

import (
	"testing"

	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
)

func TestDrillLongSessionsOfNoise(t *testing.T) {
	chattest.LongSession(t, 60, 1280, 1024, connect)
	chattest.LongSession(t, 110, 960, 540, connect)
}
