package chrome

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// passPipes gives a browser its ends of the pipes. Windows has no numbered
// files, so the browser inherits two handles and is told their values.
func passPipes(cmd *exec.Cmd, theirs pipes) error {
	handles := []syscall.Handle{syscall.Handle(theirs.commands.Fd()), syscall.Handle(theirs.answers.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return fmt.Errorf("share a pipe with the browser: %w", err)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	return nil
}

// memoryCounters is PROCESS_MEMORY_COUNTERS, which x/sys/windows lacks.
type memoryCounters struct {
	size, pageFaults           uint32
	peakWorkingSet, workingSet uintptr
	_                          [6]uintptr
}

// residentBytes returns how much memory a process occupies.
func residentBytes(pid int64) (int64, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0, err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // it was only read
	counters := memoryCounters{size: uint32(unsafe.Sizeof(memoryCounters{}))}
	get := windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
	ok, _, err := get.Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	if ok == 0 {
		return 0, err
	}
	return int64(counters.workingSet), nil
}
