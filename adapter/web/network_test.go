package web

import (
	"testing"

	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

// No test can reach someone else's server, so these feed in the browser's events.
func foreignRequest(t *testing.T, method string, kind cdpnetwork.ResourceType) (*network, *request) {
	t.Helper()
	incidents := emptyIncidents(t)
	n := &network{site: incidents.site, incidents: incidents, inFlight: map[cdpnetwork.RequestID]*request{}}
	n.sent(cdpnetwork.EventRequestWillBeSent{
		RequestID: "1", LoaderID: "1", Type: kind, Request: &cdpnetwork.Request{Method: method, URL: "https://other.example/a"},
	})
	return n, n.inFlight["1"]
}

func TestAPostWhoseAnswerIsRefusedHasStillWritten(t *testing.T) {
	for refusal, want := range map[string]bool{"MissingAllowOriginHeader": true, "PreflightMissingAllowOriginHeader": false} {
		n, r := foreignRequest(t, "POST", "Fetch")
		n.failed(r, cdpnetwork.EventLoadingFailed{CorsErrorStatus: &cdpnetwork.CorsErrorStatus{CorsError: cdpnetwork.CorsError(refusal)}})
		_, wrote := n.incidents.find(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentServerWrite })
		assert.Equal(t, want, wrote, refusal)
	}
}

func TestAWrongURLOnACDNExcusesNothing(t *testing.T) {
	for status, want := range map[int]bool{404: false, 503: true} {
		n, r := foreignRequest(t, "GET", "Script")
		n.answered(r, &cdpnetwork.Response{Status: int64(status)})
		assert.Equal(t, want, n.incidents.excused("ReferenceError: Engine is not defined"), status)
	}
}

func TestDroppedRequestsAreReportedOnce(t *testing.T) {
	n, _ := foreignRequest(t, "GET", "Fetch")
	for range maxRequests - 1 {
		n.keepRequest(adapter.Request{})
	}
	assert.Zero(t, n.takeTruncated(adapter.SensePage))
	n.keepRequest(adapter.Request{})
	assert.Zero(t, n.takeTruncated(adapter.SenseText), "nobody has looked at the requests")
	assert.Equal(t, adapter.SensePage, n.takeTruncated(adapter.SensePage))
	assert.Zero(t, n.takeTruncated(adapter.SensePage))
}
