package request

import (
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

const (
	maxKept = 10_000
	// manyRequests in one reading of a truncated page may mean that the adapter dropped
	// some. With fewer, it was the elements that did not fit.
	manyRequests = 100
)

// Log holds the requests of one run. The zero value is empty.
type Log struct {
	All []adapter.Request
	// Cut is set if the game made more requests than the log has.
	Cut bool
}

// Add takes the requests out of an observation.
func (l *Log) Add(obs adapter.Observation) {
	if obs.Page == nil {
		return
	}
	made, room := obs.Page.Requests, maxKept-len(l.All)
	l.Cut = l.Cut || len(made) > room || obs.Truncated.Has(adapter.SensePage) && len(made) >= manyRequests
	l.All = append(l.All, made[:min(room, len(made))]...)
}

// Has reports whether the game made a request to the address, with any query.
func (l *Log) Has(address string) bool {
	return slices.ContainsFunc(l.All, func(req adapter.Request) bool { return withoutQuery(req.URL) == address })
}

// Endpoint names a request without its query, which differs from one long poll to the next.
func Endpoint(req adapter.Request) string { return req.Method + " " + withoutQuery(req.URL) }

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}
