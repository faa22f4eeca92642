// Package routetest runs a project's routes in a Go test.
package routetest

import (
	"testing"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/tester/route"
)

// Run runs the routes on a game, and fails the test unless they pass. An
// inconclusive route fails it too, and so does a project with no routes. The
// report is logged if any route is not the same, and is returned.
func Run(tb testing.TB, game adapter.GameAdapter, opts route.RunOptions) *route.Report {
	tb.Helper()
	report, err := route.Run(tb.Context(), game, opts)
	if err != nil {
		tb.Fatalf("run the routes: %v", err)
		return report
	}
	if !report.Passed() {
		tb.Errorf("\n%s", report.Text())
		return report
	}
	for _, result := range report.Routes {
		if result.Status != route.Same {
			tb.Logf("\n%s", report.Text())
			break
		}
	}
	return report
}
