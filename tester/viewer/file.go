package viewer

import (
	"bytes"
	"image/png"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/viewer/internal/saved"
)

// pictureTypes gives the type of each kind of picture that is served. None of them can run.
var pictureTypes = map[string]string{".png": "image/png", ".gif": "image/gif"}

var errNoPicture = refuse(http.StatusNotFound, "there is no such picture")

// serveFile serves the pictures and clips of a session or a run, a single frame
// of a clip, and a transcript. It serves nothing else.
func serveFile(v *visit) error {
	name := v.form.Get("name")
	contentType := pictureTypes[path.Ext(name)]
	if name == store.TranscriptFile {
		contentType = "text/plain; charset=utf-8"
	} else if !fs.ValidPath(name) || contentType == "" {
		return errNoPicture
	}
	files, err := v.namedFiles()
	if err != nil {
		return err
	}
	// Stat comes first because a folder can be opened too. It also fails for a link
	// that leads out of the folder.
	info, err := fs.Stat(files, name)
	if err != nil || !info.Mode().IsRegular() {
		return errNoPicture
	}
	if v.form.Has("frame") {
		return v.serveFrame(files, name, info.ModTime())
	}
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read

	if seeker, ok := file.(io.ReadSeeker); ok && name != store.TranscriptFile {
		v.servePicture(contentType, info.ModTime(), seeker)
		return nil
	}
	v.w.Header().Set("Content-Type", contentType)
	_, _ = io.Copy(v.w, file) // the status has been sent
	return nil
}

func (v *visit) serveFrame(files fs.FS, name string, changed time.Time) error {
	index, err := strconv.Atoi(v.form.Get("frame"))
	if err != nil {
		return errNoPicture
	}
	frame, err := saved.Frame(files, name, index)
	if err != nil {
		return refuse(http.StatusNotFound, "the clip cannot be shown: %v", err)
	}
	var b bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, frame); err != nil {
		return err
	}
	v.servePicture("image/png", changed, bytes.NewReader(b.Bytes()))
	return nil
}

func (v *visit) servePicture(contentType string, changed time.Time, content io.ReadSeeker) {
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Cache-Control", "private, no-cache")
	http.ServeContent(v.w, v.r, "", changed, content)
}

// namedFiles returns the files of the session or the run that the request names.
func (v *visit) namedFiles() (fs.FS, error) {
	if err := v.open(); err != nil {
		return nil, err
	}
	if v.form.Has("job") {
		run := v.runNamed()
		return saved.Files(v.Project.Dir, run.job, run.number)
	}
	id, err := v.session()
	if err != nil {
		return nil, err
	}
	return v.Project.Store.Files(v.ctx(), id)
}
