package viewer_test

import (
	"context"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/viewer"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	token = "the-token"
	// soon is far more than anything here takes, even on a loaded machine.
	soon = time.Minute
	poll = 5 * time.Millisecond
	// hostile would run, or end an event early, if it did not stay text.
	hostile = `</textarea></p><img src=x onerror="document.title='run'"><script>document.title='run'</script>`
)

func script() backendtest.Script {
	return backendtest.Script{
		backend.AskTurn:   {"A square.\nCLICK: 40, 30", "It is marked. " + hostile + "\n\ndata: x\nTAP: jump", "Up there.\nENTER: summit", "Enough.\nDONE"},
		backend.AskSaw:    {"SAW 2: A mark appeared. " + hostile + "\nSAW 40: A dragon."},
		backend.AskChange: {"CHANGE: colour\nVERDICT: better\nWHY: brighter\nWORSE: nothing\nWHERE: 2"},
		backend.AskPlan:   {"IDEA 1: Add a title.\nBUG 4: The summit is bare.\nBUG 2: The mark stays. " + hostile},
		backend.AskMemory: {"Clicks leave marks."},
	}
}

// studio is a viewer on a test server, with one project that can be played.
type studio struct {
	t        testing.TB
	dir      string
	projects []viewer.Project
	listErr  error
	viewer   *viewer.Viewer
	server   *httptest.Server
	// base ends in a slash.
	base string

	// build is the game that tasks are done on.
	build atomic.Pointer[adaptertest.Fake]
	model *backendtest.Model
	// turns, unless it is nil, holds each turn until it receives.
	turns               chan struct{}
	plays, closed, held atomic.Int32
}

func newStudio(tb testing.TB, edits ...func(*studio)) *studio {
	tb.Helper()
	s := &studio{t: tb, dir: tb.TempDir(), model: &backendtest.Model{Script: script()}}
	s.projects = []viewer.Project{{Name: "Squares", Location: s.dir, Store: filestore.New(s.dir), Play: s.play}}
	s.viewer = viewer.New(func(context.Context) ([]viewer.Project, error) { return s.projects, s.listErr },
		viewer.Options{Token: token, Origins: []string{"https://studio.example"}})
	for _, edit := range edits {
		edit(s)
	}
	mux := http.NewServeMux()
	mux.Handle("/tools/tester/", s.viewer)
	s.server = httptest.NewServer(mux)
	s.base = s.server.URL + "/tools/tester/"
	tb.Cleanup(func() {
		ended, end := context.WithCancel(context.Background())
		end()
		_ = s.viewer.Shutdown(ended)
		s.server.Close()
	})
	return s
}

func paced(s *studio) { s.turns = make(chan struct{}) }

func (s *studio) store() store.SessionStore { return s.projects[0].Store }

func (s *studio) session(req viewer.PlayRequest) *tester.Session {
	opts := tester.Options{Change: req.Change, Goal: req.Goal, Until: req.Until, FromRoute: req.From}
	opts.Routes.Project = s.projects[0].Dir
	return tester.New(&adaptertest.Fake{}, pacedModel{s}, s.store(), opts)
}

func (s *studio) play(_ context.Context, req viewer.PlayRequest) (*tester.Session, io.Closer, error) {
	s.plays.Add(1)
	return s.session(req), s, nil
}

func (s *studio) Close() error {
	s.closed.Add(1)
	return nil
}

// played runs a session without the viewer.
func (s *studio) played() *studio {
	_, err := s.session(viewer.PlayRequest{}).Run(s.t.Context())
	require.NoError(s.t, err)
	return s
}

// finished waits for the first session's note.
func (s *studio) finished() (r *report.Report) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		r, _ = report.Load(s.t.Context(), s.store(), 1)
		return r != nil && r.State == store.Finished
	}, soon, poll)
	return r
}

type pacedModel struct{ *studio }

type pacedTalk struct {
	backend.Conversation
	in *studio
}

// thinking waits until a paced model has been asked for a turn. Stopped any
// earlier, a session would not wait for it.
func (s *studio) thinking() {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return s.held.Load() > 0 }, soon, poll)
}

func (m pacedModel) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	c, err := m.model.Start(ctx, opts)
	return pacedTalk{c, m.studio}, err
}

func (c pacedTalk) Ask(ctx context.Context, m backend.Message) (backend.Reply, error) {
	if c.in.turns != nil && m.Kind == backend.AskTurn {
		c.in.held.Add(1)
		select {
		case <-c.in.turns:
		case <-ctx.Done():
		}
	}
	return c.Conversation.Ask(ctx, m)
}

type response struct {
	status int
	header http.Header
	url    *url.URL
	// body is as it was sent, and text has its entities resolved.
	body, text string
}

func (s *studio) do(r *http.Request) response {
	s.t.Helper()
	res, err := s.server.Client().Do(r)
	require.NoError(s.t, err)
	body, err := io.ReadAll(res.Body)
	require.NoError(s.t, err)
	require.NoError(s.t, res.Body.Close())
	return response{res.StatusCode, res.Header, res.Request.URL, string(body), html.UnescapeString(string(body))}
}

// request makes a GET, or a POST if there is a form.
func (s *studio) request(address string, form url.Values) *http.Request {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	if !strings.HasPrefix(address, "http") {
		address = s.base + strings.TrimPrefix(address, "./")
	}
	r, err := http.NewRequestWithContext(s.t.Context(), method, address, strings.NewReader(form.Encode()))
	require.NoError(s.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (s *studio) get(address string) response { return s.do(s.request(address, nil)) }

// post sends the token, and the pairs of a name and a value.
func (s *studio) post(address string, pairs ...string) response {
	form := url.Values{"token": {token}}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return s.do(s.request(address, form))
}

// shows waits until the live page has the text.
func (s *studio) shows(text string) (page response) {
	s.t.Helper()
	for giveUp := time.Now().Add(soon); time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
		if page = s.get("?token=" + token); strings.Contains(page.text, text) {
			return page
		}
	}
	require.Contains(s.t, page.text, text)
	return page
}

// all returns the first group of every match, with its entities resolved.
func (r response) all(pattern string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(r.body, -1) {
		found = append(found, html.UnescapeString(m[1]))
	}
	return found
}
