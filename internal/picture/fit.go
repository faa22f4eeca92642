package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"

	"golang.org/x/image/draw"
)

// JPEG encodes img at a high quality, or at a lower one if that takes more than
// limit bytes. The result may still be above the limit.
func JPEG(img image.Image, limit int) ([]byte, error) {
	var buf bytes.Buffer
	for _, quality := range []int{88, 60} {
		buf.Reset()
		if err := jpeg.Encode(&buf, img, &jpeg.Options{Quality: quality}); err != nil {
			return nil, fmt.Errorf("encode picture: %w", err)
		}
		if buf.Len() <= limit {
			break
		}
	}
	return buf.Bytes(), nil
}

// ScaleTo returns src scaled so that its longer side has the given length.
func ScaleTo(src *image.RGBA, side int) *image.RGBA {
	size := src.Rect.Size()
	size = size.Mul(side).Div(max(size.X, size.Y))
	dst := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.BiLinear.Scale(dst, dst.Rect, src, src.Rect, draw.Src, nil)
	return dst
}

// ScaleNote is what a model is told after the label of a picture that was
// scaled down, so that its clicks still land.
func ScaleNote(full, shown image.Point) string {
	return fmt.Sprintf(" (%dx%d, shown at %dx%d; give coordinates at the full size)", full.X, full.Y, shown.X, shown.Y)
}
