package report

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/png"
	"io"
	"io/fs"
	"strconv"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

// album is the pictures of a page.
type album struct {
	// Pictures is all of them, and Film the session's own, in order.
	Pictures, Film []*htmlPicture
	// Inlined has one picture for each distinct content, if url is nil.
	Inlined []*htmlPicture

	files   fs.FS
	url     func(name string) string
	sources map[[sha256.Size]byte]int
}

type htmlPicture struct {
	ID int
	// Tag is printed on the picture. Then is the input that followed it.
	Tag, Caption, Then string
	Placed, Missing    bool
	Width, Height      int
	// The content is at URL, or else inlined with the picture whose ID is Source.
	URL    string
	Source int

	files fs.FS
	name  string
}

func newAlbum(r *Report, files fs.FS, url func(string) string) *album {
	a := &album{files: files, url: url, sources: map[[sha256.Size]byte]int{}}
	for n := 1; n <= r.Frames; n++ {
		p := a.add(store.FrameFile(n), strconv.Itoa(n), pictureLabel(n))
		if (honesty.Pictures{PlacedFrom: r.PlacedFrom}).Reached(n) == honesty.Placed {
			p.Placed, p.Tag, p.Caption = true, p.Tag+" placed", p.Caption+" (placed)"
		}
		a.Film = append(a.Film, p)
	}
	for _, t := range r.Turns {
		for _, p := range a.frames([]int{t.Picture}) {
			p.Then = plain.Line(t.Played)
		}
	}
	return a
}

// frames returns those of the numbered pictures that the session took.
func (a *album) frames(numbers []int) []*htmlPicture {
	var pictures []*htmlPicture
	for _, n := range numbers {
		if n >= 1 && n <= len(a.Film) {
			pictures = append(pictures, a.Film[n-1])
		}
	}
	return pictures
}

func (a *album) pair(p *store.Pair) []*htmlPicture {
	if p == nil || p.After == "" {
		return nil
	}
	return []*htmlPicture{
		a.add(p.Before, "before", fmt.Sprintf("Before, at picture %d", p.Picture)),
		a.add(p.After, "after", fmt.Sprintf("After, at picture %d", p.Picture)),
	}
}

func (a *album) add(name, tag, caption string) *htmlPicture {
	p := &htmlPicture{ID: len(a.Pictures) + 1, Tag: tag, Caption: caption, files: a.files, name: name}
	p.Missing = a.locate(p) != nil
	a.Pictures = append(a.Pictures, p)
	return p
}

// locate finds a picture's size, and where the page gets its content.
func (a *album) locate(p *htmlPicture) error {
	if a.files == nil || !fs.ValidPath(p.name) {
		return fs.ErrNotExist
	}
	f, err := a.files.Open(p.name)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read

	hash := sha256.New()
	size, err := png.DecodeConfig(io.TeeReader(f, hash))
	if err != nil {
		return err
	}
	p.Width, p.Height = size.Width, size.Height
	if a.url != nil {
		p.URL = a.url(p.name)
		return nil
	}
	if _, err := io.Copy(hash, f); err != nil {
		return err
	}
	sum := [sha256.Size]byte(hash.Sum(nil))
	if a.sources[sum] == 0 {
		a.sources[sum] = p.ID
		a.Inlined = append(a.Inlined, p)
	}
	p.Source = a.sources[sum]
	return nil
}

// Href reads the picture only as the template writes it, so that a long session
// is never in memory at once.
func (p *htmlPicture) Href() (template.HTMLAttr, error) {
	data, err := fs.ReadFile(p.files, p.name)
	return template.HTMLAttr(`href="data:image/png;base64,` + base64.StdEncoding.EncodeToString(data) + `"`), err
}
