package clip

import (
	"image"
	"image/color"
	"math"
)

// Colours are sorted into cells by the upper five bits of red, green and blue.
const cells = 1 << 15

func cellOf(pixel []uint8) int {
	return int(pixel[0]>>3)<<10 | int(pixel[1]>>3)<<5 | int(pixel[2]>>3)
}

// shade is the pixels of a clip that fall into one cell.
type shade struct {
	cell   int
	mean   color.RGBA
	weight float64
}

// shades are all the cells that a clip uses.
type shades []shade

// census counts the colours of every frame.
func census(s *screen) shades {
	sums := make([]struct{ r, g, b, n int }, cells)
	for i := range s.films[0].cues {
		for pixels := s.frame(i).Pix; len(pixels) >= 4; pixels = pixels[4:] {
			sum := &sums[cellOf(pixels)]
			sum.r, sum.g, sum.b, sum.n = sum.r+int(pixels[0]), sum.g+int(pixels[1]), sum.b+int(pixels[2]), sum.n+1
		}
	}
	var all shades
	for cell, sum := range sums {
		if n := sum.n; n > 0 {
			// The root keeps a large sky from outvoting a small player.
			all = append(all, shade{cell, color.RGBA{mean(sum.r, n), mean(sum.g, n), mean(sum.b, n), 0xff}, math.Sqrt(float64(n))})
		}
	}
	return all
}

func mean(sum, n int) uint8 { return uint8((sum + n/2) / n) }

// palette is the colours of a GIF. The first is transparent.
type palette struct {
	colours color.Palette
	// nearest holds the index of the colour that stands for each cell.
	nearest [cells]uint8
}

// palette chooses at most n colours. Each is the shade that those before it serve
// worst, so a game with few colours keeps them all. Nothing is dithered, since
// that would make a still picture costly.
func (all shades) palette(n int) *palette {
	p := &palette{colours: color.Palette{color.RGBA{}}}
	errs := make([]int, len(all))
	for i := range errs {
		errs[i] = math.MaxInt32
	}
	for range min(n, len(all)) {
		worst := 0
		for i, s := range all {
			if s.weight*float64(errs[i]) > all[worst].weight*float64(errs[worst]) {
				worst = i
			}
		}
		for i, s := range all {
			if d := distance(s.mean, all[worst].mean); d < errs[i] {
				errs[i], p.nearest[s.cell] = d, uint8(len(p.colours))
			}
		}
		p.colours = append(p.colours, all[worst].mean)
	}
	return p
}

func distance(a, b color.RGBA) int {
	r, g, bl := int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B)
	return r*r + g*g + bl*bl
}

// apply returns a frame of the clip in the palette's colours.
func (p *palette) apply(img *image.RGBA) *image.Paletted {
	out := image.NewPaletted(img.Rect, p.colours)
	for i := range out.Pix {
		out.Pix[i] = p.nearest[cellOf(img.Pix[4*i:])]
	}
	return out
}
