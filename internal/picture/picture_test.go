package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func grey(t *testing.T, width int, dots ...image.Point) []byte {
	t.Helper()
	img := image.NewGray(image.Rect(0, 0, width, 50))
	for _, p := range dots {
		img.SetGray(p.X, p.Y, color.Gray{Y: 1})
	}
	var buf bytes.Buffer
	require.NoError(t, png.Encode(&buf, img))
	return buf.Bytes()
}

func TestCompareIsOfPixelsNotBytes(t *testing.T) {
	plain := grey(t, 40)
	img, err := Decode(plain)
	require.NoError(t, err)
	reencoded, err := Encode(img)
	require.NoError(t, err)
	require.NotEqual(t, plain, reencoded)

	for want, other := range map[Difference][]byte{
		{}: reencoded,
		{Region: image.Rect(12, 20, 31, 26), Share: 0.001}: grey(t, 40, image.Pt(30, 20), image.Pt(12, 25)),
		{Region: image.Rect(0, 0, 41, 50), Share: 1}:       grey(t, 41),
	} {
		got, err := Compare(plain, other)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err = Compare(plain, plain[:60])
	require.Error(t, err)
}

func TestOutlineLeavesTheRegionAsItIs(t *testing.T) {
	marked, err := Outline(grey(t, 40), image.Rect(15, 15, 25, 25))
	require.NoError(t, err)
	img, err := Decode(marked)
	require.NoError(t, err)
	assert.Equal(t, color.RGBA{A: 255}, img.At(15, 15))
	assert.Equal(t, color.RGBA{R: 255, B: 200, A: 255}, img.At(8, 20))
}
