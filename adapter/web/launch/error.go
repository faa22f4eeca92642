package launch

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// ErrorKind says how a launch failed.
type ErrorKind string

// The kinds of error. Only [ErrorExited] says anything about the game.
const (
	ErrorPortTaken ErrorKind = "port-taken" // another server has the URL's port
	ErrorInstall   ErrorKind = "install"    // the install command failed
	ErrorNotFound  ErrorKind = "not-found"  // the start command needs a program that is not there
	ErrorExited    ErrorKind = "exited"     // the start command exited
	ErrorTimeout   ErrorKind = "timeout"    // the start command runs, but the URL does not answer
)

// Error is a failed launch.
type Error struct {
	Kind ErrorKind
	// Text says what happened.
	Text string
	// Log is the end of the command's output.
	Log string
}

func (e *Error) Error() string {
	if e.Log == "" {
		return e.Text
	}
	return e.Text + ". Its output ended:\n  " + strings.ReplaceAll(e.Log, "\n", "\n  ")
}

func (c *command) failure(kind ErrorKind, format string, args ...any) *Error {
	return &Error{Kind: kind, Text: fmt.Sprintf(format, args...), Log: c.log.Lines(logLines)}
}

// exited explains the end of the start command.
func (c *command) exited() *Error {
	err := c.Wait()
	if err == nil {
		return c.failure(ErrorExited, "the start command `%s` exited with status 0, but it has to keep serving in the foreground", c.line)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == statusNotFound {
		return c.failure(ErrorNotFound, "the start command `%s` needs a program that was not found: install it, or set an install command", c.line)
	}
	if strings.Contains(strings.ToLower(c.log.Lines(logLines)), "address already in use") {
		return c.failure(ErrorPortTaken, "the start command `%s` found its port taken: stop what listens there, or use ${port}", c.line)
	}
	return c.failure(ErrorExited, "the start command `%s` exited (%v)", c.line, err)
}
