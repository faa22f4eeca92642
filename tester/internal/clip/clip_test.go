package clip_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/adaptertest"
	"github.com/playwitness/playwitness/internal/picture"
	"github.com/playwitness/playwitness/tester/internal/clip"
)

const second = 60 // ticks

func action(name string, down bool, ticks int) adapter.Step {
	return adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: name, Down: down}}, Ticks: ticks}
}

func reel(game adapter.GameAdapter, steps ...adapter.Step) clip.Reel {
	return clip.Reel{Game: game, Tape: &adapter.Tape{Version: adapter.TapeVersion, Tick: time.Second / second, Steps: steps}}
}

// frames returns each frame of a clip as a viewer sees it.
func frames(t *testing.T, made clip.Clip) (all []*image.RGBA) {
	t.Helper()
	require.NotNil(t, made.GIF, made.Note)
	g, err := gif.DecodeAll(bytes.NewReader(made.GIF))
	require.NoError(t, err)
	canvas := image.NewRGBA(g.Image[0].Rect)
	for _, frame := range g.Image {
		draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Over)
		all = append(all, &image.RGBA{Pix: slices.Clone(canvas.Pix), Stride: canvas.Stride, Rect: canvas.Rect})
	}
	require.Len(t, clip.Captions(made.GIF), len(all))
	return all
}

func count(img image.Image, want color.RGBA) (n int) {
	for y := img.Bounds().Min.Y; y < img.Bounds().Max.Y; y++ {
		for x := img.Bounds().Min.X; x < img.Bounds().Max.X; x++ {
			if img.At(x, y) == want {
				n++
			}
		}
	}
	return n
}

// painted is the fake game with other pictures, and a page.
type painted struct {
	adaptertest.Fake
	paint  func() []byte
	remote bool
}

func (p *painted) Traits() adapter.Traits { return adapter.Traits{Remote: p.remote} }

func (p *painted) Open(ctx context.Context, opts adapter.OpenOptions) (adapter.Game, error) {
	game, err := p.Fake.Open(ctx, opts)
	return paintedRun{game, p.paint}, err
}

type paintedRun struct {
	adapter.Game
	paint func() []byte
}

func (r paintedRun) Picture(context.Context) ([]byte, error) { return r.paint(), nil }

func noise(t *testing.T, width, height int) []byte {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	random := rand.New(rand.NewPCG(uint64(width), uint64(height)))
	for i := range img.Pix {
		img.Pix[i] = uint8(random.Uint32()) | uint8(i%4/3*0xff)
	}
	png, err := picture.Encode(img)
	require.NoError(t, err)
	return png
}

func TestAClipShowsTheGameAndItsInputs(t *testing.T) {
	click := adapter.Input{Kind: adapter.InputButton, Name: adapter.ButtonLeft, X: 100, Y: 20, Down: true}
	made := clip.Make(t.Context(), reel(&adaptertest.Fake{},
		action("right", true, 12), action("right", false, 6),
		adapter.Step{Inputs: []adapter.Input{click}, Ticks: 1}, adapter.Step{Inputs: adapter.Release([]adapter.Input{click}), Ticks: 5},
	), clip.Options{})

	assert.Empty(t, made.Note)
	assert.Equal(t, []string{"0.0 s", "0.1 s: right", "0.2 s: right", "0.3 s", "0.4 s: click"}, clip.Captions(made.GIF))
	all, accent := frames(t, made), color.RGBA{0xff, 0xcc, 0x44, 0xff}
	field := image.Rect(0, 0, 320, 180)
	assert.False(t, picture.Between(all[0].SubImage(field).(*image.RGBA), all[1].SubImage(field).(*image.RGBA)).Same(), "the square moves")
	assert.Positive(t, count(all[1], accent), "a held input is drawn")
	assert.Zero(t, count(all[3], accent), "a released one is not")
	assert.Equal(t, accent, all[4].RGBAAt(200, 40), "a click is marked where it lands")
}

func TestALongTapeShowsItsEndAndAWaitIsSpedUp(t *testing.T) {
	made := clip.Make(t.Context(), reel(&adaptertest.Fake{},
		action("left", true, 600*second), action("left", false, 0), action("right", true, second), action("right", false, 10*second),
	), clip.Options{})
	captions := clip.Captions(made.GIF)
	require.Len(t, captions, 60)
	assert.Equal(t, "611.0 s", captions[59])
	assert.Contains(t, captions, "600.5 s: right", "ten seconds of waiting leave room for the last input")
}

func TestAClipStartsAfterTheSetupAndNamesNoTypedText(t *testing.T) {
	r := reel(&adaptertest.Fake{},
		action("left", true, second), action("left", false, 1),
		adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputText, Text: "hunter2"}}, Ticks: 6})
	r.Tape.SetupSteps = 2
	made := clip.Make(t.Context(), r, clip.Options{})
	assert.Equal(t, []string{"0.0 s", "0.1 s: typing"}, clip.Captions(made.GIF))

	// The fake game shows what was typed.
	made = clip.Make(t.Context(), r, clip.Options{Secret: func(text string) bool { return strings.Contains(text, "hunter2") }})
	assert.Equal(t, "The clip stands still while the game shows a secret.", made.Note)
}

func TestAFieldIsCoveredAndItsKeysAreNotNamed(t *testing.T) {
	red, box := color.RGBA{0xff, 0, 0, 0xff}, image.Rect(10, 10, 100, 30)
	screen := image.NewRGBA(image.Rect(0, 0, 320, 180))
	draw.Draw(screen, screen.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(screen, box, image.NewUniform(red), image.Point{}, draw.Src)
	png, err := picture.Encode(screen)
	require.NoError(t, err)
	game := &painted{paint: func() []byte { return png }}
	game.OnStep = func(_ context.Context, _ int, _ adapter.Step, obs *adapter.Observation) error {
		obs.Page = &adapter.Page{Elements: []adapter.Element{{Type: "text", Value: "q", Box: box}}}
		return nil
	}
	made := clip.Make(t.Context(), reel(game, adapter.Step{Inputs: []adapter.Input{{Kind: adapter.InputKey, Name: "q", Down: true}}, Ticks: 6}), clip.Options{})
	assert.Equal(t, []string{"0.0 s", "0.1 s: typing"}, clip.Captions(made.GIF))
	all := frames(t, made)
	assert.Positive(t, count(all[0], red), "nothing has been typed yet")
	assert.Zero(t, count(all[1], red))
}

func TestNoiseStaysUnderTheLimit(t *testing.T) {
	pictures, next := [][]byte{noise(t, 640, 480), noise(t, 639, 480), noise(t, 638, 480)}, 0
	game := &painted{paint: func() []byte { next++; return pictures[next%len(pictures)] }}
	r := reel(game, action("right", true, second/2))
	made := clip.Beside(t.Context(), &r, r, clip.Options{})
	assert.Less(t, len(made.GIF), clip.MaxBytes)
	assert.Greater(t, len(frames(t, made)), 1)
}

func TestTwoBuildsStandSideBySide(t *testing.T) {
	green, red := color.RGBA{0, 0xff, 0, 0xff}, color.RGBA{0xff, 0, 0, 0xff}
	older, now := reel(&adaptertest.Fake{Color: green}, action("right", true, 12)), reel(&adaptertest.Fake{Color: red}, action("right", true, 30))
	older.Label, now.Label = "older build", "this build"
	for _, frame := range frames(t, clip.Beside(t.Context(), &older, now, clip.Options{})) {
		left, right := frame.Rect, frame.Rect
		left.Max.X, right.Min.X = frame.Rect.Dx()/2, frame.Rect.Dx()/2
		assert.Positive(t, count(frame.SubImage(left), green))
		assert.Positive(t, count(frame.SubImage(right), red))
	}

	older.Game = &painted{remote: true}
	made := clip.Beside(t.Context(), &older, now, clip.Options{})
	assert.Contains(t, made.Note, "The clip leaves out the older build")
	assert.Equal(t, 320, frames(t, made)[0].Rect.Dx())
}

func TestAClipThatCannotBeMadeSaysWhy(t *testing.T) {
	untouched := &adaptertest.Fake{OnStep: func(context.Context, int, adapter.Step, *adapter.Observation) error { panic("it was played") }}
	wrote := reel(untouched)
	wrote.Tape.Wrote = true
	for want, made := range map[string]clip.Clip{
		"server_writes: true":     clip.Make(t.Context(), wrote, clip.Options{}),
		"panicked: it was played": clip.Make(t.Context(), wrote, clip.Options{ReplayWrites: true}),
		"remote: true":            clip.Make(t.Context(), reel(&painted{remote: true}), clip.Options{}),
		"decode picture":          clip.Make(t.Context(), reel(&painted{paint: func() []byte { return []byte("no PNG") }}), clip.Options{}),
		"its replay ran out":      clip.Make(t.Context(), reel(&adaptertest.Fake{}), clip.Options{Deadline: time.Now()}),
		"fits in 100 bytes":       clip.Make(t.Context(), reel(&adaptertest.Fake{}), clip.Options{Bytes: 100}),
	} {
		assert.Nil(t, made.GIF, want)
		assert.Contains(t, made.Note, want)
	}
}

// troubled returns a game that calls trouble in each step once so many ticks have passed.
func troubled(ticks int, trouble func(context.Context, *adapter.Observation) error) adapter.GameAdapter {
	played := map[int]int{}
	return &adaptertest.Fake{OnStep: func(ctx context.Context, run int, s adapter.Step, obs *adapter.Observation) error {
		if played[run] += s.Ticks; played[run] < ticks {
			return nil
		}
		return trouble(ctx, obs)
	}}
}

func TestAClipEndsWhereTheGameFails(t *testing.T) {
	hangs := reel(troubled(15, func(ctx context.Context, _ *adapter.Observation) error {
		<-ctx.Done()
		return ctx.Err()
	}), action("right", true, 18))
	hangs.Fatal = true
	made := clip.Make(t.Context(), hangs, clip.Options{})
	assert.Equal(t, []string{"0.0 s", "0.1 s: right", "0.2 s: right", "0.2 s: right, the game stops"}, clip.Captions(made.GIF))

	throws := reel(troubled(50, func(_ context.Context, obs *adapter.Observation) error {
		obs.Incidents = []adapter.Incident{{Kind: adapter.IncidentError}}
		return nil
	}), action("right", true, 60*second))
	throws.EndsAt = func(in adapter.Incident) bool { return in.Kind == adapter.IncidentError }
	captions := clip.Captions(clip.Make(t.Context(), throws, clip.Options{}).GIF)
	assert.Equal(t, "1.0 s: right", captions[len(captions)-1])
}

func TestAReplayThatEndsElsewhereIsOwnedUpTo(t *testing.T) {
	r := reel(&adaptertest.Fake{}, action("right", true, 6))
	r.Ending = noise(t, 160, 90)
	assert.Contains(t, clip.Make(t.Context(), r, clip.Options{}).Note, "ended on another picture")
}
