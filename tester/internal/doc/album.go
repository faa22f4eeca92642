package doc

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"image"
	_ "image/gif" // clips
	_ "image/png" // pictures
	"io"
	"io/fs"

	"github.com/playwitness/playwitness/internal/plain"
)

// album collects the pictures of an HTML page as the template comes to them.
// The end of the page then holds the large view and the content of each.
type album struct {
	// Shown is every picture so far.
	Shown []*shownPicture
	// Inlined has one picture for each distinct content. It stays empty on a page
	// that links to its pictures.
	Inlined []*shownPicture

	opts      Options
	byPicture map[Picture]*shownPicture
	byContent map[[sha256.Size]byte]*shownPicture
}

// shownPicture is a picture with what the page needs to show it.
type shownPicture struct {
	Picture
	ID            int
	Missing       bool
	Width, Height int
	// URL is the picture's address. If it is empty, the content is inlined
	// with the picture whose ID is Source.
	URL    string
	Source int

	name, format string
}

// Wide reports whether the picture needs the page's whole width, as a clip of two builds does.
func (p *shownPicture) Wide() bool { return p.Width > 2*p.Height }

func newAlbum(opts Options) *album {
	return &album{opts: opts, byPicture: map[Picture]*shownPicture{}, byContent: map[[sha256.Size]byte]*shownPicture{}}
}

// Show adds a picture to the page, unless it is there already.
func (a *album) Show(p Picture) *shownPicture {
	if shown := a.byPicture[p]; shown != nil {
		return shown
	}
	shown := &shownPicture{Picture: p, ID: len(a.Shown) + 1, name: a.opts.name(p)}
	shown.Name, shown.Caption, shown.Then = plain.Line(p.Name), plain.Line(p.Caption), plain.Line(p.Then)
	if p.Placed {
		shown.Name += " placed"
		shown.Caption += " (placed)"
	}
	shown.Missing = a.locate(shown) != nil
	a.byPicture[p] = shown
	a.Shown = append(a.Shown, shown)
	return shown
}

// locate finds a picture's size, and where the page gets its content.
func (a *album) locate(p *shownPicture) error {
	if a.opts.Files == nil || !fs.ValidPath(p.name) {
		return fs.ErrNotExist
	}
	f, err := a.opts.Files.Open(p.name)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read

	hash := sha256.New()
	size, format, err := image.DecodeConfig(io.TeeReader(f, hash))
	if err != nil {
		return err
	}
	p.Width, p.Height, p.format = size.Width, size.Height, format
	if a.opts.URL != nil {
		p.URL = a.opts.URL(p.name)
		return nil
	}
	if _, err := io.Copy(hash, f); err != nil {
		return err
	}
	sum := [sha256.Size]byte(hash.Sum(nil))
	if a.byContent[sum] == nil {
		a.byContent[sum] = p
		a.Inlined = append(a.Inlined, p)
	}
	p.Source = a.byContent[sum].ID
	return nil
}

// Href returns an attribute with the picture's content. The file is read only as
// the template writes it, so that a long run is never in memory all at once.
func (a *album) Href(p *shownPicture) (template.HTMLAttr, error) {
	data, err := fs.ReadFile(a.opts.Files, p.name)
	return template.HTMLAttr(`href="data:image/` + p.format + `;base64,` + base64.StdEncoding.EncodeToString(data) + `"`), err
}
