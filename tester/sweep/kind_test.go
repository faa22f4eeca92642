package sweep_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/sweep/internal/oracle"
)

func TestEveryOracleHasAConstantAndARowInTheDocs(t *testing.T) {
	constants, err := os.ReadFile("kind.go")
	require.NoError(t, err)
	docs, err := os.ReadFile("../../docs/sweep.md")
	require.NoError(t, err)
	for _, o := range oracle.All() {
		assert.Contains(t, string(constants), `Kind = "`+string(o.Kind)+`"`)
		assert.Contains(t, string(docs), "\n| `"+string(o.Kind)+"` | "+string(o.Severity))
	}
}
