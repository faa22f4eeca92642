//go:build !linux

package agenttest

import "os/exec"

// Only the environment is cleared here, and the real programs are not run.

func isolate(*exec.Cmd) {}

func raiseLoopback() error { return nil }
