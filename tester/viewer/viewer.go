// Package viewer is a web page for playtests: watch one as it happens, read the
// history and the reports with their pictures, tick what to fix, and correct
// the tester's memory.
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
	"io"
	"net/http"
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

	// Play makes a session on Store when Play is pressed. The viewer runs it,
	// and then closes the closer, if there is one; ctx lasts until then. An
	// error is shown on the page, so it should name the fix. If Play is nil,
	// the project can only be watched.
	Play func(ctx context.Context, req PlayRequest) (*tester.Session, io.Closer, error)
	// Player says, beside the Play button, who will play and who pays.
	Player string

	// Handoff starts work on the items that were ticked. What it returns is
	// shown on the page, and it may take as long as it likes. If Handoff is
	// nil, the page gives the message to copy.
	Handoff func(ctx context.Context, work Work) (outcome string, err error)
}

// PlayRequest is what was filled in when Play was pressed.
type PlayRequest struct {
	// Change is for [tester.Options.Change].
	Change string
}

// Work is what was ticked in a plan of action.
type Work struct {
	Session int
	Items   []report.Item
	// Message describes the items to an agent. It comes from [report.Report.Handoff].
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
	routes   map[string]route

	// life is the context for sessions and hand-offs, which last longer than a request.
	life context.Context
	end  context.CancelCauseFunc
	work sync.WaitGroup // added to only under mu, until closing

	mu       sync.Mutex
	closing  bool
	plays    map[string]*play // the latest of each project, by its key
	handoffs []*handoff       // the latest few, oldest first
}

var _ http.Handler = (*Viewer)(nil)

var (
	errShutdown = errors.New("the viewer is shutting down")
	errEnded    = errors.New("it was ended from the page")
)

// New returns a viewer of the projects that the function lists. It is called
// for each request, concurrently, so the list may change. The first project is
// the one that opens. An error beside the list is shown in the history.
func New(projects func(context.Context) ([]Project, error), opts Options) *Viewer {
	opts.Token = cmp.Or(opts.Token, rand.Text())
	v := &Viewer{projects: projects, opts: opts, plays: map[string]*play{}}
	v.life, v.end = context.WithCancelCause(context.Background())
	v.routes = map[string]route{
		"":        {get: showLive},
		"events":  {get: v.streamLive},
		"play":    {post: v.startPlay},
		"stop":    {post: v.stopPlay},
		"history": {get: v.showHistory},
		"report":  {get: showReport},
		"file":    {get: serveFile},
		"handoff": {get: v.showHandoff, post: v.startHandoff},
		"memory":  {get: showMemory, post: saveMemory},

		"viewer.css": {get: serveAsset("text/css; charset=utf-8", styleSheet)},
		"viewer.js":  {get: serveAsset("text/javascript; charset=utf-8", script)},
		"icon.svg":   {get: serveAsset("image/svg+xml", icon)},
	}
	return v
}

// Token returns the secret that any change needs.
func (v *Viewer) Token() string { return v.opts.Token }

// Shutdown stops the sessions that the viewer started, as its Stop button does,
// and waits for their notes and for hand-offs. If ctx ends first they are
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
	v.mu.Unlock()

	forget := context.AfterFunc(ctx, func() { v.end(errShutdown) })
	v.work.Wait()
	v.end(errShutdown)
	if !forget() {
		return ctx.Err()
	}
	return nil
}

// key names a project in an address.
func (p Project) key() string {
	sum := sha256.Sum256([]byte(cmp.Or(p.Location, p.Name)))
	return hex.EncodeToString(sum[:6])
}

// list returns the projects, each once.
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
	return distinct, err
}
