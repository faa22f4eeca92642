// Package picture compares and marks PNG pictures.
package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
)

// maxPixels refuses a picture that would exhaust memory when decoded.
const maxPixels = 8192 * 8192

// Decode returns the pixels of a PNG.
func Decode(data []byte) (*image.RGBA, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("decode picture: %w", err)
	}
	if config.Width*config.Height > maxPixels {
		return nil, fmt.Errorf("the picture is %dx%d, above the limit of 8192x8192", config.Width, config.Height)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("decode picture: %w", err)
	}
	if rgba, ok := img.(*image.RGBA); ok {
		return rgba, nil
	}
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, image.Point{}, draw.Src)
	return rgba, nil
}

// Encode returns img as a PNG.
func Encode(img image.Image) ([]byte, error) {
	var buf bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&buf, img); err != nil {
		return nil, fmt.Errorf("encode picture: %w", err)
	}
	return buf.Bytes(), nil
}

// Difference is how two pictures differ. The zero value means identical pixels.
type Difference struct {
	// Region bounds the pixels that differ.
	Region image.Rectangle
	// Share is the part of all pixels that differ, from 0 to 1.
	Share float64
}

// Same reports whether no pixel differs.
func (d Difference) Same() bool { return d.Share == 0 }

// Compare compares two PNGs pixel by pixel. Pictures of two sizes differ everywhere.
func Compare(a, b []byte) (Difference, error) {
	if bytes.Equal(a, b) {
		return Difference{}, nil
	}
	before, err := Decode(a)
	if err != nil {
		return Difference{}, err
	}
	after, err := Decode(b)
	if err != nil {
		return Difference{}, err
	}
	return Between(before, after), nil
}

// Between is [Compare] for pictures that are already decoded.
func Between(before, after *image.RGBA) Difference {
	if before.Rect != after.Rect {
		return Difference{Region: after.Rect, Share: 1}
	}
	var region image.Rectangle
	width, height, pixels := after.Rect.Dx(), after.Rect.Dy(), 0
	for y := range height {
		rowA, rowB := before.Pix[y*before.Stride:][:4*width], after.Pix[y*after.Stride:][:4*width]
		if bytes.Equal(rowA, rowB) {
			continue
		}
		left, right := width, 0
		for x := range width {
			if [4]byte(rowA[4*x:]) != [4]byte(rowB[4*x:]) {
				left, right = min(left, x), x+1
				pixels++
			}
		}
		region = region.Union(image.Rect(left, y, right, y+1))
	}
	return Difference{Region: region, Share: float64(pixels) / float64(width*height)}
}
