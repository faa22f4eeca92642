package web

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

// No test can reach someone else's server, so these feed in the browser's events.
func foreignRequest(method, kind string) (*network, requestEvent) {
	s := &site{url: &url.URL{Scheme: "https", Host: "www.game.example"}}
	c := &incidents{site: s}
	n := &network{tab: &tab{window: &window{}}, site: s, incidents: c, inFlight: map[string]*request{}}
	e := requestEvent{RequestID: "1", LoaderID: "1", Type: kind}
	e.Request.Method, e.Request.URL = method, "https://other.example/a"
	n.sent(e)
	return n, e
}

func TestAPostWhoseAnswerIsRefusedHasStillWritten(t *testing.T) {
	for refusal, want := range map[string]bool{"MissingAllowOriginHeader": true, "PreflightMissingAllowOriginHeader": false} {
		n, e := foreignRequest("POST", "Fetch")
		e.CorsErrorStatus.CorsError = refusal
		n.failed(e)
		_, wrote := n.incidents.find(func(in adapter.Incident) bool { return in.Kind == adapter.IncidentServerWrite })
		assert.Equal(t, want, wrote, refusal)
	}
}

func TestAWrongURLOnACDNExcusesNothing(t *testing.T) {
	for status, want := range map[int]bool{404: false, 503: true} {
		n, e := foreignRequest("GET", "Script")
		e.Response.Status = status
		n.answered(e)
		assert.Equal(t, want, n.incidents.excused("ReferenceError: Engine is not defined"), status)
	}
}

func TestAGameOwnsItsDomain(t *testing.T) {
	s := &site{url: &url.URL{Scheme: "https", Host: "www.game.example"}}
	s.redirected.Store(&url.URL{Scheme: "https", Host: "play.example"})
	for host, want := range map[string]bool{"game.example": false, "cdn.game.example": false, "cdn.play.example": false, "endgame.example": true} {
		assert.Equal(t, want, s.foreign("https://"+host+"/a.js"), host)
	}
}
