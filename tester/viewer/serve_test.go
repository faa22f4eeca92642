package viewer_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/viewer"
)

func TestEveryLinkWorksUnderAnyMount(t *testing.T) {
	t.Parallel()
	s := newStudio(t, withJobs).played().ranEveryJob()
	for name, mount := range map[string]struct {
		handler       http.Handler
		entry, prefix string
	}{
		"at the root":         {s.viewer, "/", "/"},
		"not stripped":        {s.viewer, "/a/history/", "/a/history/"},
		"stripped":            {http.StripPrefix("/a/b", s.viewer), "/a/b/", "/a/b/"},
		"with its slash":      {http.StripPrefix("/a/b/", s.viewer), "/a/b/", "/a/b/"},
		"entered without one": {http.StripPrefix("/a/b", s.viewer), "/a/b", "/a/b/"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(mount.handler)
			defer server.Close()
			seen, kinds := map[string]bool{}, map[string]bool{}
			for queue := []string{server.URL + mount.entry + "?token=" + token}; len(queue) > 0; queue = queue[1:] {
				page := s.get(queue[0])
				require.Equal(t, http.StatusOK, page.status, queue[0])
				require.True(t, strings.HasPrefix(page.url.String(), server.URL+mount.prefix), page.url)
				if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
					continue
				}
				kinds[strings.TrimPrefix(page.url.Path, mount.prefix)] = true
				assert.NotContains(t, page.body, "You can only read", "a link lost the token")
				assert.NotContains(t, page.body, "<img src=x", "a model's words became markup")
				for _, link := range page.all(`<[^<>]* (?:href|src)="([^"#]+)"`) {
					next, err := page.url.Parse(link)
					require.NoError(t, err)
					if !seen[next.String()] {
						seen[next.String()], queue = true, append(queue, next.String())
					}
				}
			}
			assert.Equal(t, map[string]bool{"": true, "history": true, "report": true, "memory": true, "jobs": true, "run": true, "steps": true}, kinds)
			assert.Equal(t, mount.prefix, s.post(server.URL+mount.prefix+"stop").url.Path, "where a form leads")
		})
	}
	assert.Zero(t, s.plays.Load(), "nothing plays until Play is pressed")
}

func TestHostAndOrigin(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for _, c := range []struct {
		host, origin string
		admitted     bool
	}{
		{"localhost:8080", "", true},
		{"LOCALHOST", "http://localhost", true},
		{"[::1]:8080", "http://[::1]:8080", true},
		{"studio.example", "https://studio.example", true},
		{"127.0.0.1:8080", "https://studio.example", true},
		{"other.example", "", false},
		{"other.example", "http://other.example", false},
		{"localhost.other.example", "", false},
		{"127.0.0.1.other.example", "", false},
		{"studio.example:81", "", false},
		{"localhost:8080", "http://other.example", false},
		{"localhost:8080", "http://localhost:5173", false}, // the game's own dev server
		{"localhost:8080", "null", false},
	} {
		for _, r := range []*http.Request{s.request("history", nil), s.request("memory", url.Values{"token": {token}, "memory": {""}})} {
			r.Host = c.host
			r.Header.Set("Origin", c.origin)
			want := http.StatusForbidden
			if c.admitted {
				want = http.StatusOK
			}
			assert.Equal(t, want, s.do(r).status, "%s with %+v", r.Method, c)
		}
	}
}

func TestChangesNeedTheTokenAndAPost(t *testing.T) {
	t.Parallel()
	s := newStudio(t, func(s *studio) {
		s.projects[0].Handoff = func(context.Context, viewer.Work) (string, error) {
			t.Error("work was handed off")
			return "", nil
		}
	}).played()
	form := url.Values{"session": {"1"}, "item": {"s1-p0"}, "memory": {"overwritten"}, "version": s.get("memory").all(`name="version" value="(\w+)"`)}
	for _, page := range []string{"play", "stop", "task", "handoff", "memory"} {
		for _, wrong := range [][]string{nil, {""}, {"the-toke"}, {token + "n"}} {
			form["token"] = wrong
			refused := s.do(s.request(page, form))
			assert.Equal(t, http.StatusForbidden, refused.status, "%s with %q", page, wrong)
			assert.NotContains(t, refused.body, token)
		}
		form.Set("token", token)
		s.get(page + "?" + form.Encode())
	}
	assert.Equal(t, http.StatusMethodNotAllowed, s.get("play?token="+token).status)
	assert.Zero(t, s.plays.Load())
	assert.Contains(t, s.get("memory").text, "Clicks leave marks.")

	for _, page := range []string{"", "history", "jobs", "report?session=1", "memory", "report?session=9"} {
		read := s.get(page)
		assert.NotContains(t, read.body, token, "a page gave the token away")
		assert.Contains(t, read.text, "You can only read here")
		assert.Contains(t, read.header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
	}
}

func TestOnlyASessionsPicturesAndTranscriptAreServed(t *testing.T) {
	t.Parallel()
	s := newStudio(t).played()
	session := s.finished().Location
	secret := filepath.Join(s.dir, "secret.png")
	require.NoError(t, os.WriteFile(secret, []byte("private"), 0o600))
	require.NoError(t, os.Symlink(secret, filepath.Join(session, "link.png")))
	require.NoError(t, os.WriteFile(filepath.Join(session, "page.html"), []byte("private"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(session, "folder.png"), 0o700))

	assert.Equal(t, "image/png", s.get("file?session=1&name=frames/0001.png").header.Get("Content-Type"))
	assert.Equal(t, "text/plain; charset=utf-8", s.get("file?session=1&name=transcript.md").header.Get("Content-Type"))
	for _, name := range []string{"../../../../secret.png", `..\..\..\..\secret.png`, secret, "link.png", "page.html", "folder.png", "../../memory.md", "", "a\x00.png"} {
		assert.Equal(t, http.StatusNotFound, s.get("file?session=1&name="+url.QueryEscape(name)).status, name)
	}
	for _, address := range []string{
		"file?session=../..&name=secret.png", "file?session=2&name=frames/0001.png", "file?project=..&session=1&name=frames/0001.png",
		"%2e%2e/%2e%2e/secret.png", "%2e%2e/history", "secret.png", "report?session=0", "handoff?id=x",
	} {
		assert.Equal(t, http.StatusNotFound, s.get(address).status, address)
	}
}

func TestZeroValuesWork(t *testing.T) {
	t.Parallel()
	v := viewer.New(nil, viewer.Options{})
	assert.GreaterOrEqual(t, len(v.Token()), 26)
	assert.NotEqual(t, v.Token(), viewer.New(nil, viewer.Options{}).Token())
	for page, want := range map[string]string{"": "There is no project yet", "history": "No sessions yet"} {
		w := httptest.NewRecorder()
		v.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://localhost/"+page, nil))
		assert.Contains(t, w.Body.String(), want)
	}
	assert.NoError(t, v.Shutdown(t.Context()))
}
