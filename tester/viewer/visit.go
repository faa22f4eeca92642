package viewer

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/theme"
	"github.com/playwitness/playwitness/tester/report"
)

var (
	//go:embed pages/*.tmpl
	pageFiles embed.FS
	//go:embed static/viewer.css
	ownStyles string
	//go:embed static/viewer.js
	script string
	//go:embed static/forms.js
	formsScript string
	//go:embed static/live.js
	liveScript string
	//go:embed static/pictures.js
	picturesScript string
	//go:embed static/icon.svg
	icon string

	styleSheet = theme.CSS + ownStyles
)

const javaScript = "text/javascript; charset=utf-8"

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":     plain.Text,
		"count":    plain.Count,
		"sentence": sentence,
		"since":    since,
		"when":     func(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04") },
	}).ParseFS(pageFiles, "pages/*.tmpl"))
})

// sentence makes an error's text fit to stand on its own.
func sentence(v any) string {
	text := plain.Text(fmt.Sprint(v))
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// since says how long ago something was, as in "1 min 20 s".
func since(t time.Time) string {
	seconds := max(0, int(time.Since(t).Seconds()))
	if seconds < 60 {
		return fmt.Sprintf("%d s", seconds)
	}
	return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
}

// place is a page of a project. Unlike its address, it holds no token, so it can be kept.
type place struct {
	page string
	// number is a session's, or with job a run's.
	job    report.Job
	number int
	anchor string
}

// visit is one request. Its exported fields and methods are for the templates.
type visit struct {
	viewer *Viewer
	w      http.ResponseWriter
	r      *http.Request
	form   url.Values
	// here is the page that is shown, if it is one with a form.
	here place

	// Token is empty unless the request brought the right one.
	Token string
	// Project is the one that the request is about, once it is known.
	Project Project
	// Tab is the part of the viewer that the page is in.
	Tab, Title string
}

func (v *visit) ctx() context.Context { return v.r.Context() }

// open finds the project that the request names, or else the first.
func (v *visit) open() error {
	projects, err := v.viewer.list(v.ctx())
	if found := v.choose(projects); !found && err != nil {
		return err
	} else if len(projects) == 0 {
		return refuse(http.StatusNotFound, "there is no project yet: play one, and it will be here")
	} else if !found {
		return refuse(http.StatusNotFound, "that project is no longer known: look for it in the history")
	}
	if v.Project.Store == nil {
		return refuse(http.StatusNotFound, "%s", v.Project.moved())
	}
	return nil
}

func (v *visit) choose(projects []Project) (found bool) {
	key := v.form.Get("project")
	i := slices.IndexFunc(projects, func(p Project) bool { return key == "" || p.key() == key })
	if i >= 0 {
		v.Project = projects[i]
	}
	return i >= 0
}

func (p Project) moved() string {
	where := "where it was"
	if p.Location != "" {
		where = "at " + p.Location
	}
	return fmt.Sprintf("the project %s is no longer %s. If it has moved, play it from its new place, and its sessions are listed again.", p.Name, where)
}

// session returns the number of the session that the request names.
func (v *visit) session() (int, error) {
	id, err := strconv.Atoi(v.form.Get("session"))
	if err != nil || id < 1 {
		return 0, refuse(http.StatusNotFound, "%q is not the number of a session", plain.Clip(v.form.Get("session"), 40))
	}
	return id, nil
}

// typed returns a field of the form, with the browser's CRLF turned into line feeds.
func (v *visit) typed(field string) string {
	return strings.ReplaceAll(v.form.Get(field), "\r\n", "\n")
}

// Key names the project in a form.
func (v *visit) Key() string {
	if v.Project.Name == "" {
		return ""
	}
	return v.Project.key()
}

// Link returns the address of a page on the same project, with the token and
// any further pairs of a name and a value.
func (v *visit) Link(page string, pairs ...any) string {
	return address(page, append([]any{"project", v.Key(), "token", v.Token}, pairs...)...)
}

// to returns the address of a place.
func (v *visit) to(p place) string {
	var pairs []any
	if p.job != "" {
		pairs = []any{"job", p.job, "run", p.number}
	} else if p.number > 0 {
		pairs = []any{"session", p.number}
	}
	return v.Link(p.page, pairs...) + (&url.URL{Fragment: p.anchor}).String()
}

// Reload is the address that a reload should ask for. It is empty unless the page
// answers a form, which a browser would otherwise send again.
func (v *visit) Reload() string {
	if v.r.Method != http.MethodPost {
		return ""
	}
	return v.to(v.here)
}

// File returns the address of a session's file.
func (v *visit) File(session int, name string) string {
	return address("file", "project", v.Key(), "session", session, "name", name)
}

func address(page string, pairs ...any) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if value := fmt.Sprint(pair[1]); value != "" {
			query.Set(fmt.Sprint(pair[0]), value)
		}
	}
	return strings.TrimSuffix("./"+page+"?"+query.Encode(), "?")
}

func render(name string, data any) (template.HTML, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, name, data)
	return template.HTML(b.String()), err
}

// show serves a page. It renders the whole page first, so that a failure does not
// leave half of one.
func (v *visit) show(status int, name string, data any) error {
	page, err := render(name, data)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = io.WriteString(v.w, string(page)) // a reader that has gone cannot be told
	return nil
}

func (v *visit) fail(problem error) {
	status := statusOf(problem)
	v.Title = http.StatusText(status)
	if err := v.show(status, "problem", struct {
		*visit
		Problem error
	}{v, problem}); err != nil {
		http.Error(v.w, problem.Error(), status)
	}
}

func serveAsset(contentType, content string) handler {
	return func(v *visit) error {
		v.w.Header().Set("Content-Type", contentType)
		http.ServeContent(v.w, v.r, "", time.Time{}, strings.NewReader(content))
		return nil
	}
}
