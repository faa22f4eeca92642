//go:build js

// A game on Go's own timers and random numbers.
package main

import (
	"math/rand/v2"
	"syscall/js"
	"time"
)

func main() {
	pen := js.Global().Get("document").Call("querySelector", "canvas").Call("getContext", "2d")
	box := func(color string, at ...any) {
		pen.Set("fillStyle", color)
		pen.Call("fillRect", at...)
	}
	x, speed := 20, 0
	for event, to := range map[string]int{"onkeydown": 5, "onkeyup": 0} {
		js.Global().Set(event, js.FuncOf(func(js.Value, []js.Value) any { speed = to; return nil }))
	}
	for range time.Tick(20 * time.Millisecond) {
		x += speed
		box("blue", 0, 0, 320, 240)
		box("red", x, 100, 40, 40)
		box("lime", rand.IntN(280), 180, 40, 40)
		pen.Call("fillText", "Lives 3", 10, 20)
	}
}
