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

func newImage(mediaType string, data []byte) *Image {
	return &Image{MediaType: mediaType, Base64: base64.StdEncoding.EncodeToString(data)}
}

// prepare returns a picture within the limits, and the text that precedes it.
// It checks every picture, because the CLIs drop a corrupt one and carry on.
func prepare(p backend.Picture) (img *Image, caption string, err error) {
	size, err := picture.Check(p.PNG)
	if err != nil {
		return nil, "", err
	}
	caption = p.Label
	oversize := max(size.X, size.Y) > maxSide
	if !oversize && len(p.PNG) <= maxPNG {
		return newImage("image/png", p.PNG), caption, nil
	}
	pixels, err := picture.Decode(p.PNG)
	if err != nil {
		return nil, "", err
	}
	if oversize {
		pixels = picture.ScaleTo(pixels, maxSide)
		caption += picture.ScaleNote(size, pixels.Rect.Size())
	}
	lossy, err := picture.JPEG(pixels, maxPNG)
	if err != nil {
		return nil, "", err
	}
	if !oversize && len(lossy) >= len(p.PNG) {
		return newImage("image/png", p.PNG), caption, nil
	}
	return newImage("image/jpeg", lossy), caption, nil
}
