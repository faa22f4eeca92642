// Package viewer is a web page for playtests: watch one as it happens, read the
// reports of sessions, sweeps, checks and routes, start any of them, tick what
// to fix, and correct the tester's memory.
//
// A [Viewer] is an [http.Handler]. Mount it on a subtree such as "/tester/",
// with or without [http.StripPrefix], and send the user to that path with
// "?token=" and [Viewer.Token] after it. Without the token the pages can be
// read, and nothing can be changed. It answers only to loopback names and to
// [Options.Origins], but it does not know where the host listens: a host that
// listens beyond loopback puts its own sign-in in front.
//
// It follows sessions through their store, so it shows those of any process,
// and no reader can slow one down.
package viewer

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

// Project is a game whose sessions the viewer shows.
type Project struct {
	// Name is what the pages call it.
	Name string
	// Location tells it apart from other projects of that name. Its folder will do.
	Location string
	// Store holds its sessions. It is nil for a project that has moved.
	Store store.SessionStore
	// Dir is the folder that its sweeps, checks and routes are given as their
	// Project. If it is empty, only sessions are shown.
	Dir string

	// Play makes a session on Store when Play is pressed. The viewer runs it,
	// and then closes the closer, if there is one; ctx lasts until then. An
	// error is shown on the page, so it should name the fix. If Play is nil,
	// the project can only be watched.
	Play func(ctx context.Context, req PlayRequest) (*tester.Session, io.Closer, error)
	// Player says, beside the Play button, who will play and who pays.
	Player string
	// Goals says that Play heeds a request's Goal, Until and From. Only then does
	// the form ask for them.
	Goals bool

	// Do carries out a task when its button is pressed, and may take as long as it
	// likes. Stop ends ctx. The viewer asks for one task or session at a time. A
	// failure of the game is a result, and an error is shown on the page. If Do is
	// nil, the pages have no such buttons.
	Do func(ctx context.Context, task Task) (TaskResult, error)

	// Handoff starts work on the items that were ticked. What it returns is
	// shown on the page, and it may take as long as it likes. If Handoff is
	// nil, the page gives the message to copy.
	Handoff func(ctx context.Context, work Work) (outcome string, err error)
}

// PlayRequest is what was filled in when Play was pressed.
type PlayRequest struct {
	// Change is for [tester.Options.Change].
	Change string
	// Goal and Until are for the options of those names. From is a route, for
	// [tester.Options.FromRoute]. Each may be empty.
	Goal, Until, From string
}

// Work is what was ticked in a session's plan of action, or among a run's findings.
type Work struct {
	// Session is the session's number. For a run it is zero, and Folder leads from
	// the project to the run's files.
	Session int
	Folder  string
	// Items of a run have only an id, a kind, a title as their text, and any caveat.
	Items []report.Item
	// Message describes the items to an agent. A session's comes from [report.Report.Handoff].
	Message string
}

// Options configures a [Viewer]. The zero value works.
type Options struct {
	// Token is the secret that any change needs. The default is a random one.
	Token string
	// Origins are the host's own sites, such as "https://studio.example:8443". The
	// viewer answers to their names, accepts their forms and may be shown in their frames.
	Origins []string
}

// Viewer serves the pages.
type Viewer struct {
	projects func(context.Context) ([]Project, error)
	opts     Options
	routes   map[string]endpoint

	// life is the context for sessions and errands, which last longer than a request.
	life context.Context
	end  context.CancelCauseFunc
	work sync.WaitGroup // added to only under mu, until closing

	mu      sync.Mutex
	closing bool
	plays   map[string]*play // the latest of each project, by its key
	errands []*errand        // the latest few, oldest first
	presses []*press         // likewise
}

var _ http.Handler = (*Viewer)(nil)

var (
	errShutdown = errors.New("the viewer is shutting down")
	errEnded    = errors.New("it was ended from the page")
	errBusy     = fmt.Errorf("%w: wait for it to end, or stop it", store.ErrBusy)
)

// New returns a viewer of the projects that the function lists. It is called
// for each request, concurrently, so the list may change. The first project is
// the one that opens. An error beside the list is shown in the history.
func New(projects func(context.Context) ([]Project, error), opts Options) *Viewer {
	opts.Token = cmp.Or(opts.Token, rand.Text())
	v := &Viewer{projects: projects, opts: opts, plays: map[string]*play{}}
	v.life, v.end = context.WithCancelCause(context.Background())
	v.routes = map[string]endpoint{
		"":        {get: showLive},
		"events":  {get: v.streamLive},
		"play":    {post: v.once(v.startPlay)},
		"stop":    {post: v.stop},
		"jobs":    {get: showJobs},
		"task":    {get: showTask, post: v.once(v.startTask)},
		"history": {get: v.showHistory},
		"report":  {get: showReport},
		"run":     {get: showRun},
		"steps":   {get: showSteps},
		"file":    {get: serveFile},
		"handoff": {get: showHandoff, post: v.once(v.startHandoff)},
		"memory":  {get: showMemory, post: saveMemory},

		"viewer.css":  {get: serveAsset("text/css; charset=utf-8", styleSheet)},
		"viewer.js":   {get: serveAsset(javaScript, script)},
		"forms.js":    {get: serveAsset(javaScript, formsScript)},
		"live.js":     {get: serveAsset(javaScript, liveScript)},
		"pictures.js": {get: serveAsset(javaScript, picturesScript)},
		"icon.svg":    {get: serveAsset("image/svg+xml", icon)},
	}
	return v
}

// Token returns the secret that any change needs.
func (v *Viewer) Token() string { return v.opts.Token }

// Shutdown stops the sessions and tasks that the viewer started, as its Stop button
// does, and waits for their reports and for hand-offs. If ctx ends first they are
// cancelled; it still waits for the notes, and returns ctx's error.
//
// Afterwards nothing can be started, and the live streams end. Call it before
// [http.Server.Shutdown], which would wait for those.
func (v *Viewer) Shutdown(ctx context.Context) error {
	v.mu.Lock()
	v.closing = true
	for _, p := range v.plays {
		p.stop()
	}
	for _, e := range v.errands {
		e.stop()
	}
	v.mu.Unlock()

	forget := context.AfterFunc(ctx, func() { v.end(errShutdown) })
	v.work.Wait()
	v.end(errShutdown)
	if !forget() {
		return ctx.Err()
	}
	return nil
}

// free returns why nothing more can be started on the project's game, if anything
// stands in the way. The caller holds mu.
func (v *Viewer) free(project Project) error {
	if v.closing {
		return errShutdown
	}
	if p := v.plays[project.key()]; p != nil && p.stage != idle {
		return errBusy
	}
	if e := v.latest(project, (*errand).running); e != nil {
		return refuse(http.StatusConflict, "nothing was started, because %q is still running: wait for it to end, or stop it", e.Title)
	}
	return nil
}

// key names a project in an address.
func (p Project) key() string {
	sum := sha256.Sum256([]byte(cmp.Or(p.Location, p.Name)))
	return hex.EncodeToString(sum[:6])
}

// list returns the projects, each once and under a name of its own.
func (v *Viewer) list(ctx context.Context) ([]Project, error) {
	if v.projects == nil {
		return nil, nil
	}
	all, err := v.projects(ctx)
	var distinct []Project
	seen := map[string]bool{}
	for _, p := range all {
		p.Name = cmp.Or(p.Name, p.Location, "Your game")
		if !seen[p.key()] {
			seen[p.key()], distinct = true, append(distinct, p)
		}
	}
	namesakes := map[string][]string{}
	for _, p := range distinct {
		namesakes[p.Name] = append(namesakes[p.Name], p.Location)
	}
	for i, p := range distinct {
		if others := namesakes[p.Name]; len(others) > 1 && p.Location != "" {
			distinct[i].Name = fmt.Sprintf("%s (%s)", p.Name, distinctEnd(p.Location, others))
		}
	}
	return distinct, err
}

// distinctEnd returns the fewest last elements of a location that no other ends in.
func distinctEnd(location string, all []string) string {
	elements := strings.Split(filepath.ToSlash(location), "/")
	for i := len(elements) - 1; i > 0; i-- {
		end := strings.Join(elements[i:], "/")
		shares := func(other string) bool {
			return other != location && strings.HasSuffix("/"+filepath.ToSlash(other), "/"+end)
		}
		if end != "" && !slices.ContainsFunc(all, shares) {
			return end
		}
	}
	return location
}
