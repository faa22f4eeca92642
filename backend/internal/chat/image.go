package chat

import (
	"encoding/base64"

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
		pixels = picture.ScaleTo(pixels, maxSide)
		caption += picture.ScaleNote(size, pixels.Rect.Size())
	}
	mediaType, data := "image/png", p.PNG
	if oversize || len(data) > maxPNG {
		lossy, err := picture.JPEG(pixels, maxPNG)
		if err != nil {
			return nil, "", err
		}
		if oversize || len(lossy) < len(data) {
			mediaType, data = "image/jpeg", lossy
		}
	}
	return &Image{MediaType: mediaType, Base64: base64.StdEncoding.EncodeToString(data)}, caption, nil
}
