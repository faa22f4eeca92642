package mcp

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualGivesEveryToolWithItsAnnotation(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/mcp.md")
	require.NoError(t, err)
	for _, tool := range allTools(t) {
		marked := "Adds"
		switch hints := tool.Annotations; {
		case hints.ReadOnlyHint:
			marked = "Reads"
		case *hints.DestructiveHint:
			marked = "Deletes"
		case *hints.OpenWorldHint:
			marked = "Reaches outside"
		}
		row := "(?m)^\\|[^|]*`" + tool.Name + "`[^|]*\\|[^|]*\\| " + marked + " \\|"
		assert.Regexp(t, row, string(manual))
	}
}
