package plain

import (
	"strings"
	"testing"
	"time"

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

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"5 min": 5 * time.Minute, "5m": 5 * time.Minute, "1 Minute 30 seconds": 90 * time.Second, "2 secs": 2 * time.Second,
		"250 milliseconds": 250 * time.Millisecond, "250 msec": 250 * time.Millisecond, "1.5 hours": 90 * time.Minute, "1hr": time.Hour,
	} {
		got, err := Duration(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "5", "5 days", "1,5s", "min"} {
		_, err := Duration(text)
		assert.ErrorContains(t, err, "ms, s, m or h", text)
	}
}
