package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/adapter"
)

func TestAFloodHidesNoOtherError(t *testing.T) {
	for name, raise := range map[string]string{
		"logged":   `console.log(text); console.error(text)`,
		"thrown":   `reportError(new Error(text))`,
		"rejected": `Promise.reject(new Error(text))`,
	} {
		t.Run(name, func(t *testing.T) {
			r := play(t, `<script>
				const raise = (text) => { `+raise+` };
				onkeydown = (e) => {
					for (let i = 0; i < 2000; i++) raise(e.key == "a" ? "noise" : "noise " + i);
					raise("the real one");
				};
			</script>`)
			const overflow = "overflow: the game raised more different errors than can be listed"
			for range 2 {
				listed := summary(r.tap("A").Incidents)
				if assert.Len(t, listed, 2) {
					assert.Contains(t, listed[1], "the real one")
				}
			}
			obs := r.steps(adapter.Step{Inputs: []adapter.Input{key("B", true)}, Ticks: 1})
			listed := strings.Join(summary(obs.Incidents), "\n")
			assert.Contains(t, listed, overflow)
			assert.Contains(t, listed, "the real one")
		})
	}
}

func TestAShimPastItsLimitsSaysSo(t *testing.T) {
	r := play(t, `<script>
		let n = 1;
		Object.assign(__hearthProbe, {entities: () => Array(n).fill({x: 1, y: 1}), stats: () => ({word: "a".repeat(n)})});
		onkeydown = () => { n = 1 << 21; for (let i = 0; i < 600; i++) log("coin") };
	</script>`)
	assert.Zero(t, r.step(0).Truncated)
	assert.Equal(t, adapter.SenseEvents|adapter.SenseEntities|adapter.SenseStats, r.step(0, key("A", true)).Truncated)
}
