package web_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"log"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

// An adapter is usually handed to a session, a sweep or a check. It can also
// be played by hand.
func Example() {
	if err := playByHand(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [Lives 3]
	// a picture of 320x240
}

func playByHand(ctx context.Context) (err error) {
	a, err := web.New("testdata/engines/canvas.html", web.Options{Viewport: adapter.Size{Width: 320, Height: 240}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	game, err := a.Open(ctx, adapter.OpenOptions{Seed: 1})
	if err != nil {
		return err
	}
	// Hold a key for half a second of the game's time, then read the screen.
	seen, err := game.Step(ctx, adapter.Step{
		Inputs: []adapter.Input{{Kind: adapter.InputKey, Name: "ArrowRight", Down: true}},
		Ticks:  game.Capabilities().Ticks(500 * time.Millisecond),
		Senses: adapter.SenseText,
	})
	if err != nil {
		return err
	}
	fmt.Println(seen.Text)

	picture, err := game.Picture(ctx)
	if err != nil {
		return err
	}
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	fmt.Printf("a picture of %dx%d\n", size.Width, size.Height)
	return err
}
