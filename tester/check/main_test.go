package check_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/tester/check"
)

// site serves one page at a time to one browser, beside a small API.
type site struct {
	*web.Adapter
	server *httptest.Server
	html   atomic.Value
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{}
	mux := http.NewServeMux()
	page := func(w http.ResponseWriter, body any) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<!doctype html><script>const $ = (id) => document.getElementById(id)</script><body>`, body)
	}
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { page(w, s.html.Load()) })
	mux.HandleFunc("/welcome", func(w http.ResponseWriter, r *http.Request) {
		page(w, "<h1>Welcome, <b>"+r.FormValue("name")+"</b></h1>")
	})
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		delay, _ := time.ParseDuration(r.URL.Query().Get("delay"))
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
		if strings.HasSuffix(r.URL.Path, "dropped") {
			panic(http.ErrAbortHandler)
		}
		if strings.HasSuffix(r.URL.Path, "broken") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, "answered")
	})
	s.server = httptest.NewServer(mux)
	t.Cleanup(s.server.Close)
	var err error
	s.Adapter, err = web.New(s.server.URL, web.Options{Viewport: adapter.Size{Width: 640, Height: 360}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// run runs each list of steps as a check on the page.
func (s *site) run(t *testing.T, html string, opts check.Options, lists ...steps) *check.Report {
	t.Helper()
	s.html.Store(html)
	var checks []check.Check
	for _, list := range lists {
		checks = append(checks, check.Check{Steps: list})
	}
	if opts.Timeout == 0 {
		opts.Timeout = time.Second
	}
	report, err := check.Run(t.Context(), s, checks, opts)
	require.NoError(t, err)
	return report
}

type (
	steps = []check.Step
	by    = check.Locator
)

func click(l by) check.Step               { return check.Click{Locator: l} }
func press(name string) check.Step        { return click(by{Role: "button", Name: name}) }
func fill(label, value string) check.Step { return check.Fill{Locator: by{Label: label}, Value: value} }
func see(text string) check.Expect        { return check.Expect{Locator: by{Text: text}} }

func gone(text string) check.Expect {
	return check.Expect{Locator: by{Text: text}, State: check.Absent}
}

func results(r *check.Report) []check.Result {
	var all []check.Result
	for _, c := range r.Checks {
		all = append(all, c.Result)
	}
	return all
}
