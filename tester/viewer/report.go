package viewer

import (
	"html/template"
	"io/fs"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

// reportPage is the page of a session.
type reportPage struct {
	*visit
	Report  *report.Report
	Article template.HTML
	// Transcript is its address, if there is one.
	Transcript string
	// Keepable is set if the session can be kept as a route.
	Keepable bool
	Problem  error
}

func showReport(v *visit) error {
	page, err := v.reportPage()
	if err != nil {
		return err
	}
	return page.serve(nil)
}

// reportPage loads the report that the request names.
func (v *visit) reportPage() (*reportPage, error) {
	if err := v.open(); err != nil {
		return nil, err
	}
	id, err := v.session()
	if err != nil {
		return nil, err
	}
	v.here = place{page: "report", number: id}
	r, err := report.Load(v.ctx(), v.Project.Store, id)
	return &reportPage{visit: v, Report: r}, err
}

func (p *reportPage) serve(refused error) error {
	r := p.Report
	p.Tab, p.Title, p.Problem = "history", sentence(p.name()), refused
	files, err := p.Project.Store.Files(p.ctx(), r.Session)
	if err != nil {
		files = nil // the report already says why
	}
	if has(files, store.TranscriptFile) {
		p.Transcript = p.File(r.Session, store.TranscriptFile)
	}
	p.Keepable = p.Project.Do != nil && r.State == store.Finished && has(files, store.TapeFile)

	opts := report.FragmentOptions{URL: func(name string) string { return p.File(r.Session, name) }}
	if len(r.Plan) > 0 {
		if opts.Controls, err = render("start-work", p); err != nil {
			return err
		}
	}
	if p.Article, err = r.HTMLFragment(files, opts); err != nil {
		return err
	}
	return p.show(statusOf(refused), "report", p)
}

func has(files fs.FS, name string) bool {
	if files == nil {
		return false
	}
	_, err := fs.Stat(files, name)
	return err == nil
}
