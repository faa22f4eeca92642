package site

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGameOwnsItsDomain(t *testing.T) {
	s, err := Locate("https://www.game.example")
	require.NoError(t, err)
	s.LandAt("https://play.example/")
	for host, want := range map[string]bool{"game.example": false, "cdn.game.example": false, "cdn.play.example": false, "endgame.example": true} {
		assert.Equal(t, want, s.Foreign("https://"+host+"/a.js"), host)
	}
}
