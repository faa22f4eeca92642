package tester_test

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/memstore"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

// noisy paints a blot on the pictures that are taken at one tick. Its colour
// is the one that shade gives for the run, and zero paints nothing.
type noisy struct {
	adapter.GameAdapter
	tick  int
	blot  image.Rectangle
	shade func(run int) uint8
	runs  atomic.Int64
}

func everyRun(run int) uint8 { return uint8(run) }

func (n *noisy) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := n.GameAdapter.Open(ctx, opts)
	return &noisyRun{Game: game, noisy: n, shade: n.shade(int(n.runs.Add(1)))}, err
}

type noisyRun struct {
	adapter.Game
	noisy *noisy
	shade uint8
	ticks int
}

func (g *noisyRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	g.ticks += s.Ticks
	return g.Game.Step(ctx, s)
}

func (g *noisyRun) Picture(ctx context.Context) ([]byte, error) {
	png, err := g.Game.Picture(ctx)
	if err != nil || g.ticks/30 != g.noisy.tick/30 || g.shade == 0 {
		return png, err
	}
	img, err := picture.Decode(png)
	if err != nil {
		return nil, err
	}
	draw.Draw(img, g.noisy.blot, image.NewUniform(color.RGBA{G: g.shade, A: 255}), image.Point{}, draw.Src)
	return picture.Encode(img)
}

func (r *rig) playOn(game adapter.GameAdapter, script backendtest.Script, opts tester.Options) *report.Report {
	r.Helper()
	r.model = &backendtest.Model{Script: script}
	rep, err := tester.New(game, r.model, r.sessions, opts).Run(r.Context())
	require.NoError(r, err)
	return rep
}

var (
	speck = image.Rect(0, 20, 2, 21)
	patch = image.Rect(0, 10, 60, 40)
)

func TestASpeckOfNoiseVoidsNothing(t *testing.T) {
	r := newRig(t)
	game := &noisy{GameAdapter: r.game, tick: 30, blot: speck, shade: everyRun}
	first := r.playOn(game, turns("TAP: wave", "HOLD: right"), tester.Options{})
	assert.Equal(t, []int{2}, first.Repeat.Differing)
	assert.Equal(t, store.EffectNone, first.Effects[0].Outcome, "the speck is not the wave's doing")
	assert.Equal(t, store.Effect{Input: "right", After: []int{2}, Outcome: store.EffectChanged, Picture: 3}, first.Effects[1])

	same, err := tester.Replay(t.Context(), game, r.sessions, 1, tester.ReplayOptions{})
	require.NoError(t, err)
	assert.True(t, same.Identical())
	assert.InDelta(t, 2.0/(160*90), same.Noise, 1e-9)
	assert.NotContains(t, report.ReplayText(same), "to the pixel")

	game.GameAdapter = redBuild()
	assert.Equal(t, []int{1, 2, 3}, r.playOn(game, turns(), tester.Options{}).Comparison.Differing)
}

func TestAPictureThatDoesNotRepeatIsLeftOutAndTheRestAreKept(t *testing.T) {
	r := newRig(t)
	game := &noisy{GameAdapter: r.game, tick: 60, blot: patch, shade: everyRun}
	first := r.playOn(game, turns("HOLD: right", "TAP: wave"), tester.Options{})
	assert.Equal(t, store.EffectChanged, first.Effects[0].Outcome)
	assert.Equal(t, store.EffectUnmeasured, first.Effects[1].Outcome, "only the noisy picture followed the wave")

	game.GameAdapter = redBuild()
	rep := r.playOn(game, turns(), tester.Options{})
	assert.Equal(t, []int{1, 2}, rep.Comparison.Differing)
	assert.Equal(t, []int{3}, rep.Comparison.Unsteady)
	assert.Contains(t, rep.Text(), "Picture 3 could not be compared")
}

func TestAPictureThatDiffersInOnlyOneOfTwoReplaysIsNotIdentical(t *testing.T) {
	// Run 1 is the stopped session, 2 and 3 are today's and its repeat, and 4 and 5 the double replay.
	for _, odd := range []int{4, 5} {
		r := &rig{T: t, game: redBuild(), sessions: memstore.New()}
		game := &noisy{GameAdapter: r.game, tick: 30, blot: patch, shade: func(run int) uint8 {
			if run == odd {
				return 200
			}
			return 0
		}}
		r.playOn(game, turns("WAIT"), tester.Options{MeasureFor: -1})
		rep := r.playOn(game, turns(), tester.Options{})
		assert.False(t, rep.Comparison.Identical())
		assert.Equal(t, []int{2}, rep.Comparison.Unsteady)
		assert.NotContains(t, rep.Text(), "identical pictures")
	}
}

func TestTwoRenderersCompareIfTheyDrawAlike(t *testing.T) {
	r := newRig(t)
	drawnBy := func(name, digest string) adapter.GameAdapter {
		return drifting{GameAdapter: r.game, edit: func(c *adapter.Capabilities) { c.Renderer, c.Rendering = name, digest }}
	}
	r.playOn(drawnBy("browser 1", "abc"), turns(), tester.Options{})
	r.playOn(drawnBy("browser 1", ""), turns(), tester.Options{})
	for _, c := range []struct {
		session      int
		name, digest string
		comparable   bool
	}{
		{1, "browser 2", "abc", true},
		{1, "browser 2", "xyz", false},
		{1, "browser 1", "xyz", false},
		{2, "browser 1", "abc", true},
		{2, "browser 2", "abc", false},
	} {
		got, err := tester.Replay(t.Context(), drawnBy(c.name, c.digest), r.sessions, c.session, tester.ReplayOptions{})
		require.NoError(t, err)
		assert.Equal(t, c.comparable, got.Identical(), "%+v", c)
	}
}

func TestAPictureFromBeforeAnInputDoesNotShowThatItDidNothing(t *testing.T) {
	for _, start := range []string{"CLICK: 20, 20", "CLICK: 20, 20\nTHEN TAP: wave"} {
		t.Run(start, func(t *testing.T) {
			r := newRig(t)
			game := &noisy{GameAdapter: r.game, tick: 60, blot: patch, shade: everyRun}
			rep := r.playOn(game, turns(start+"\nTHEN WAIT for 900ms\nTHEN TAP: wave"), tester.Options{})
			require.NotContains(t, rep.Repeat.Differing, 2, "the picture of the click repeats")
			wave := rep.Effects[len(rep.Effects)-1]
			assert.Equal(t, "wave", wave.Input)
			assert.Equal(t, store.EffectUnmeasured, wave.Outcome, "only noisy pictures followed its last use")
		})
	}
}

func TestAnInputIsNotCalledDeadWhileSomeOfItsUsesAreUnmeasured(t *testing.T) {
	r := newRig(t)
	r.play(turns("HOLD: lift-"), tester.Options{})
	// At the bottom of the field it does nothing, in two tries. In the third it works.
	rep := r.play(turns("HOLD: ArrowDown for 1s"), tester.Options{})
	from := tester.Options{From: tester.Moment{Session: rep.Session}}
	rep = r.play(turns("HOLD: lift-", "REWIND: 1\nTHEN HOLD: lift-", "REWIND: 1\nTHEN HOLD: lift+", "HOLD: lift-"), from)
	assert.NotContains(t, rep.Text(), "changed no picture today")
	assert.Contains(t, rep.Effects, store.Effect{Input: "lift-", After: []int{4}, Outcome: store.EffectChanged, Picture: 5, Later: true})
}
