package wire_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/wire"
)

func Example() {
	ctx := context.Background()
	game, err := wire.New(startEngine(), wire.Options{}).Open(ctx, adapter.OpenOptions{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	obs, err := game.Step(ctx, adapter.Step{
		Inputs: []adapter.Input{{Kind: adapter.InputAction, Name: "jump", Down: true}},
		Ticks:  6,
		Senses: adapter.SenseStats,
	})
	fmt.Println(obs.Stats, err, game.Close())
	// Output: map[player.y:12] <nil> <nil>
}

// startEngine stands in for a game. It answers hello, reset and one advance.
func startEngine() (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		c, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		requests := bufio.NewScanner(c)
		for _, reply := range []string{
			`{"ok": true, "protocol": 1}`,
			`{"ok": true, "tickRate": 60, "actions": [{"name": "jump"}], "senses": ["state"]}`,
			`{"ok": true, "state": {"player": {"y": 12}}}`,
		} {
			requests.Scan()
			fmt.Fprintln(c, reply)
		}
		_, _ = c.Close(), listener.Close()
	}()
	return listener.Addr().String()
}
