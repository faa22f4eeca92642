package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter/adaptertest"
)

func TestConformTellsABrokenRuleFromAGameThatCouldNotBePlayed(t *testing.T) {
	kept := adaptertest.Result{Rule: "traits", Outcome: adaptertest.Kept}
	skipped := adaptertest.Result{Rule: "keys", Outcome: adaptertest.NotChecked}
	crashed := adaptertest.Result{Rule: "delivered", Outcome: adaptertest.GameFailed}
	absent := adaptertest.Result{Rule: "open", Outcome: adaptertest.Broken}
	broken := adaptertest.Result{Rule: "events", Outcome: adaptertest.Broken, Demand: "Once.", Detail: "twice\x1b\nkept"}

	assert.NoError(t, conformExit([]adaptertest.Result{kept, skipped}))
	assert.Equal(t, exitNotDone, conformExit([]adaptertest.Result{kept, absent, skipped}))
	assert.Equal(t, exitNotDone, conformExit([]adaptertest.Result{crashed, kept}))
	assert.Equal(t, exitGameFailed, conformExit([]adaptertest.Result{crashed, broken}))
	assert.Equal(t, "kept         traits\nbroken       events: twice kept\n             The rule: Once.\n",
		conformText([]adaptertest.Result{kept, broken}))
}
