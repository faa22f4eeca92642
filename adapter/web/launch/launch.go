// Package launch installs and starts a game that needs a server of its own,
// such as a Vite project or an engine that listens at tcp://HOST:PORT, and gives
// the URL at which to open it.
//
// The commands run in the system's shell. Every process that they start ends
// with [Server.Close], or with this process.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/proc"
	"github.com/playwitness/playwitness/internal/vars"
)

const (
	defaultURL     = "http://localhost:${port}"
	defaultTimeout = 2 * time.Minute
	installTimeout = 15 * time.Minute
	logLines       = 20
)

// Options says how to launch a game. In the commands and the URL, ${port} is a
// free port and ${name} is Vars[name].
type Options struct {
	// Dir is where the commands run. Empty means the current folder.
	Dir string
	// Install runs to its end first, if it is set.
	Install string
	// Start serves the game until it is ended. If it is empty, only Install
	// runs and the server has no URL.
	Start string
	// URL is where the game is served. Empty means http://localhost:${port}.
	// A tcp:// game is ready once it accepts a connection. If the URL uses
	// ${port}, the commands also get the port as $PORT and $PLAYWITNESS_PORT.
	URL string
	// Vars reach the commands as text, never as shell syntax.
	Vars map[string]string
	// Timeout is how long the URL may take to answer. Zero means two minutes.
	Timeout time.Duration
	// Progress is told what is being run.
	Progress func(string)
}

// Server is a launched game.
type Server struct {
	// URL is where the game answers.
	URL string
	// Port is the value of ${port}.
	Port int

	start *command
}

// Start runs the commands and waits until the URL answers. A launch that fails
// is an [*Error] and leaves nothing running. The context bounds the call, not
// the server.
func Start(ctx context.Context, opts Options) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, fmt.Errorf("find a free port: %w", err)
	}
	opts.Vars = vars.With(opts.Vars, "port", strconv.Itoa(port))
	opts.URL = cmp.Or(opts.URL, defaultURL)
	if opts.Start == "" {
		if err := opts.install(ctx); err != nil {
			return nil, err
		}
		return &Server{Port: port}, nil
	}
	target, err := opts.target()
	if err != nil {
		return nil, err
	}
	// Look before the install, to fail early, and after it, which may be minutes later.
	if err := checkFree(ctx, target); err != nil {
		return nil, err
	}
	if err := opts.install(ctx); err != nil {
		return nil, err
	}
	if err := checkFree(ctx, target); err != nil {
		return nil, err
	}
	start, err := opts.run(context.WithoutCancel(ctx), opts.Start)
	if err != nil {
		return nil, err
	}
	s := &Server{URL: target.String(), Port: port, start: start}
	if err := s.await(ctx, target, cmp.Or(opts.Timeout, defaultTimeout)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Err returns an [*Error] if the start command has exited, and nil while it
// runs. It means nothing after Close.
func (s *Server) Err() error {
	if s.start == nil {
		return nil
	}
	select {
	case <-s.start.Done():
		return s.start.exited()
	default:
		return nil
	}
}

// Close ends the start command and everything that it started. Closing again
// does nothing.
func (s *Server) Close() error {
	if s.start == nil {
		return nil
	}
	return s.start.Close()
}

func (o Options) target() (*url.URL, error) {
	text, err := vars.Expand(o.URL, o.Vars)
	if err != nil {
		return nil, fmt.Errorf("the launch URL: %w", err)
	}
	target, err := url.Parse(text)
	if err != nil || target.Hostname() == "" || !isServed(target) {
		return nil, fmt.Errorf("the launch URL %q is not like %s or tcp://127.0.0.1:${port}", text, defaultURL)
	}
	return target, nil
}

func isServed(target *url.URL) bool {
	return target.Scheme == "http" || target.Scheme == "https" || target.Scheme == "tcp" && target.Port() != ""
}

func (o Options) install(ctx context.Context) error {
	if o.Install == "" {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	install, err := o.run(limited, o.Install)
	if err != nil {
		return err
	}
	err = install.Wait()
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = install.failure(ErrorInstall, "the install command `%s` was still running after %v", o.Install, installTimeout)
	case err != nil:
		err = install.failure(ErrorInstall, "the install command `%s` failed (%v)", o.Install, err)
	}
	return errors.Join(err, install.Close())
}

// command is a running command line, with the end of its output.
type command struct {
	*proc.Process
	line string
	env  []string
	log  *proc.Tail
}

func (o Options) run(ctx context.Context, line string) (*command, error) {
	// A dev server would otherwise open the owner's browser.
	env := append(os.Environ(), "BROWSER=none")
	if slices.Contains(vars.Split(o.URL), vars.Part{Name: "port"}) {
		env = append(env, "PORT="+o.Vars["port"], "PLAYWITNESS_PORT="+o.Vars["port"])
	}
	cmd, err := shell(line, o.Vars, env)
	if err != nil {
		return nil, fmt.Errorf("the command `%s`: %w", line, err)
	}
	c := &command{line: strings.ReplaceAll(plain.Line(line), "${port}", o.Vars["port"]), env: env, log: &proc.Tail{}}
	cmd.Dir, cmd.Stdout, cmd.Stderr = o.Dir, c.log, c.log
	// Some dev servers quit when their input ends, so it is held open.
	if line == o.Start {
		if _, err := cmd.StdinPipe(); err != nil {
			return nil, err
		}
	}
	if o.Progress != nil {
		o.Progress("Running " + c.line)
	}
	c.Process, err = proc.Start(ctx, cmd)
	if err != nil {
		return nil, fmt.Errorf("run `%s`: %w", c.line, err)
	}
	return c, nil
}
