package viewer

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/store"
)

// maxForm holds a memory of 1 MiB, whose line feeds take six bytes each in a form.
const maxForm = 8 << 20

type handler func(*visit) error

// endpoint is a page. Only post may change anything, and it needs the token.
type endpoint struct{ get, post handler }

// refusal is an error with the HTTP status that goes with it.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	case errors.Is(err, store.ErrBusy), errors.Is(err, store.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, errShutdown):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// ServeHTTP implements [http.Handler].
//
// Every page lies directly under the mount point and links to the others by
// relative addresses, so the last element of the path is all that it reads.
func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v.secure(w.Header())
	if err := v.admit(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	if mount, _, _ := strings.Cut(r.RequestURI, "?"); r.URL.Path == "" && mount != "" && !strings.HasSuffix(mount, "/") {
		redirect(w, "./"+path.Base(mount)+"/?"+r.URL.RawQuery)
		return
	}
	dir, name := path.Split(r.URL.Path)
	route, ok := v.routes[name]
	if !ok || slices.ContainsFunc(strings.Split(dir, "/"), isDots) {
		http.NotFound(w, r)
		return
	}
	visit := &visit{viewer: v, w: w, r: r}
	if err := v.dispatch(visit, route); err != nil {
		visit.fail(err)
	}
}

func isDots(element string) bool { return element == "." || element == ".." }

func (v *Viewer) dispatch(visit *visit, route endpoint) error {
	w, r := visit.w, visit.r
	switch {
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) && route.get != nil:
		visit.form = r.URL.Query()
		visit.Token = v.accept(visit.form.Get("token"))
		return route.get(visit)
	case r.Method == http.MethodPost && route.post != nil:
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		err := r.ParseForm()
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return refuse(http.StatusRequestEntityTooLarge, "the form is above the limit of %d MiB: go back, and shorten it", maxForm>>20)
		} else if err != nil {
			return refuse(http.StatusBadRequest, "the form cannot be read: %v", err)
		}
		visit.form = r.Form
		visit.Token = v.accept(visit.form.Get("token"))
		if visit.Token == "" {
			return refuse(http.StatusForbidden, "nothing was changed, because that needs this viewer's token: open the full address that it gave when it started")
		}
		return route.post(visit)
	}
	w.Header().Set("Allow", route.methods())
	return refuse(http.StatusMethodNotAllowed, "this address takes only %s", route.methods())
}

func (r endpoint) methods() string {
	var methods []string
	if r.get != nil {
		methods = append(methods, http.MethodGet, http.MethodHead)
	}
	if r.post != nil {
		methods = append(methods, http.MethodPost)
	}
	return strings.Join(methods, ", ")
}

// accept returns token if it is the right one. A page only ever repeats the
// token that its request brought. It is no cookie, since a browser would send
// that to every port of the machine, the game's own server included.
func (v *Viewer) accept(token string) string {
	if subtle.ConstantTimeCompare([]byte(token), []byte(v.opts.Token)) != 1 {
		return ""
	}
	return token
}

// admit keeps out other sites. The Host header gives away a site whose name was
// pointed at this machine, and the Origin header one that sends a form or a fetch.
func (v *Viewer) admit(r *http.Request) error {
	ours := isLoopback((&url.URL{Host: r.Host}).Hostname())
	origin := r.Header.Get("Origin")
	friendly := origin == "" || isOriginOf(origin, r.Host)
	for _, own := range v.opts.Origins {
		own = strings.TrimSuffix(own, "/")
		ours = ours || isOriginOf(own, r.Host)
		friendly = friendly || strings.EqualFold(own, origin)
	}
	switch {
	case !ours:
		return errors.New("the viewer does not answer to this Host: use a loopback address, or one of the host's Options.Origins")
	case !friendly:
		return errors.New("the viewer takes no request from this Origin")
	}
	return nil
}

func isOriginOf(origin, host string) bool {
	return strings.EqualFold(origin, "http://"+host) || strings.EqualFold(origin, "https://"+host)
}

func isLoopback(name string) bool {
	addr, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && addr.IsLoopback()
}

func (v *Viewer) secure(h http.Header) {
	framers := strings.Join(append([]string{"'self'"}, v.opts.Origins...), " ")
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors "+framers)
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin") // under no-referrer, our own forms would have a null Origin
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
}

// redirect leaves a relative address relative. [http.Redirect] would resolve
// it against a path whose prefix may have been stripped.
func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}
