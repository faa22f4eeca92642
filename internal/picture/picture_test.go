package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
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
	assert.Greater(t, img.RGBAAt(10, 20).R, uint8(150))
}

func TestOutlineGoesAroundTheTextThatADifferenceStandsIn(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 200, 60))
	draw.Draw(img, img.Rect, image.Black, image.Point{}, draw.Src)
	// A line of letters from x=40 to x=158, of which one in the middle has changed.
	line := image.Rect(40, 24, 158, 36)
	for x := line.Min.X; x < line.Max.X; x += 6 {
		draw.Draw(img, image.Rect(x, line.Min.Y, x+4, line.Max.Y), image.White, image.Point{}, draw.Src)
	}
	plain, err := Encode(img)
	require.NoError(t, err)
	data, err := Outline(plain, image.Rect(100, 24, 104, 36))
	require.NoError(t, err)
	marked, err := Decode(data)
	require.NoError(t, err)
	assert.True(t, line.In(Between(img, marked).Region), "the box is around the line")
	assert.True(t, Between(crop(img, line), crop(marked, line)).Same(), "and covers none of it")
}

func crop(img *image.RGBA, r image.Rectangle) *image.RGBA {
	part := image.NewRGBA(r.Sub(r.Min))
	draw.Draw(part, part.Rect, img, r.Min, draw.Src)
	return part
}

func TestCheckRefusesEveryCutAndEveryChangedByte(t *testing.T) {
	whole := grey(t, 40, image.Pt(3, 4))
	size, err := Check(whole)
	require.NoError(t, err)
	assert.Equal(t, image.Pt(40, 50), size)

	for i := range whole {
		_, err := Check(whole[:i])
		require.Error(t, err, "cut to %d bytes", i)
		changed := bytes.Clone(whole)
		changed[i] ^= 0x80
		_, err = Check(changed)
		require.Error(t, err, "byte %d changed", i)
	}
}
