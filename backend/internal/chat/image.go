package chat

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"

	"golang.org/x/image/draw"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/picture"
)

const (
	// maxPNG is the largest picture that is sent as it is. At this size, 60
	// turns and three before-and-after pairs fit in maxPictureBytes.
	maxPNG = 200_000
	// maxSide is Anthropic's limit in a request with more than 20 pictures.
	maxSide = 2000
)

// Image is a picture as it is sent.
type Image struct {
	MediaType string
	Base64    string
}

// URL returns the image as a data URL.
func (i *Image) URL() string { return "data:" + i.MediaType + ";base64," + i.Base64 }

// prepare returns a picture within the limits, and the text that precedes it.
// It decodes every picture, because the CLIs drop a corrupt one and carry on.
func prepare(p backend.Picture) (img *Image, caption string, err error) {
	pixels, err := picture.Decode(p.PNG)
	if err != nil {
		return nil, "", err
	}
	caption = p.Label
	size := pixels.Rect.Size()
	oversize := max(size.X, size.Y) > maxSide
	if oversize {
		pixels = shrink(pixels)
		caption += fmt.Sprintf(" (%dx%d, shown at %dx%d; give coordinates at the full size)", size.X, size.Y, pixels.Rect.Dx(), pixels.Rect.Dy())
	}
	mediaType, data := "image/png", p.PNG
	if oversize || len(data) > maxPNG {
		lossy, err := compress(pixels)
		if err != nil {
			return nil, "", err
		}
		if oversize || len(lossy) < len(data) {
			mediaType, data = "image/jpeg", lossy
		}
	}
	return &Image{MediaType: mediaType, Base64: base64.StdEncoding.EncodeToString(data)}, caption, nil
}

func shrink(src *image.RGBA) *image.RGBA {
	size := src.Rect.Size()
	size = size.Mul(maxSide).Div(max(size.X, size.Y))
	dst := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.BiLinear.Scale(dst, dst.Rect, src, src.Rect, draw.Src, nil)
	return dst
}

// compress returns a JPEG, of lower quality if it would otherwise be above maxPNG.
func compress(img image.Image) ([]byte, error) {
	var buf bytes.Buffer
	for _, quality := range []int{88, 60} {
		buf.Reset()
		if err := jpeg.Encode(&buf, img, &jpeg.Options{Quality: quality}); err != nil {
			return nil, err
		}
		if buf.Len() <= maxPNG {
			break
		}
	}
	return buf.Bytes(), nil
}
