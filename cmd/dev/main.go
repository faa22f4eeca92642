// Command dev sets up a clone on Linux, macOS or Windows, and then runs the demo
// or the tests. The Makefile's targets are short names for it.
//
//	go run ./cmd/dev demo
//	go run ./cmd/dev test [go test's flags]
//	go run ./cmd/dev setup
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter/web"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 || !slices.Contains([]string{"demo", "test", "setup"}, args[0]) {
		return errors.New("usage: go run ./cmd/dev demo | test | setup")
	}
	if _, err := os.Stat("go.mod"); err != nil {
		return fmt.Errorf("run this at the root of the clone: %w", err)
	}
	if err := installBrowser(ctx); err != nil {
		return err
	}
	if args[0] == "demo" {
		return command(ctx, slices.Concat([]string{"go", "run", "./cmd/playwitness"}, args)...)
	}
	if err := installTestTools(ctx); err != nil || args[0] == "setup" {
		return err
	}
	return command(ctx, slices.Concat([]string{"go", "test", "-timeout", "15m", "./..."}, args[1:])...)
}

// installBrowser finds a browser or downloads one, and failing that asks the system for one.
func installBrowser(ctx context.Context) error {
	opts := web.Options{BrowserPath: os.Getenv("CHROMIUM_PATH"), Progress: func(line string) { log.Print(line) }}
	found, err := web.Install(ctx, opts)
	if err != nil && has("apt-get") {
		log.Print("No browser could be started or downloaded, so the system's Chromium is being installed.")
		if aptErr := apt(ctx, "chromium-headless-shell", "fonts-dejavu-core", "fonts-liberation"); aptErr != nil {
			return errors.Join(err, aptErr)
		}
		found, err = web.Install(ctx, opts)
	}
	if err == nil {
		log.Println("Browser:", found.Browser, found.Version)
	}
	return err
}

// installTestTools installs what only some tests need. Without one of them those
// tests skip, except in CI.
func installTestTools(ctx context.Context) error {
	var programs, packages []string
	for _, tool := range []struct{ program, packages string }{
		{"npm", "nodejs npm"},
		{"love", "love"},
		{"Xvfb", "xvfb xauth libgl1-mesa-dri libglx-mesa0 libgl1"},
		{"chromium", "chromium"},
		{"xdotool", "xdotool"},
		{"ps", "procps"},
	} {
		if !has(tool.program) && (runtime.GOOS == "linux" || tool.program == "npm") {
			programs, packages = append(programs, tool.program), append(packages, strings.Fields(tool.packages)...)
		}
	}
	if runtime.GOOS != "linux" {
		log.Print("The tests of LÖVE, of recording in a window and of the model CLIs need Linux, so they skip here.")
	}
	if runtime.GOOS == "windows" {
		log.Print("The tests of signals, process groups and shell commands need Unix, so they are not built here.")
	}
	if len(programs) > 0 && !has("apt-get") {
		log.Printf("Not installed: %s. The tests that need them skip.", strings.Join(programs, ", "))
	} else if len(programs) > 0 {
		if err := apt(ctx, packages...); err != nil {
			return err
		}
	}
	if !has("npm") || isNewer("node_modules/.package-lock.json", "package-lock.json") {
		return nil
	}
	return command(ctx, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
}

func apt(ctx context.Context, packages ...string) error {
	aptGet := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"}
	if os.Geteuid() != 0 {
		aptGet = slices.Insert(aptGet, 0, "sudo")
	}
	if err := command(ctx, slices.Concat(aptGet, []string{"update"})...); err != nil {
		return err
	}
	return command(ctx, slices.Concat(aptGet, []string{"install", "-y", "--no-install-recommends"}, packages)...)
}

func command(ctx context.Context, words ...string) error {
	line := strings.Join(words, " ")
	log.Print(line)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", line, err)
	}
	return nil
}

func has(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func isNewer(file, than string) bool {
	a, aErr := os.Stat(file)
	b, bErr := os.Stat(than)
	return aErr == nil && bErr == nil && a.ModTime().After(b.ModTime())
}
