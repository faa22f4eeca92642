package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

func TestNoiseDoesNotPushOutARealError(t *testing.T) {
	obs := play(t, `<script>onkeydown = () => {
		for (let i = 0; i < 120; i++) setTimeout(() => { throw new Error("advert " + i) });
		setTimeout(() => null.boss);
	}</script>`).tap("A")
	names := gamesErrors(obs)
	assert.Len(t, names, 121)
	assert.Contains(t, names, "TypeError")
}

func TestAPageThatReloadsForEverIsAtFault(t *testing.T) {
	for name, page := range map[string]string{
		"as it is parsed": `<script>location.reload()</script>`,
		"on load":         `<script>onload = () => location.reload()</script>`,
		"from a timer":    `<script>setTimeout(() => location.reload(), 50)</script>`,
		"through another": `<script>location.replace("other.html")</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := onShared(t, files{"index.html": page, "other.html": `<script>location.replace("./")</script>`}).Open(t.Context(), adapter.OpenOptions{})
			var fault *adapter.Fault
			require.ErrorAs(t, err, &fault)
			assert.Equal(t, adapter.FaultLoad, fault.Kind)
			assert.Contains(t, fault.Text, "keeps loading")
		})
	}
	t.Run("but not one that reloads on each key", func(t *testing.T) {
		r := play(t, `<script>log(sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1); onkeyup = () => location.reload()</script>`)
		for range 21 {
			r.tap("R")
		}
		assert.Contains(t, r.tap("R").Events, "23")
	})
}

func TestAPageThatTakesTooMuchMemoryIsStopped(t *testing.T) {
	// It stops at 1 GiB, which spares the machine if the limit does not work.
	dir := files{"index.html": `<body bgcolor=red><script>const hoard = [];
		onkeydown = () => { for (;;) if (hoard.length < 64) hoard.push(new Uint8Array(16 << 20).fill(1)) }
	</script>`}.write(t, t.TempDir())
	a := newAdapter(t, dir, web.Options{Viewport: small, MaxMemory: 400 << 20, HangAfter: time.Minute})
	r := open(t, a, adapter.OpenOptions{})
	_, err := r.Step(t.Context(), adapter.Step{Inputs: []adapter.Input{key("A", true)}, Ticks: 1})
	require.ErrorContains(t, err, "more than the limit of 400 MiB")
	assert.NotErrorAs(t, err, new(*adapter.Fault))
	require.NoError(t, r.Close())
	assert.Equal(t, "#ff0000", open(t, a, adapter.OpenOptions{}).pixel(9, 9), "the next run gets a new browser")
}
