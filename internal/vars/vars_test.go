package vars

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpand(t *testing.T) {
	values := map[string]string{"a": "${b}", "b": "two", "empty": ""}
	for text, want := range map[string]string{
		"${a}-${b}${empty}":  "${b}-two",
		"$${b} costs $$5 $b": "${b} costs $$5 $b",
		"${PORT:=3000} ${}":  "${PORT:=3000} ${}",
	} {
		got, err := Expand(text, values)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := Expand("x${c}", values)
	assert.EqualError(t, err, "${c} is not defined")
}
