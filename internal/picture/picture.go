// Package picture compares and marks PNG pictures.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/draw"
	"image/png"
)

// maxPixels refuses a picture that would exhaust memory when decoded.
const maxPixels = 8192 * 8192

// sizeOf returns the size in a PNG's header, if that is within the limit.
func sizeOf(data []byte) (image.Point, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return image.Point{}, fmt.Errorf("decode picture: %w", err)
	}
	if config.Width*config.Height > maxPixels {
		return image.Point{}, fmt.Errorf("the picture is %dx%d, above the limit of 8192x8192", config.Width, config.Height)
	}
	return image.Pt(config.Width, config.Height), nil
}

// Check returns the size of a PNG, or an error if it has been cut or damaged.
// It goes by the file's checksums, which costs next to nothing beside decoding it.
func Check(data []byte) (image.Point, error) {
	size, err := sizeOf(data)
	if err != nil {
		return size, err
	}
	// After a signature of 8 bytes come chunks. Each has a length, a name, that
	// many bytes, and a checksum of the name and those bytes.
	const signature, word = 8, 4
	for rest := data[signature:]; len(rest) >= 3*word; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-3*word) {
			break
		}
		chunk, after := rest[word:2*word+length], rest[2*word+length:]
		if crc32.ChecksumIEEE(chunk) != binary.BigEndian.Uint32(after) {
			return size, errors.New("the picture is damaged: a checksum is wrong")
		}
		if string(chunk) == "IEND" {
			return size, nil
		}
		rest = after[word:]
	}
	return size, errors.New("the picture is cut short")
}

// Decode returns the pixels of a PNG.
func Decode(data []byte) (*image.RGBA, error) {
	if _, err := sizeOf(data); err != nil {
		return nil, err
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
