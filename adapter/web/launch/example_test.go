package launch_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/playwitness/playwitness/adapter/web/launch"
)

func Example() {
	server, err := launch.Start(context.Background(), launch.Options{
		Install: "exit 1", // such as "npm install"
		Start:   "npm start -- --port ${port}",
	})
	if failed, ok := errors.AsType[*launch.Error](err); ok {
		fmt.Println(failed.Kind, "-", failed.Text)
	}
	if err != nil {
		return
	}
	fmt.Println("Open the game at", server.URL)
	if err := server.Close(); err != nil {
		fmt.Println(err)
	}
	// Output: install - the install command `exit 1` failed (exit status 1)
}
