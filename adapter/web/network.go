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

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

const (
	// How long the clock waits for a file; patience in internal/agent/time/holds.js.
	localPatience  = 30 * time.Second
	serverPatience = 5 * time.Second

	maxBody     = 256 << 10 // of a request that is reported
	maxRequests = 1000      // reported between two looks; the newest are kept
	maxFiles    = 20_000
)

// request is a request in flight.
type request struct {
	adapter.Request
	id      cdpnetwork.RequestID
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
	tab       *chrome.Tab
	top       cdp.FrameID
	site      *site.Site
	server    *site.Server // nil for a game at a URL
	incidents *incidents
	offline   bool
	changed   chan struct{}
	imports   atomic.Bool // our server has sent this run a file that calls import()

	mu       sync.Mutex
	inFlight map[cdpnetwork.RequestID]*request
	slow     map[string]bool // files that have outlasted our patience
	stirred  bool            // a file has been asked for since the last wait
	status   int             // of the top document
	made     []adapter.Request
	loaded   map[string]loadedFile // not yet digested, by path
	// truncated are the senses from which a limit has dropped something.
	truncated adapter.Sense
}

// loadedFile is what it takes to digest a file that the game has loaded.
type loadedFile struct {
	url string
	// version is that of a file from our own server.
	version string
	// requestID is set if the browser got the whole file, and so may still have it.
	requestID cdpnetwork.RequestID
}

func watchNetwork(t *chrome.Tab, from *shared, incidents *incidents) *network {
	n := &network{
		tab: t, top: t.TopFrame(), site: from.site, server: from.server, offline: from.opts.Offline,
		incidents: incidents, changed: make(chan struct{}, 1),
		inFlight: map[cdpnetwork.RequestID]*request{}, slow: map[string]bool{}, loaded: map[string]loadedFile{},
	}
	chrome.On(t, cdpnetwork.RequestWillBeSent, n.sent)
	chrome.On(t, cdpnetwork.ResponseReceived, func(e cdpnetwork.EventResponseReceived) {
		n.update(e.RequestID, func(r *request) { n.answered(r, e.Response) })
	})
	chrome.On(t, cdpnetwork.LoadingFinished, func(e cdpnetwork.EventLoadingFinished) { n.update(e.RequestID, n.finished) })
	chrome.On(t, cdpnetwork.LoadingFailed, func(e cdpnetwork.EventLoadingFailed) {
		n.update(e.RequestID, func(r *request) { n.failed(r, e) })
	})
	return n
}

// update changes a request in flight, if it is one that we follow.
func (n *network) update(id cdpnetwork.RequestID, change func(*request)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r := n.inFlight[id]; r != nil {
		change(r)
		signal(n.changed)
	}
}

func (n *network) sent(e cdpnetwork.EventRequestWillBeSent) {
	if !strings.HasPrefix(e.Request.URL, "http") || e.Type == "Preflight" || e.Request.Method == http.MethodOptions {
		return
	}
	r := &request{Request: readRequest(e.Request), id: e.RequestID, kind: string(e.Type), worker: e.LoaderID == ""}
	r.top = r.kind == "Document" && e.FrameID == n.top
	n.mu.Lock()
	defer n.mu.Unlock()
	defer signal(n.changed)
	n.inFlight[r.id] = r
	if r.scripted() || r.top && n.status != 0 {
		n.keepRequest(r.Request)
	}
	if r.worker && n.site.Serves(r.URL) {
		n.loaded[n.fileName(r)] = loadedFile{url: r.URL}
	}
	n.stirred = n.stirred || r.fetchedByBrowser() && !n.slow[site.WithoutQuery(r.URL)] && !isDecoration(r)
	if !n.site.Foreign(r.URL) && !n.site.Serves(r.URL) {
		n.noteWrite(r)
	}
}

func readRequest(sent *cdpnetwork.Request) adapter.Request {
	r := adapter.Request{Method: sent.Method, URL: sent.URL, Header: map[string]string{}}
	for name, value := range sent.Headers {
		r.Header[strings.ToLower(name)] = fmt.Sprint(value)
	}
	var body []byte
	for _, part := range sent.PostDataEntries {
		if part.Bytes == nil { // a file or a blob, which the browser does not pass on
			body = nil
			break
		}
		body = append(body, part.Bytes...)
	}
	r.Body, r.BodyUnread = string(body), sent.HasPostData && len(body) == 0
	return r
}

func (n *network) keepRequest(r adapter.Request) {
	if len(n.made) == maxRequests {
		n.made = n.made[1:]
		n.truncated |= adapter.SensePage
	}
	n.made = append(n.made, r)
}

func (n *network) noteWrite(r *request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		n.incidents.note(adapter.IncidentServerWrite, "the game sent a "+r.Method+" request", site.WithoutQuery(r.URL))
	}
}

func (n *network) answered(r *request, response *cdpnetwork.Response) {
	r.status = int(response.Status)
	r.version, _ = response.Headers[site.VersionHeader].(string)
	if response.Headers[site.ImportsHeader] != nil {
		n.imports.Store(true)
	}
	// A file counts as loaded from here. Music is streamed as it plays, so how much
	// of it has come by a given frame differs from run to run.
	n.keepFile(r, false)
	if r.top {
		n.status = r.status
	}
	if r.status >= 400 {
		n.noteFailure(r, fmt.Sprintf("HTTP %d", r.status))
	}
	// Someone else's server counts as written to only once it has been reached.
	if n.site.Foreign(r.URL) {
		n.noteWrite(r)
	}
}

func (n *network) finished(r *request) {
	delete(n.inFlight, r.id)
	n.keepFile(r, r.status != http.StatusPartialContent)
}

func (n *network) failed(r *request, e cdpnetwork.EventLoadingFailed) {
	delete(n.inFlight, r.id)
	switch {
	case r.status >= 400: // already noted
	case e.Canceled || e.ErrorText == "net::ERR_ABORTED": // as when a player has buffered enough
	case e.CorsErrorStatus != nil:
		reason := string(e.CorsErrorStatus.CorsError)
		n.noteFailure(r, "refused by CORS: "+reason)
		// Unless a preflight stopped it, it was sent, and only its answer was refused.
		if !strings.Contains(reason, "Preflight") {
			n.noteWrite(r)
		}
	default:
		n.noteFailure(r, e.ErrorText)
	}
}

func (n *network) fileName(r *request) string { return site.WithoutQuery(n.site.Relative(r.URL)) }

// keepFile notes one of the game's own files for a digest. A part of a file has
// no digest of its own, since the next run may be sent another part.
func (n *network) keepFile(r *request, whole bool) {
	name := n.fileName(r)
	isData := r.scripted() && r.kind != "Document" && path.Ext(name) == ""
	if r.status/100 != 2 || r.Method != http.MethodGet || isData || isDecoration(r) || !n.site.Owns(r.URL) {
		return
	}
	file, known := n.loaded[name]
	if !known && len(n.loaded) >= maxFiles {
		n.truncated |= adapter.SenseFiles
		return
	}
	file.url, file.version = r.URL, cmp.Or(file.version, r.version)
	if whole {
		file.requestID = r.id
	}
	n.loaded[name] = file
}

// isDecoration reports whether the browser, or a dev server, wanted the file
// rather than the game.
func isDecoration(r *request) bool {
	file := site.WithoutQuery(r.URL)
	return r.kind == "Other" && slices.Contains([]string{".ico", ".png", ".svg"}, path.Ext(file)) || r.kind == "Manifest" ||
		strings.HasSuffix(file, "/favicon.ico") || strings.HasSuffix(file, "/@vite/client")
}

func (n *network) noteFailure(r *request, reason string) {
	if isDecoration(r) {
		return
	}
	in := adapter.Incident{
		Kind:     adapter.IncidentFailedLoad,
		Text:     fmt.Sprintf("%s %s failed: %s", r.Method, n.site.Relative(site.WithoutQuery(r.URL)), reason),
		Source:   n.site.Relative(site.WithoutQuery(r.URL)),
		Foreign:  n.site.Foreign(r.URL),
		Resource: resourceOf(r),
		Dropped:  strings.HasPrefix(reason, "net::ERR_CONNECTION_") || reason == "net::ERR_EMPTY_RESPONSE",
	}
	if r.status >= 400 {
		in.Status = r.status
	}
	if n.offline && !site.IsLoopback(r.URL) {
		in.Kind, in.Text = adapter.IncidentBlocked, "a request beyond loopback was blocked in offline mode"
	}
	if n.site.Serves(r.URL) && n.server.Withholds(r.URL) {
		in.Kind, in.Text = adapter.IncidentBlocked, site.WithheldAdvice
	}
	n.incidents.add(in)
}

// resourceOf also goes by the file's name, since engines fetch their assets as data.
func resourceOf(r *request) adapter.Resource {
	mediaType := site.MediaType(site.WithoutQuery(r.URL))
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
		case <-n.tab.Done():
			return false, n.tab.Err()
		}
	}
}

// nextDeadline gives up on the files that are late, and returns when the next
// will be. If none is awaited, it returns zero and takes the stirred mark.
func (n *network) nextDeadline(since time.Time) (next time.Time, stirred bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.inFlight {
		file := site.WithoutQuery(r.URL)
		if !r.fetchedByBrowser() || n.slow[file] {
			continue
		}
		deadline := since.Add(serverPatience)
		if n.site.Serves(r.URL) {
			deadline = since.Add(localPatience)
		}
		if time.Now().After(deadline) {
			n.slow[file] = true
			n.incidents.add(adapter.Incident{
				Kind: adapter.IncidentUncontrolled, Text: "the clock went on without waiting for a file",
				Source: n.site.Relative(file), Foreign: n.site.Foreign(file), Hinders: !n.site.Foreign(file) || !tracker.MatchString(file),
			})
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
		return r.fetchedByBrowser() || r.kind != "Media" && !r.worker && n.site.Serves(r.URL)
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

// takeTruncated returns those of the wanted senses that lack something. Requests
// are reported once, but a file that was dropped is missing for the rest of the run.
func (n *network) takeTruncated(want adapter.Sense) adapter.Sense {
	n.mu.Lock()
	defer n.mu.Unlock()
	truncated := n.truncated & want
	n.truncated &^= want & adapter.SensePage
	return truncated
}
