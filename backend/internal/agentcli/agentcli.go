// Package agentcli runs a coding agent's command in an empty folder, and
// exchanges lines of JSON with it.
package agentcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/proc"
)

// StartTimeout bounds what a program is asked before its first paid call.
const StartTimeout = 45 * time.Second

// DefaultSystem is the system prompt when there is none, since the programs
// would otherwise use their own, which is about writing code.
const DefaultSystem = "Answer each message."

// Spec says which program to run.
type Spec struct {
	// Name is the command, which is looked up in PATH unless there is a Path.
	Name, Path string
	// Package is the npm package that installs it.
	Package string
	// Least is the oldest version that is known to work, such as "2.1.0".
	Least string
	// Env is its environment, or nil for this process's.
	Env []string
}

// Program is an installed program, with a temporary folder until it is closed.
type Program struct {
	spec Spec
	root string
}

// Open finds the program.
func Open(spec Spec) (*Program, error) {
	path, err := exec.LookPath(cmp.Or(spec.Path, spec.Name))
	if err != nil {
		text := spec.Name + " is not on the PATH"
		if spec.Path != "" {
			text = fmt.Sprintf("there is no %s program at %s", spec.Name, spec.Path)
		}
		return nil, &backend.Error{Kind: backend.ErrorUnavailable, Text: text, Fix: "install it with `npm install -g " + spec.Package + "`, and sign in"}
	}
	spec.Path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if spec.Env == nil {
		spec.Env = os.Environ()
	}
	spec.Env = slices.Clone(spec.Env)
	root, err := os.MkdirTemp("", "playwitness-"+spec.Name+"-")
	if err != nil {
		return nil, err
	}
	p := &Program{spec: spec, root: root}
	if err := errors.Join(os.Mkdir(p.Dir(), 0o700), os.Mkdir(p.Home(), 0o700)); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close removes the temporary folder.
func (p *Program) Close() error { return os.RemoveAll(p.root) }

// Dir is the empty folder that the program runs in.
func (p *Program) Dir() string { return filepath.Join(p.root, "empty") }

// Home is a folder that can stand in for the user's configuration.
func (p *Program) Home() string { return filepath.Join(p.root, "home") }

// WriteFile writes a file for the program, outside Dir, and returns its path.
func (p *Program) WriteFile(name string, data []byte) (string, error) {
	path := filepath.Join(p.root, name)
	return path, os.WriteFile(path, data, 0o600)
}

// Setenv sets variables, given as NAME=value.
func (p *Program) Setenv(vars ...string) { p.spec.Env = append(p.spec.Env, vars...) }

// Unsetenv removes the variables that start with any of the prefixes.
func (p *Program) Unsetenv(prefixes ...string) {
	for _, prefix := range prefixes {
		p.spec.Env = slices.DeleteFunc(p.spec.Env, func(v string) bool { return strings.HasPrefix(v, prefix) })
	}
}

// Keys returns the keys in the program's environment, which it may use and a
// server may repeat.
func (p *Program) Keys() []string {
	var keys []string
	for _, v := range p.spec.Env {
		name, value, _ := strings.Cut(v, "=")
		if strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "AUTH_TOKEN") {
			keys = append(keys, strings.TrimSpace(value))
		}
	}
	return keys
}

func (p *Program) command(args []string, stderr *proc.Tail) *exec.Cmd {
	cmd := exec.Command(p.spec.Path, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = p.Dir(), p.spec.Env, stderr
	return cmd
}

// Output runs the program to its end and returns what it printed, also beside
// an error.
func (p *Program) Output(ctx context.Context, args ...string) ([]byte, error) {
	var stdout cappedBuffer
	var stderr proc.Tail
	cmd := p.command(args, &stderr)
	cmd.Stdout = &stdout
	child, err := proc.Start(ctx, cmd)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), p.broken("did not start", err, ""))
	}
	if err := errors.Join(child.Wait(), child.Close()); err != nil {
		return stdout.data, cmp.Or(ctx.Err(), p.broken("failed", err, stderr.Lines(stderrLines)))
	}
	return stdout.data, nil
}

const (
	stderrLines = 3
	maxOutput   = 16 << 20
)

// cappedBuffer keeps the first maxOutput bytes that it is given.
type cappedBuffer struct{ data []byte }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.data = append(b.data, p[:min(len(p), maxOutput-len(b.data))]...)
	return len(p), nil
}

func (p *Program) broken(what string, err error, stderr string) error {
	reason := "exit status 0"
	if err != nil {
		reason = err.Error()
	}
	if stderr != "" {
		reason += ": " + stderr
	}
	return &backend.Error{
		Kind: backend.ErrorUnavailable,
		Text: fmt.Sprintf("%s %s (%s)", p.spec.Name, what, reason),
		Fix:  fmt.Sprintf("check that `%s` runs and is version %s or newer, or update it with `npm install -g %s`", p.spec.Name, p.spec.Least, p.spec.Package),
	}
}
