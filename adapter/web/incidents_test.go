package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

func emptyIncidents(t *testing.T) *incidents {
	t.Helper()
	where, err := site.Locate("https://www.game.example")
	require.NoError(t, err)
	return newIncidents(where, nil)
}

func countKinds(list []adapter.Incident) map[adapter.IncidentKind]int {
	counts := map[adapter.IncidentKind]int{}
	for _, in := range list {
		counts[in.Kind]++
	}
	return counts
}

func TestALimitOnIncidentsEndsInAnOverflow(t *testing.T) {
	const failed, overflow = adapter.IncidentFailedLoad, adapter.IncidentOverflow
	numbered := func(i int) string { return fmt.Sprint("tile ", i) }
	distinct := func(i int) string { return strings.Repeat("a", i%100) + strings.Repeat("b", i/100) }
	for name, c := range map[string]struct {
		text    func(int) string
		count   int
		foreign bool
		want    map[adapter.IncidentKind]int
	}{
		"at the limit":             {distinct, maxIncidents - 1, false, map[adapter.IncidentKind]int{failed: maxIncidents}},
		"past it":                  {distinct, maxIncidents, false, map[adapter.IncidentKind]int{failed: maxIncidents, overflow: 1}},
		"only the numbers differ":  {numbered, 2 * maxIncidents, false, map[adapter.IncidentKind]int{failed: maxVariants + 1, overflow: 1}},
		"none could be the game's": {distinct, 2 * maxIncidents, true, map[adapter.IncidentKind]int{failed: maxIncidents + 1}},
	} {
		t.Run(name, func(t *testing.T) {
			list := emptyIncidents(t)
			for i := range c.count {
				list.add(adapter.Incident{Kind: failed, Text: c.text(i), Foreign: c.foreign})
			}
			list.add(adapter.Incident{Kind: failed, Text: "the last"})
			assert.Equal(t, c.want, countKinds(list.take()))
			assert.Empty(t, list.take())
		})
	}
}

func TestTooManyDialogsEndInAnOverflow(t *testing.T) {
	list := emptyIncidents(t)
	for range maxDialogs + 1 {
		list.answer("alert", "hello", "")
	}
	assert.Equal(t, map[adapter.IncidentKind]int{adapter.IncidentDialog: maxDialogs, adapter.IncidentOverflow: 1}, countKinds(list.take()))
}

func TestAHandledRejectionDoesNotHideItsUnhandledTwin(t *testing.T) {
	list, rejected := emptyIncidents(t), adapter.Incident{Kind: adapter.IncidentError, Text: "Error: no"}
	list.addRevocable(rejected, 1)
	list.addRevocable(rejected, 2)
	list.revoke(1)
	assert.Equal(t, []adapter.Incident{rejected}, list.take())
	list.addRevocable(rejected, 3)
	list.revoke(3)
	assert.Empty(t, list.take())
}
