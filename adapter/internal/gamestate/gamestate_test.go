package gamestate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFlatten(t *testing.T) {
	stats, labels := Flatten(map[string]any{"at": []any{3.0, 4.0}, "won": true, "dead": false, "none": nil, "items": map[string]any{"1,2": "K"}})
	assert.Equal(t, map[string]float64{"at.0": 3, "at.1": 4, "won": 1, "dead": 0}, stats)
	assert.Equal(t, map[string]string{"items.1,2": "K"}, labels)
}
