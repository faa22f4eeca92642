//go:build drills

package love

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/sweep"
)

func TestDrillASweepWithDefaultSettings(t *testing.T) {
	for flag, want := range map[string][]sweep.Kind{"--bug": {sweep.Crash}, "--no-bug": nil} {
		rep, err := sweep.Run(t.Context(), start(t, ".", flag), sweep.Options{})
		require.NoError(t, err)
		var found []sweep.Kind
		for _, f := range rep.Findings {
			found = append(found, f.Kind)
			t.Log(f.Title, f.Repro.Words)
		}
		assert.Equal(t, want, found)
		assert.Empty(t, rep.Reason)
		t.Logf("%s: %d steps, %d in all, in %.0f s", flag, rep.Steps, rep.TotalSteps, rep.WallSeconds)
	}
}
