//go:build unix

package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
)

// passPipes gives a browser its ends of the pipes, which it expects as files 3 and 4.
func passPipes(cmd *exec.Cmd, theirs pipes) error {
	cmd.ExtraFiles = []*os.File{theirs.commands, theirs.answers}
	return nil
}

// residentBytes returns how much memory a process occupies.
func residentBytes(pid int64) (int64, error) {
	if runtime.GOOS == "linux" {
		statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		if err != nil {
			return 0, err
		}
		var reserved, pages int64
		_, err = fmt.Sscan(string(statm), &reserved, &pages)
		return pages * int64(os.Getpagesize()), err
	}
	out, err := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.FormatInt(pid, 10)).Output()
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, err = fmt.Sscan(string(out), &kibibytes)
	return kibibytes << 10, err
}
