// Package chattest drives a backend against the mock API, in the tests of every backend.
package chattest

import (
	"net/http"
	"testing"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/internal/mockapi"
)

// Harness connects the conformance suite to the backend that connect returns
// for a server's URL, which is to use [mockapi.Key].
func Harness(tb testing.TB, connect func(url string) backend.ModelBackend) backendtest.Harness {
	tb.Helper()
	return backendtest.Harness{Key: mockapi.Key, New: func(p backendtest.Provider) backend.ModelBackend {
		return connect(mockapi.Serve(tb, func(r mockapi.Request) mockapi.Response {
			return translate(r, p(backendtest.Call{Text: r.Text(), Pictures: r.Images()}))
		}).URL)
	}}
}

func translate(req mockapi.Request, r backendtest.Response) mockapi.Response {
	res := mockapi.Response{Text: r.Text, Usage: new(mockapi.Usage(r.Usage)), Cut: r.Fault == backendtest.FaultCut}
	switch r.Fault {
	case backendtest.FaultLength:
		res.Stop = mockapi.Length
	case backendtest.FaultRefusal:
		res.Stop = mockapi.Refusal
	case backendtest.FaultBusy:
		return mockapi.Fail(http.StatusTooManyRequests, "rate_limit_error", r.Text)
	case backendtest.FaultDown:
		return mockapi.Fail(http.StatusServiceUnavailable, "api_error", r.Text)
	case backendtest.FaultBadKey:
		return mockapi.Fail(http.StatusUnauthorized, "authentication_error", r.Text)
	case backendtest.FaultNoImages:
		return mockapi.Fail(http.StatusBadRequest, "invalid_request_error", "This model does not support image input. "+r.Text)
	case backendtest.FaultNoQuota:
		if req.Header.Get("Anthropic-Version") != "" {
			return mockapi.Fail(http.StatusBadRequest, "invalid_request_error", "Your credit balance is too low. "+r.Text)
		}
		return mockapi.Fail(http.StatusTooManyRequests, "insufficient_quota", r.Text)
	}
	return res
}
