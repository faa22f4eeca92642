//go:build drills

package web_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

var (
	drillGames    = flag.String("games", "../../examples", "a folder with a web game in each of its folders")
	drillReplays  = flag.Int("replays", 10, "how often each game is replayed")
	drillAtOnce   = flag.Int("at-once", 3, "how many replays run at the same time")
	drillPictures = flag.String("pictures", "", "a folder for the pictures, and those that differ")
)

// TestDrillGamesReplay plays each game blindly, and holds it to taking input
// and to the same pictures in every replay, however little of it is looked at.
func TestDrillGamesReplay(t *testing.T) {
	entries, err := os.ReadDir(*drillGames)
	require.NoError(t, err)
	played := 0
	for _, entry := range entries {
		if page := entryPage(t, filepath.Join(*drillGames, entry.Name())); page != "" {
			played++
			t.Run(entry.Name(), func(t *testing.T) { drill(t, entry.Name(), page) })
		}
	}
	require.NotZero(t, played, "there is no game in %s", *drillGames)
}

// entryPage returns the highest index.html under dir, or else its highest page.
func entryPage(t *testing.T, dir string) string {
	t.Helper()
	var pages []string
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".html" {
			pages = append(pages, path)
		}
		return err
	}))
	if len(pages) == 0 {
		return ""
	}
	rank := func(page string) int {
		depth := strings.Count(page, string(filepath.Separator))
		if filepath.Base(page) != "index.html" {
			depth += 100
		}
		return depth
	}
	return slices.MinFunc(pages, func(a, b string) int { return rank(a) - rank(b) })
}

func drill(t *testing.T, name, page string) {
	t.Helper()
	a := newAdapter(t, page, web.Options{Offline: true})
	tape, want := playBlindly(t, a)
	keepPictures(t, name, want, nil)

	idle := tape.Head(len(tape.Steps))
	idle.Steps = slices.Clone(idle.Steps)
	for i := range idle.Steps {
		idle.Steps[i].Inputs = nil
	}
	untouched, err := replayPictures(t, a, idle)
	require.NoError(t, err)
	assert.NotEmpty(t, differing(want, untouched), "no input changed any picture")

	// The recording sensed everything and took a picture after each turn. A trial does neither.
	fast := tape.Head(len(tape.Steps))
	fast.Marks = fast.Marks[len(fast.Marks)-1:]
	last, err := replayPictures(t, a, fast)
	require.NoError(t, err)
	assert.Empty(t, differing(want[len(want)-1:], last), "a replay that looks only at the end gives another picture")

	var replays errgroup.Group
	replays.SetLimit(*drillAtOnce)
	for i := range *drillReplays {
		replays.Go(func() error {
			got, err := replayPictures(t, a, tape)
			if err == nil && !assert.Empty(t, differing(want, got), "pictures that differ in replay %d", i+1) {
				keepPictures(t, fmt.Sprintf("%s-replay%d", name, i+1), got, want)
			}
			return err
		})
	}
	require.NoError(t, replays.Wait())
}

// playBlindly tries what starts and steers most games, with a picture after each.
func playBlindly(t *testing.T, a adapter.GameAdapter) (*adapter.Tape, [][]byte) {
	t.Helper()
	recording, err := adapter.Record(t.Context(), a, adapter.OpenOptions{Seed: 7})
	require.NoError(t, err)
	defer func() { require.NoError(t, recording.Close()) }()
	r, caps := run{recording, t}, recording.Capabilities()
	x, y := caps.Viewport.Width/2, caps.Viewport.Height/2
	click := caps.Click(adapter.ButtonLeft, x, y, 30)
	turns := [][]adapter.Step{{{}}, {{Ticks: 60}}, click, caps.Drag(x/2, y, x/2, y/2, 30)}
	for _, name := range strings.Fields("Space Enter ArrowUp ArrowLeft Space ArrowRight Z ArrowDown X D Space") {
		turns = append(turns, []adapter.Step{{Inputs: []adapter.Input{key(name, true)}, Ticks: 15}, {Inputs: []adapter.Input{key(name, false)}, Ticks: 15}})
	}
	var pictures [][]byte
	var incidents []string
	play := func(steps []adapter.Step) *adapter.Page {
		obs := r.steps(steps...)
		assert.Empty(t, obs.Undelivered)
		incidents = append(incidents, summary(obs.Incidents)...)
		pictures = append(pictures, r.picture())
		recording.Mark(len(pictures))
		return obs.Page
	}
	for _, steps := range turns {
		play(steps)
	}
	page := play(click)
	for i := range 2 {
		buttons := slices.DeleteFunc(page.Elements, func(e adapter.Element) bool { return !e.Interactive || !e.Reachable || e.Role == "link" })
		if i >= len(buttons) {
			break
		}
		page = play(caps.Click(adapter.ButtonLeft, buttons[i].X, buttons[i].Y, 30))
	}
	slices.Sort(incidents)
	t.Logf("%dx%d, with these incidents: %s", caps.Viewport.Width, caps.Viewport.Height, strings.Join(slices.Compact(incidents), "\n"))
	return recording.Tape(), pictures
}

func replayPictures(t *testing.T, a adapter.GameAdapter, tape *adapter.Tape) (pictures [][]byte, err error) {
	t.Helper()
	g, err := adapter.Replay(t.Context(), a, tape, adapter.ReplayOptions{OnPicture: func(_ adapter.Mark, png []byte) error {
		pictures = append(pictures, png)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return pictures, g.Close()
}

func differing(a, b [][]byte) (numbers []int) {
	for i := range a {
		if !bytes.Equal(a[i], b[i]) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// keepPictures saves those pictures that are not among the known.
func keepPictures(t *testing.T, name string, pictures, known [][]byte) {
	t.Helper()
	for i, png := range pictures {
		if *drillPictures != "" && (known == nil || !bytes.Equal(png, known[i])) {
			path := filepath.Join(*drillPictures, fmt.Sprintf("%s-%02d.png", name, i+1))
			assert.NoError(t, errors.Join(os.MkdirAll(*drillPictures, 0o755), os.WriteFile(path, png, 0o644)))
		}
	}
}
