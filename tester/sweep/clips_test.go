package sweep_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/tester/internal/clip"
	"github.com/playwitness/playwitness/tester/sweep"
)

func TestEachFindingsClipSurvivesAMerge(t *testing.T) {
	t.Parallel()
	project, game := t.TempDir(), &adaptertest.Fake{OnStep: func(_ context.Context, _ int, s adapter.Step, obs *adapter.Observation) error {
		if slices.Contains(s.Inputs, adapter.Input{Kind: adapter.InputAction, Name: "wave", Down: true}) {
			obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError, Text: "no hands"}}
		}
		return nil
	}}
	merged, err := sweep.Merge(shardsOf(t, game, sweep.Options{Seeds: 1, Steps: 60, Conditions: []string{"none"}, Clips: true}, 2), sweep.MergeOptions{Project: project})
	require.NoError(t, err)
	require.NotEmpty(t, merged.Findings)
	for _, f := range merged.Findings {
		gif, err := os.ReadFile(filepath.Join(project, f.Clip))
		require.NoError(t, err, f.ClipNote)
		assert.Regexp(t, "s: wave", clip.Captions(gif))
		assert.Contains(t, merged.Markdown(), "(<"+f.Clip+">)")
	}
	page, err := os.ReadFile(filepath.Join(project, merged.Dir, "report.html"))
	require.NoError(t, err)
	assert.Contains(t, string(page), "data:image/gif")

	for _, f := range swept(t, game, sweep.Options{Seeds: 1, Steps: 1, Conditions: []string{"none"}, Project: project}).Findings {
		assert.Empty(t, f.Clip+f.ClipNote, "a sweep that asks for no clips shows none of an earlier build")
	}
}
