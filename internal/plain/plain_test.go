package plain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRead(t *testing.T) {
	for _, saved := range []string{"hé", "\uFEFFhé", "\xff\xfeh\x00\xe9\x00"} {
		data, err := Read(strings.NewReader(saved), 3)
		require.NoError(t, err)
		assert.Equal(t, "hé", string(data))
	}
	_, err := Read(strings.NewReader(strings.Repeat("x", 2049)), 2048)
	require.ErrorContains(t, err, "limit of 2 KiB")
}

func TestEscaping(t *testing.T) {
	assert.Equal(t, "a[1m\n\tb", Text("a\x1b[1m\r\n\t\u009b\u202eb"))
	assert.Equal(t, "a b", Line(" a\r\n\u2028b "))
	assert.Equal(t, `\- \*a\* \<b\>`, Markdown("- *a* <b>"))
	assert.Equal(t, `1\. up 2. down`, Markdown("1. up\n2. down"))
}

func TestWording(t *testing.T) {
	assert.Equal(t, "éé…", Clip("éééé", 3))
	assert.Equal(t, "ééé", Clip("ééé", 3))
	assert.Equal(t, "1 turn, 0 turns", Count(1, "turn")+", "+Count(0, "turn"))
	assert.Equal(t, "1, 2 and 3", List([]int{1, 2, 3}))
}
