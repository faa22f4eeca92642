package chat

import (
	"encoding/base64"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/internal/picture"
)

func images(parts []Part) (found []*Image) {
	for _, p := range parts {
		if p.Image != nil {
			found = append(found, p.Image)
		}
	}
	return found
}

// Whatever the pictures, a request holds the newest ones, within the limits,
// and is the request before with more at its end unless the model is told.
func TestHistoryProperties(t *testing.T) {
	filler := strings.Repeat("A", 1_500_000)
	rapid.Check(t, func(t *rapid.T) {
		h := history{limit: load{maxPictures, maxPictureBytes}}
		largest := rapid.IntRange(1, len(filler)).Draw(t, "largest")
		var all, before []*Image
		for range rapid.IntRange(1, 120).Draw(t, "messages") {
			message := []Part{{Text: "Go."}}
			for _, size := range rapid.SliceOfN(rapid.IntRange(1, largest), 0, 6).Draw(t, "sizes") {
				message = append(message, Part{Image: &Image{Base64: filler[:size]}})
			}
			added := images(message)
			all = append(all, added...)
			h.exchanges = append(h.exchanges, Exchange{Message: message})

			req := h.request()
			sent := images(req.Retold())
			require.True(t, h.load().within(h.limit))
			require.True(t, slices.Equal(all[len(all)-len(sent):], sent), "the oldest go first")
			require.GreaterOrEqual(t, len(sent), max(len(added), min(len(all), 1)), "what is new or on screen stays")
			require.Equal(t, len(sent) < len(before)+len(added), req.StartOver)
			require.Equal(t, req.StartOver, strings.Contains(req.Next[0].Text, "has just lost"))
			before = sent
		}
	})
}

func TestSixtyTurnsOfTheLargestPNGAreAllKept(t *testing.T) {
	assert.True(t, load{66, 66 * base64.StdEncoding.EncodedLen(maxPNG)}.within(load{maxPictures, maxPictureBytes}))
}

func TestPrepare(t *testing.T) {
	wide, err := picture.Encode(image.NewGray(image.Rect(0, 0, 2560, 64)))
	require.NoError(t, err)
	for name, tc := range map[string]struct {
		picture         backend.Picture
		format, caption string
		size            image.Point
	}{
		"small":    {chattest.Turn(t, 1, 200, 100).Pictures[0], "png", "Picture 1", image.Pt(200, 100)},
		"heavy":    {chattest.Turn(t, 2, 960, 540).Pictures[0], "jpeg", "Picture 2", image.Pt(960, 540)},
		"too wide": {backend.Picture{Label: "A", PNG: wide}, "jpeg", "A (2560x64, shown at 2000x50; give coordinates at the full size)", image.Pt(2000, 50)},
	} {
		img, caption, err := prepare(tc.picture)
		require.NoError(t, err, name)
		assert.Equal(t, tc.caption, caption)
		assert.Equal(t, "image/"+tc.format, img.MediaType)
		assert.Less(t, len(img.Base64), 500_000, name)

		config, format, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(img.Base64)))
		require.NoError(t, err)
		assert.Equal(t, tc.format, format)
		assert.Equal(t, tc.size, image.Pt(config.Width, config.Height))
	}
}

func TestExtraPicturesGoBeforeAnyOther(t *testing.T) {
	h := history{limit: load{maxPictures, maxPictureBytes}}
	for range 24 {
		extra := Part{Image: &Image{Base64: "small"}, extra: true}
		h.exchanges = append(h.exchanges, Exchange{Message: []Part{extra, extra, extra, {Image: &Image{Base64: "full"}}}})
		h.request()
	}
	assert.Positive(t, h.removed)
	for i, e := range h.exchanges {
		assert.NotNil(t, e.Message[len(e.Message)-1].Image, "the full picture of message %d", i+1)
	}
}
