// Command setup finds or downloads a browser, and makes sure that it
// starts. `make setup` runs it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/playwitness/playwitness/adapter/web"
)

func main() {
	log.SetFlags(0)
	installed, err := web.Install(context.Background(), web.Options{
		BrowserPath: os.Getenv("CHROMIUM_PATH"),
		Progress:    func(line string) { log.Print(line) },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Browser:", installed.Browser, installed.Version)
}
