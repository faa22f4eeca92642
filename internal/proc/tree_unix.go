//go:build unix

package proc

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// grace is how long a child may take to end when asked, before it is killed.
const grace = 2 * time.Second

//go:embed keeper.sh
var keeperScript string

// tree is a process group led by a keeper, a shell that outlives us just long
// enough to end it. Linux's parent-death signal would reach only the child.
type tree struct {
	keeper *exec.Cmd
	orders io.WriteCloser
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	keeper := exec.Command("/bin/sh", "-c", keeperScript)
	keeper.Dir, keeper.Env = "/", []string{}
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	orders, err := keeper.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := keeper.Start(); err != nil {
		return nil, fmt.Errorf("start a shell to watch over %s: %w", cmd.Path, err)
	}
	t := &tree{keeper: keeper, orders: orders}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: keeper.Process.Pid}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, t.kill())
	}
	return t, nil
}

func (t *tree) end(exited <-chan struct{}) error {
	if _, err := io.WriteString(t.orders, "\n"); err != nil {
		// The keeper was killed. Until it is waited for, its id still names the group.
		return errors.Join(syscall.Kill(-t.keeper.Process.Pid, syscall.SIGKILL), t.kill())
	}
	select {
	case <-exited:
	case <-time.After(grace):
	}
	return t.kill()
}

func (t *tree) kill() error {
	closed := t.orders.Close()
	err := t.keeper.Wait()
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		err = nil // The keeper's last act kills the keeper.
	}
	return errors.Join(closed, err)
}

// endNow kills the group without waiting for the keeper to look for other groups.
func (t *tree) endNow() error {
	// Until the keeper is waited for, its id names the group. This fails only
	// if all of the group have already ended.
	_ = syscall.Kill(-t.keeper.Process.Pid, syscall.SIGKILL)
	return t.kill()
}

// cleanerOf returns the shell of a [TempDir]. It removes the folder twice, since
// a child that is dying with us may still write to it.
func cleanerOf(dir string) *exec.Cmd {
	const script = `trap '' HUP INT TERM; read -r _; command -p rm -rf -- "$1"; command -p sleep 1; command -p rm -rf -- "$1"`
	cleaner := exec.Command("/bin/sh", "-c", script, "sh", dir)
	cleaner.Env = []string{}
	cleaner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cleaner
}
