// Command playwitness playtests a game and reports only what it can show.
package main

import (
	"os"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
