package workspace_test

import (
	"bytes"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/mockapi"
	"github.com/playwitness/playwitness/tester/check"
)

// judge stands in for a vision model. It knows one thing: asked about the
// background, it looks at the picture's left edge for more than one colour.
func judge(r mockapi.Request) mockapi.Response {
	img, _, err := image.Decode(bytes.NewReader(r.Images()[0]))
	if err != nil {
		return mockapi.Say("SCORE: cannot tell")
	}
	flat := true
	for y := range img.Bounds().Dy() {
		flat = flat && img.At(5, y) == img.At(5, 0)
	}
	if flat && strings.Contains(r.Text(), "background") {
		return mockapi.Say("SCORE: 2\nISSUE: the background is one flat colour")
	}
	return mockapi.Say("SCORE: 5")
}

// checkSlots checks a copy of the slots example with its own checklist.
func checkSlots(tb testing.TB, vars map[string]string) *check.Report {
	tb.Helper()
	project := tb.TempDir()
	require.NoError(tb, os.CopyFS(project, os.DirFS("../../../../examples/slots")))
	report, err := workspace.Check(tb.Context(), workspace.Options{
		Project: project,
		Vars:    vars,
		Model:   workspace.ModelOptions{Backend: "openai", Name: "judge", BaseURL: mockapi.Serve(tb, judge).URL + "/v1"},
	}, workspace.CheckOptions{})
	require.NoError(tb, err)
	for _, f := range report.Findings {
		assert.FileExists(tb, filepath.Join(project, f.Picture), f.Text)
	}
	return report
}

func TestTheWorkingSlotsBuildPasses(t *testing.T) {
	t.Parallel()
	report := checkSlots(t, nil)
	assert.Equal(t, check.Pass, report.Verdict, report.Text())
	assert.Equal(t, check.Tally{Passed: 11, Total: 11}, report.Functional)
	assert.Equal(t, check.Scores{Average: 5, Evaluations: 3}, report.Visual)
	assert.Empty(t, report.MissingHooks)
}

func TestSeededFaults(t *testing.T) {
	for _, tc := range []struct {
		fault, check string
		cause        check.Cause
		passed       int
		says         string
	}{
		{"wrong-theme", "every API call carries the theme", check.CauseGame, 10, `has "desert" in the JSON field "theme", not "abyss"`},
		{"console-error", "the console is clean", check.CauseGame, 10, "No sound is registered"},
		{"no-background", "idle screen", check.CauseGame, 11, "one flat colour"},
		{"unlabelled-fields", "sign up", check.CauseTest, 1, `add aria-label="Country"`},
	} {
		t.Run(tc.fault, func(t *testing.T) {
			t.Parallel()
			report := checkSlots(t, map[string]string{"fault": tc.fault})
			assert.Equal(t, check.Fail, report.Verdict)
			assert.Equal(t, tc.cause, report.Cause)
			assert.Equal(t, tc.passed, report.Functional.Passed)
			require.Len(t, report.Findings, 1, report.Text())
			assert.Equal(t, tc.check, report.Findings[0].Check)
			assert.Contains(t, report.Text(), tc.says)
		})
	}
}

// BenchmarkCheck measures the whole gate, with the launch and the browser's start.
func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		require.Equal(b, check.Pass, checkSlots(b, nil).Verdict)
	}
}
