package mockapi

import (
	"net/http"
	"testing"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
)

// Key is a key for tests. No provider's keys look like it, so it is removed
// from an error only by a backend that knows it.
const Key = "dummy-0123456789abcdef"

// Serve starts a server for the length of a test.
func Serve(tb testing.TB, h Handler, models ...string) *Server {
	tb.Helper()
	s := Start(h, models...)
	tb.Cleanup(s.Close)
	return s
}

// Harness connects the conformance suite to the backend that connect returns
// for a server's URL, which is to use Key.
func Harness(tb testing.TB, connect func(url string) backend.ModelBackend) backendtest.Harness {
	tb.Helper()
	return backendtest.Harness{Key: Key, New: func(p backendtest.Provider) backend.ModelBackend {
		return connect(Serve(tb, func(r Request) Response {
			return translate(r, p(backendtest.Call{Text: r.Text(), Pictures: r.Images()}))
		}).URL)
	}}
}

func translate(req Request, r backendtest.Response) Response {
	res := Response{Text: r.Text, Usage: &r.Usage, Cut: r.Fault == backendtest.FaultCut}
	switch r.Fault {
	case backendtest.FaultLength:
		res.Stop = Length
	case backendtest.FaultRefusal:
		res.Stop = Refusal
	case backendtest.FaultBusy:
		return Fail(http.StatusTooManyRequests, "rate_limit_error", r.Text)
	case backendtest.FaultDown:
		return Fail(http.StatusServiceUnavailable, "api_error", r.Text)
	case backendtest.FaultBadKey:
		return Fail(http.StatusUnauthorized, "authentication_error", r.Text)
	case backendtest.FaultNoImages:
		return Fail(http.StatusBadRequest, "invalid_request_error", "This model does not support image input. "+r.Text)
	case backendtest.FaultNoQuota:
		if req.Header.Get("Anthropic-Version") != "" {
			return Fail(http.StatusBadRequest, "invalid_request_error", "Your credit balance is too low. "+r.Text)
		}
		return Fail(http.StatusTooManyRequests, "insufficient_quota", r.Text)
	}
	return res
}
