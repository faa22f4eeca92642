// Command play runs one playtest from Go: the web game in the folder given,
// played by the scout. For a model, put its backend in the scout's place.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend/scout"
	"github.com/playwitness/playwitness/store/filestore"
	"github.com/playwitness/playwitness/tester"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: play FOLDER")
	}
	game, err := web.New(os.Args[1], web.Options{})
	if err != nil {
		log.Fatal(err)
	}
	session := tester.New(game, scout.New(), filestore.New(os.Args[1]), tester.Options{})
	rep, err := session.Run(context.Background())
	if rep != nil {
		fmt.Print(rep.Text())
	}
	if err := errors.Join(err, game.Close()); err != nil {
		log.Fatal(err)
	}
}
