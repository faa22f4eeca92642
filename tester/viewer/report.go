package viewer

import (
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

type reportPage struct {
	*visit
	Report  *report.Report
	Article template.HTML
	// Transcript is its address, if there is one.
	Transcript string
	Problem    error
}

func showReport(v *visit) error {
	r, err := v.report()
	if err != nil {
		return err
	}
	return v.showReport(r, nil)
}

// report loads the report that the request names.
func (v *visit) report() (*report.Report, error) {
	if err := v.open(); err != nil {
		return nil, err
	}
	id, err := v.session()
	if err != nil {
		return nil, err
	}
	return report.Load(v.ctx(), v.Project.Store, id)
}

func (v *visit) showReport(r *report.Report, refused error) (err error) {
	v.Tab, v.Title = "history", "Report"
	page := reportPage{visit: v, Report: r, Problem: refused}
	// If the files cannot be had, the report already says why.
	files, err := v.Project.Store.Files(v.ctx(), r.Session)
	if err != nil {
		files = nil
	} else if _, err := fs.Stat(files, store.TranscriptFile); err == nil {
		page.Transcript = v.File(r.Session, store.TranscriptFile)
	}
	var controls template.HTML
	if len(r.Plan) > 0 {
		controls, err = render("start-work", page)
		if err != nil {
			return err
		}
	}
	page.Article, err = r.HTMLFragment(files, report.FragmentOptions{URL: func(name string) string { return v.File(r.Session, name) }, Controls: controls})
	if err != nil {
		return err
	}
	return v.show(statusOf(refused), "report", page)
}

// serveFile serves a session's pictures and its transcript, and nothing else,
// under a type that cannot run.
func serveFile(v *visit) error {
	name, contentType := v.form.Get("name"), "image/png"
	notFound := refuse(http.StatusNotFound, "the session has no such picture")
	if name == store.TranscriptFile {
		contentType = "text/plain; charset=utf-8"
	} else if !fs.ValidPath(name) || path.Ext(name) != ".png" {
		return notFound
	}
	files, err := v.sessionFiles()
	if err != nil {
		return err
	}
	// Stat comes first because a folder can be opened too. It also fails for a link
	// that leads out of the session.
	info, err := fs.Stat(files, name)
	if err != nil || !info.Mode().IsRegular() {
		return notFound
	}
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read

	v.w.Header().Set("Content-Type", contentType)
	if seeker, ok := file.(io.ReadSeeker); ok && name != store.TranscriptFile {
		v.w.Header().Set("Cache-Control", "private, no-cache")
		http.ServeContent(v.w, v.r, "", info.ModTime(), seeker)
		return nil
	}
	_, _ = io.Copy(v.w, file) // the status has been sent
	return nil
}

func (v *visit) sessionFiles() (fs.FS, error) {
	if err := v.open(); err != nil {
		return nil, err
	}
	id, err := v.session()
	if err != nil {
		return nil, err
	}
	return v.Project.Store.Files(v.ctx(), id)
}
