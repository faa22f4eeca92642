package check_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/check"
)

// The file is as version 1 wrote it, and never changes.
func TestAStoredReportOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/report-v1.json")
	require.NoError(t, err)
	var report check.Report
	require.NoError(t, json.Unmarshal(stored, &report))
	again, err := json.Marshal(report)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))
	assert.Contains(t, report.Text(), "the background is one flat colour")
}
