package launch

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

// ErrorKind says how a launch failed.
type ErrorKind string

// The kinds of error. Only [ErrorExited] says anything about the game.
const (
	ErrorPortTaken ErrorKind = "port-taken" // another server has the URL's port
	ErrorInstall   ErrorKind = "install"    // the install command failed
	ErrorNotFound  ErrorKind = "not-found"  // the start command needs a program that is not there
	ErrorCommand   ErrorKind = "command"    // the start command is plainly not one that can serve the game
	ErrorExited    ErrorKind = "exited"     // the start command exited
	ErrorTimeout   ErrorKind = "timeout"    // the start command runs, but the URL does not answer
)

// Error is a failed launch.
type Error struct {
	Kind ErrorKind
	// Text says what happened.
	Text string
	// Log is the end of the command's output, without the secrets of its environment.
	Log string
}

func (e *Error) Error() string {
	if e.Log == "" {
		return e.Text
	}
	return e.Text + ". Its output ended:\n  " + strings.ReplaceAll(e.Log, "\n", "\n  ")
}

// Unwrap returns an [*adapter.Fault] if the failure is the game's.
func (e *Error) Unwrap() error {
	if e.Kind != ErrorExited {
		return nil
	}
	return &adapter.Fault{Kind: adapter.FaultGone, Text: e.Text}
}

// secret matches a variable whose value a log must not show. Short values would garble it.
var secret = regexp.MustCompile(`(?i)^\w*(?:KEY|TOKEN|SECRET|PASSWORD)=\s*(\S{8,})`)

func (c *command) failure(kind ErrorKind, format string, args ...any) *Error {
	log := c.log.Lines(logLines)
	for _, variable := range c.env {
		if m := secret.FindStringSubmatch(variable); m != nil {
			log = strings.ReplaceAll(log, m[1], "[secret]")
		}
	}
	return &Error{Kind: kind, Text: fmt.Sprintf(format, args...), Log: log}
}

// statusCannotRun is how a Unix shell exits for a file that is not executable.
const statusCannotRun = 126

var (
	detaches  = regexp.MustCompile(`&$|\s(-d|--detach|--daemon)(\s|$)`)
	portTaken = regexp.MustCompile(`(?i)(address|port \d+ is) already (in use|allocated)|EADDRINUSE`)
	// noScript matches how npm, pnpm, Yarn and Bun refuse to run a package's script.
	noScript = regexp.MustCompile(`Missing script|Could not read package\.json|ERR_PNPM_NO_|Command "\S+" not found|Couldn't find a script named|Script not found`)
)

// exited explains the end of the start command. It is put down to the game
// unless the command or the machine is plainly at fault.
func (c *command) exited() *Error {
	err := c.Wait()
	status, log := 0, c.log.Lines(logLines)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	}
	switch {
	case err == nil && detaches.MatchString(c.line):
		return c.failure(ErrorCommand, "the start command `%s` went into the background, but it has to keep serving in the foreground", c.line)
	case portTaken.MatchString(log):
		return c.failure(ErrorPortTaken, "the start command `%s` found its port taken: stop what listens there, or use ${port}", c.line)
	case err == nil:
		return c.failure(ErrorExited, "the start command `%s` exited with status 0, but it has to keep serving in the foreground", c.line)
	case status == statusNotFound:
		return c.failure(ErrorNotFound, "the start command `%s` needs a program that was not found: install it, or set an install command", c.line)
	case status == statusCannotRun:
		return c.failure(ErrorCommand, "the start command `%s` names a file that cannot be run: make it executable", c.line)
	case noScript.MatchString(log):
		return c.failure(ErrorCommand, "the start command `%s` names a script that is not there: check the folder and its package.json", c.line)
	}
	return c.failure(ErrorExited, "the start command `%s` exited (%v)", c.line, err)
}
