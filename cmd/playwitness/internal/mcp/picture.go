package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/picture"
)

// maxPictureBytes is what the pictures of one result may take together. Some
// clients refuse a result above 1 MB. Base64 adds a third, and the text needs room too.
const maxPictureBytes = 600_000

// pictureContent returns the pictures, each after its label, within maxPictureBytes.
func pictureContent(pictures []backend.Picture) ([]sdk.Content, error) {
	var content []sdk.Content
	for _, p := range pictures {
		img, note, err := fit(p.PNG, maxPictureBytes/len(pictures))
		if err != nil {
			return nil, err
		}
		content = append(content, &sdk.TextContent{Text: p.Label + note}, img)
	}
	return content, nil
}

// fit returns the PNG as it is if it is within the limit, and otherwise a JPEG.
// If even that has to be scaled down, the note tells the agent so.
func fit(png []byte, limit int) (_ *sdk.ImageContent, note string, _ error) {
	if len(png) <= limit {
		return &sdk.ImageContent{Data: png, MIMEType: "image/png"}, "", nil
	}
	full, err := picture.Decode(png)
	if err != nil {
		return nil, "", err
	}
	const smallestSide = 64
	for shown := full; ; {
		data, err := picture.JPEG(shown, limit)
		side := max(shown.Rect.Dx(), shown.Rect.Dy())
		if err != nil || len(data) <= limit || side <= smallestSide {
			return &sdk.ImageContent{Data: data, MIMEType: "image/jpeg"}, note, err
		}
		shown = picture.ScaleTo(full, side*3/4)
		note = picture.ScaleNote(full.Rect.Size(), shown.Rect.Size())
	}
}
