package player

import (
	"context"
	"image"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/picture"
)

const (
	// maxLoading and maxFading bound the wait for a first picture, in game time.
	maxLoading = 10 * time.Second
	maxFading  = 3 * time.Second
	// fadeStep is the least change of brightness in one glance, from 0 to 1, that
	// counts as a fade or a filling bar. A moving sprite changes it by far less.
	fadeStep = 0.0005
)

var loadingText = regexp.MustCompile(`(?i)^\W*(?:now )?(?:(?:down|pre)?loading|please wait)\b.{0,30}$`)

// Settle waits until the game has drawn something and stopped fading in. It does
// not wait for a still picture, since many games never have one, and a running
// game would be lost before the first turn.
func (p *Player) Settle(ctx context.Context) error {
	if p.caps.Tick == 0 {
		return nil
	}
	last, err := pixels(ctx, p.run)
	if err != nil {
		return err
	}
	var waited, fading time.Duration
	var trend float64
	for waited < maxLoading && fading < maxFading {
		// A screen that has been loading for a while is looked at less often.
		stride := max(glance, (waited-fading).Truncate(time.Second)/4)
		img, loading, err := p.glanceAfter(ctx, stride)
		if err != nil {
			return err
		}
		waited += stride
		change := picture.Brightness(img) - picture.Brightness(last)
		switch {
		case loading:
			change = 0
		case math.Abs(change) >= fadeStep && change*trend >= 0:
			fading += stride
		default:
			return nil
		}
		last, trend = img, change
	}
	return nil
}

// glanceAfter lets some time pass, and says whether the game is still loading.
func (p *Player) glanceAfter(ctx context.Context, d time.Duration) (img *image.RGBA, loading bool, err error) {
	obs, err := p.step(ctx, adapter.Step{Ticks: p.caps.Ticks(d), Senses: adapter.SenseText})
	if err != nil {
		return nil, false, err
	}
	if img, err = pixels(ctx, p.run); err != nil {
		return nil, false, err
	}
	return img, picture.Flat(img) || slices.ContainsFunc(obs.Text, loadingText.MatchString), nil
}
