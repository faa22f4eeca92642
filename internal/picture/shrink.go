package picture

import (
	"image"
	"image/draw"
)

// Shrink returns img at a smaller size. Each new pixel is the mean of those that
// it stands for, so a thing smaller than a pixel still leaves its trace.
func Shrink(img *image.RGBA, size image.Point) *image.RGBA {
	small := image.NewRGBA(image.Rectangle{Max: size})
	width, height := img.Rect.Dx(), img.Rect.Dy()
	for y := range size.Y {
		top := y * height / size.Y
		bottom := max(top+1, (y+1)*height/size.Y)
		for x := range size.X {
			left := x * width / size.X
			right := max(left+1, (x+1)*width/size.X)
			var r, g, b int
			for row := top; row < bottom; row++ {
				for pixels := img.Pix[row*img.Stride:][4*left : 4*right]; len(pixels) >= 4; pixels = pixels[4:] {
					r, g, b = r+int(pixels[0]), g+int(pixels[1]), b+int(pixels[2])
				}
			}
			n := (bottom - top) * (right - left)
			copy(small.Pix[small.PixOffset(x, y):], []uint8{uint8(r / n), uint8(g / n), uint8(b / n), 255})
		}
	}
	return small
}

// Mask paints the regions black, so that two masked pictures never differ there.
func Mask(img *image.RGBA, regions []image.Rectangle) {
	for _, region := range regions {
		draw.Draw(img, region, image.Black, image.Point{}, draw.Src)
	}
}

// Unmasked returns the share of a picture of that size that the masks leave to compare.
func Unmasked(width, height int, masks []image.Rectangle) float64 {
	bounds := image.Rect(0, 0, width, height)
	blank, masked := image.NewRGBA(bounds), image.NewRGBA(bounds)
	Mask(masked, masks)
	return 1 - Between(blank, masked).Share
}
