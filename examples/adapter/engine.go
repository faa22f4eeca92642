package main

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
)

const (
	width, height = 240, 160
	paddleY       = height - 12
)

// engine is the game, which knows nothing of Playwitness: a paddle that keeps
// a ball in the air.
type engine struct {
	// Pressed is the input that Update polls: "left", "right" and "serve".
	Pressed map[string]bool

	random       *rand.Rand
	paddle, hits int
	ball, speed  image.Point
}

func newEngine(seed int64) *engine {
	e := &engine{Pressed: map[string]bool{}, random: rand.New(rand.NewPCG(uint64(seed), 0)), paddle: width / 2}
	e.ball = image.Pt(e.paddle, paddleY-4)
	return e
}

// Update advances the game by one frame.
func (e *engine) Update() {
	if e.Pressed["left"] {
		e.paddle = max(e.paddle-3, 20)
	}
	if e.Pressed["right"] {
		e.paddle = min(e.paddle+3, width-20)
	}
	if e.speed != (image.Point{}) {
		e.fly()
		return
	}
	e.ball = image.Pt(e.paddle, paddleY-4)
	if e.Pressed["serve"] {
		e.speed = image.Pt(e.random.IntN(5)-2, -2)
	}
}

func (e *engine) fly() {
	e.ball = e.ball.Add(e.speed)
	if e.ball.X < 4 || e.ball.X > width-4 {
		e.speed.X = -e.speed.X
	}
	switch {
	case e.ball.Y < 4:
		e.speed.Y = 2
	case e.ball.Y > height:
		e.speed, e.hits = image.Point{}, 0
	case e.ball.In(e.paddleBox().Inset(-3)) && e.speed.Y > 0:
		e.speed.Y = -2
		e.hits++
	}
}

func (e *engine) paddleBox() image.Rectangle {
	return image.Rect(e.paddle-20, paddleY, e.paddle+20, paddleY+5)
}

// Draw returns the screen.
func (e *engine) Draw() image.Image {
	screen := image.NewRGBA(image.Rect(0, 0, width, height))
	fill := func(r image.Rectangle, c color.Color) {
		draw.Draw(screen, r, image.NewUniform(c), image.Point{}, draw.Src)
	}
	orange := color.RGBA{R: 255, G: 160, B: 60, A: 255}
	fill(screen.Rect, color.RGBA{R: 16, G: 40, B: 48, A: 255})
	for i := range e.hits {
		fill(image.Rect(4, 4, 8, 12).Add(image.Pt(6*i, 0)), orange)
	}
	fill(e.paddleBox(), color.White)
	fill(image.Rect(-3, -3, 3, 3).Add(e.ball), orange)
	return screen
}
