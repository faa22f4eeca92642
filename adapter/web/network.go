package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

const (
	// How long the clock waits for a file; patience in script/holds.js.
	localPatience  = 30 * time.Second
	serverPatience = 5 * time.Second

	maxBody     = 256 << 10 // of a request that is reported
	maxRequests = 1000      // reported between two looks; the newest are kept
	maxFiles    = 20_000
)

// request is a request in flight.
type request struct {
	adapter.Request
	kind    string // the protocol's resource type
	top     bool   // for the top frame's document
	worker  bool   // for a worker's script, whose arrival only the worker hears of
	status  int
	version string // of a file from our own server
}

// scripted reports whether a script or a form made the request on purpose.
func (r *request) scripted() bool {
	return slices.Contains([]string{"XHR", "Fetch", "Ping", "EventSource"}, r.kind) || r.kind == "Document" && !r.top || r.Method != http.MethodGet
}

// fetchedByBrowser reports whether only this side can hold the clock for it.
func (r *request) fetchedByBrowser() bool {
	return slices.Contains([]string{"Script", "Stylesheet", "Font", "Image", "Document"}, r.kind) && !r.top && !r.worker
}

// network follows a run's requests.
type network struct {
	tab       *tab
	site      *site
	incidents *incidents
	offline   bool
	changed   chan struct{}
	imports   atomic.Bool // our server has sent this run a file that calls import()

	mu       sync.Mutex
	inFlight map[string]*request
	slow     map[string]bool // files that have outlasted our patience
	stirred  bool            // a file has been asked for since the last wait
	status   int             // of the top document
	made     []adapter.Request
	loaded   map[string]loadedFile // not yet digested, by path
}

type loadedFile struct{ requestID, url, version string }

type requestEvent struct {
	RequestID, LoaderID, FrameID, Type string
	Request                            struct {
		URL, Method, PostData string
		HasPostData           bool
		Headers               map[string]string
	}
	Response struct {
		Status  int
		Headers map[string]string
	}

	ErrorText, BlockedReason string
	Canceled                 bool
	CorsErrorStatus          struct{ CorsError string }
}

func watchNetwork(t *tab, incidents *incidents, offline bool) *network {
	n := &network{
		tab: t, site: t.pool.site, incidents: incidents, offline: offline, changed: make(chan struct{}, 1),
		inFlight: map[string]*request{}, slow: map[string]bool{}, loaded: map[string]loadedFile{},
	}
	locked := func(handle func(requestEvent)) func(requestEvent) {
		return func(e requestEvent) {
			n.mu.Lock()
			defer n.mu.Unlock()
			if n.inFlight[e.RequestID] != nil || e.Request.URL != "" {
				handle(e)
				signal(n.changed)
			}
		}
	}
	on(t, "Network.requestWillBeSent", locked(n.sent))
	on(t, "Network.responseReceived", locked(n.answered))
	on(t, "Network.loadingFinished", locked(n.finished))
	on(t, "Network.loadingFailed", locked(n.failed))
	return n
}

func (n *network) sent(e requestEvent) {
	if !strings.HasPrefix(e.Request.URL, "http") {
		return
	}
	r := &request{
		Request: adapter.Request{Method: e.Request.Method, URL: e.Request.URL, Body: e.Request.PostData, Header: map[string]string{}},
		kind:    e.Type,
		top:     e.Type == "Document" && e.FrameID == n.tab.frameID,
	}
	r.BodyUnread = e.Request.HasPostData && r.Body == ""
	for name, value := range e.Request.Headers {
		r.Header[strings.ToLower(name)] = value
	}
	if e.Type == "Preflight" || r.Method == http.MethodOptions {
		return
	}
	if r.scripted() || r.top && n.status != 0 {
		n.made = append(n.made[max(0, len(n.made)+1-maxRequests):], r.Request)
	}
	if e.LoaderID == "" && n.site.serves(r.URL) {
		n.loaded[withoutQuery(n.site.relative(r.URL))] = loadedFile{requestID: e.RequestID, url: r.URL}
	}
	r.worker = e.LoaderID == ""
	n.inFlight[e.RequestID] = r
	n.stirred = n.stirred || r.fetchedByBrowser() && !n.slow[withoutQuery(r.URL)] && !isDecoration(r)
	if !n.site.foreign(r.URL) && !n.site.serves(r.URL) {
		n.noteWrite(r)
	}
}

func (n *network) noteWrite(r *request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		n.incidents.note(adapter.IncidentServerWrite, "the game sent a "+r.Method+" request", withoutQuery(r.URL))
	}
}

func (n *network) answered(e requestEvent) {
	r := n.inFlight[e.RequestID]
	r.status, r.version = e.Response.Status, e.Response.Headers[versionHeader]
	if e.Response.Headers[importsHeader] != "" {
		n.imports.Store(true)
	}
	if r.top {
		n.status = r.status
	}
	if r.status >= 400 {
		n.noteFailure(r, fmt.Sprintf("HTTP %d", r.status))
	}
	// Someone else's server counts as written to only once it has been reached.
	if n.site.foreign(r.URL) {
		n.noteWrite(r)
	}
}

func (n *network) finished(e requestEvent) {
	r := n.inFlight[e.RequestID]
	delete(n.inFlight, e.RequestID)
	n.keepFile(e.RequestID, r)
}

func (n *network) failed(e requestEvent) {
	r := n.inFlight[e.RequestID]
	delete(n.inFlight, e.RequestID)
	switch {
	case r.status >= 400: // already noted
	case e.Canceled || e.ErrorText == "net::ERR_ABORTED":
		n.keepFile(e.RequestID, r) // as when a player has buffered enough
	case e.CorsErrorStatus.CorsError != "":
		n.noteFailure(r, "refused by CORS: "+e.CorsErrorStatus.CorsError)
		// Unless a preflight stopped it, it was sent, and only its answer was refused.
		if !strings.Contains(e.CorsErrorStatus.CorsError, "Preflight") {
			n.noteWrite(r)
		}
	default:
		n.noteFailure(r, e.ErrorText)
	}
}

func (n *network) keepFile(id string, r *request) {
	isData := r.scripted() && r.kind != "Document" && path.Ext(withoutQuery(n.site.relative(r.URL))) == ""
	if r.status/100 == 2 && r.Method == http.MethodGet && !isData && !isDecoration(r) && n.site.owns(r.URL) && len(n.loaded) < maxFiles {
		name := withoutQuery(n.site.relative(r.URL))
		n.loaded[name] = loadedFile{id, r.URL, cmp.Or(n.loaded[name].version, r.version)}
	}
}

// isDecoration reports whether the browser, or a dev server, wanted the file
// rather than the game.
func isDecoration(r *request) bool {
	file := withoutQuery(r.URL)
	return r.kind == "Other" && slices.Contains([]string{".ico", ".png", ".svg"}, path.Ext(file)) || r.kind == "Manifest" ||
		strings.HasSuffix(file, "/favicon.ico") || strings.HasSuffix(file, "/@vite/client")
}

func (n *network) noteFailure(r *request, reason string) {
	if isDecoration(r) {
		return
	}
	in := adapter.Incident{
		Kind:     adapter.IncidentFailedLoad,
		Text:     fmt.Sprintf("%s %s failed: %s", r.Method, n.site.relative(withoutQuery(r.URL)), reason),
		Source:   n.site.relative(withoutQuery(r.URL)),
		Foreign:  n.site.foreign(r.URL),
		Resource: resourceOf(r),
		Dropped:  strings.HasPrefix(reason, "net::ERR_CONNECTION_") || reason == "net::ERR_EMPTY_RESPONSE",
	}
	if r.status >= 400 {
		in.Status = r.status
	}
	if n.offline && !isLoopback(r.URL) {
		in.Kind, in.Text = adapter.IncidentBlocked, "a request beyond loopback was blocked in offline mode"
	}
	if n.site.serves(r.URL) && n.tab.pool.server.withholds(r.URL) {
		in.Kind, in.Text = adapter.IncidentBlocked, withheld
	}
	n.incidents.add(in)
}

const withheld = "Playwitness serves no hidden file, not its config, and no file outside the game's folder. " +
	"Copy the file into the folder, or serve the game yourself and name its URL"

// resourceOf also goes by the file's name, since engines fetch their assets as data.
func resourceOf(r *request) adapter.Resource {
	mediaType, _ := typeOf(withoutQuery(r.URL))
	switch {
	case r.kind == "Script" || mediaType == "application/wasm":
		return adapter.ResourceScript
	case r.kind == "Image" || strings.HasPrefix(mediaType, "image/"):
		return adapter.ResourceImage
	case r.kind == "Media" || strings.HasPrefix(mediaType, "audio/"):
		return adapter.ResourceSound
	}
	return ""
}

func withoutQuery(address string) string {
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		return address[:i]
	}
	return address
}

// wait holds the clock for the files in flight, and reports whether any have
// been asked for since the last call.
func (n *network) wait(ctx context.Context, since time.Time) (bool, error) {
	for {
		deadline, stirred := n.nextDeadline(since)
		if deadline.IsZero() {
			return stirred, nil
		}
		select {
		case <-n.changed:
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
			return false, ctx.Err()
		case <-n.tab.life.Done():
			return false, context.Cause(n.tab.life)
		}
	}
}

// nextDeadline gives up on the files that are late, and returns when the next
// will be. If none is awaited, it returns zero and takes the stirred mark.
func (n *network) nextDeadline(since time.Time) (next time.Time, stirred bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.inFlight {
		file := withoutQuery(r.URL)
		if !r.fetchedByBrowser() || n.slow[file] {
			continue
		}
		deadline := since.Add(serverPatience)
		if n.site.serves(r.URL) {
			deadline = since.Add(localPatience)
		}
		if time.Now().After(deadline) {
			n.slow[file] = true
			n.incidents.note(adapter.IncidentUncontrolled, "the clock went on without waiting for a file", file)
		} else if next.IsZero() || deadline.Before(next) {
			next = deadline
		}
	}
	if next.IsZero() {
		stirred, n.stirred = n.stirred, false
	}
	return next, stirred
}

func (n *network) anyInFlight(match func(*request) bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(n.inFlight)), match)
}

// busy reports whether the game is waiting for any file of its own.
func (n *network) busy() bool {
	return n.anyInFlight(func(r *request) bool {
		return r.fetchedByBrowser() || r.kind != "Media" && !r.worker && n.site.serves(r.URL)
	})
}

// awaitsDocument reports whether the top frame waits for its server.
func (n *network) awaitsDocument() bool {
	return n.anyInFlight(func(r *request) bool { return r.top && r.status == 0 })
}

func (n *network) documentStatus() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.status
}

// takeRequests returns the requests made since the last call, and those of
// the game's scripts that are still unanswered.
func (n *network) takeRequests() (made, pending []adapter.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.inFlight {
		if r.scripted() && r.status == 0 && r.kind != "Ping" {
			pending = append(pending, r.Request)
		}
	}
	slices.SortFunc(pending, func(a, b adapter.Request) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Method, b.Method))
	})
	made, n.made = n.made, nil
	return made, pending
}

func (n *network) takeLoaded() map[string]loadedFile {
	n.mu.Lock()
	defer n.mu.Unlock()
	loaded := n.loaded
	n.loaded = map[string]loadedFile{}
	return loaded
}
