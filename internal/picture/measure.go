package picture

import (
	"bytes"
	"image"
)

// Flat reports whether the whole picture is one colour.
func Flat(img *image.RGBA) bool {
	return len(img.Pix) >= 4 && bytes.Equal(img.Pix[4:], img.Pix[:len(img.Pix)-4])
}

// Brightness returns the mean of the picture's colour values, from 0 to 1.
func Brightness(img *image.RGBA) float64 {
	sum := 0
	for i := 0; i+3 < len(img.Pix); i += 4 {
		sum += int(img.Pix[i]) + int(img.Pix[i+1]) + int(img.Pix[i+2])
	}
	return float64(sum) / float64(max(1, len(img.Pix)/4*3*255))
}

// Distance returns how unlike two pictures are, from 0 to 1. It weighs each
// pixel by how far its colour moved, so a new scene counts for more than a
// scrolling one.
func Distance(a, b *image.RGBA) float64 {
	if len(a.Pix) != len(b.Pix) {
		return 1
	}
	sum := 0
	for i, value := range a.Pix {
		sum += int(max(value, b.Pix[i]) - min(value, b.Pix[i]))
	}
	return float64(sum) / float64(max(1, len(a.Pix)/4*3*255))
}
