package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object, whose processes Windows ends when its last handle is
// closed: by us, or by our death.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("create a job for %s: %w", cmd.Path, err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// Suspended, it cannot start a child before it is in the job.
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	if err := adopt(job, cmd.Process); err != nil {
		return nil, errors.Join(fmt.Errorf("put %s in a job: %w", cmd.Path, err),
			cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(job))
	}
	return &tree{job: job}, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// adopt puts a suspended process in the job and lets it run.
func adopt(job windows.Handle, p *os.Process) error {
	var adopted error
	err := p.WithHandle(func(handle uintptr) {
		adopted = windows.AssignProcessToJobObject(job, windows.Handle(handle))
		if adopted != nil {
			return
		}
		// os/exec does not keep the thread's handle, which ResumeThread would need.
		resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
		if status, _, _ := resume.Call(handle); status != 0 {
			adopted = windows.NTStatus(status)
		}
	})
	return errors.Join(err, adopted)
}

func (t *tree) end(<-chan struct{}) error { return windows.CloseHandle(t.job) }

func (t *tree) endNow() error { return t.end(nil) }

// cleanerOf returns the shell of a [TempDir]. Windows keeps open files from
// being removed, so it first gives the child two seconds to die. Pinging
// loopback is how a shell with no console waits.
func cleanerOf(dir string) *exec.Cmd {
	cleaner := exec.Command("cmd.exe")
	cleaner.Env = append(os.Environ(), "FOLDER="+dir)
	cleaner.SysProcAttr = &syscall.SysProcAttr{
		CmdLine:       `cmd.exe /d /s /c "set /p line= & ping -n 3 127.0.0.1 >nul & rd /s /q "%FOLDER%""`,
		CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW,
	}
	return cleaner
}
