// Command host embeds Playwitness as a game studio's own program would. It plays
// every web game that it is given at once, prints their events and the history,
// and serves the viewer under /tester/, where ticked items come back to it.
//
//	go run ./examples/host examples/lantern
//
// The scout plays, unless -model names one of OpenAI's. Ctrl-C stops what is
// playing, and the program ends when the notes are written.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/playwitness/playwitness/backend/openai"
	"github.com/playwitness/playwitness/backend/scout"
)

func main() {
	model := flag.String("model", "", "an OpenAI model, paid for by OPENAI_API_KEY")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: host [-model NAME] FOLDER...")
	}
	s := &studio{folders: flag.Args(), model: scout.New(), browser: os.Getenv("CHROMIUM_PATH"), log: log.New(os.Stdout, "", 0)}
	if *model != "" {
		s.model = openai.New(openai.Options{Model: *model, APIKey: os.Getenv("OPENAI_API_KEY")})
	}
	stop, release := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(stop, release) // a second Ctrl-C ends the program
	if err := run(stop, s); err != nil {
		log.Fatal(err)
	}
}

// run plays every game once, and serves the viewer until stop ends.
func run(stop context.Context, s *studio) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	pages := s.viewer()
	mux := http.NewServeMux()
	mux.Handle("/tester/", pages)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	s.log.Printf("http://%s/tester/?token=%s", listener.Addr(), pages.Token())

	ctx := context.WithoutCancel(stop)
	err = errors.Join(s.playAll(stop), s.printHistory(ctx))
	select {
	case <-stop.Done():
	case failure := <-served:
		err = errors.Join(err, failure)
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return errors.Join(err, pages.Shutdown(ctx), server.Close())
}
