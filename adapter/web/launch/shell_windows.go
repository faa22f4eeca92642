package launch

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	"github.com/playwitness/playwitness/internal/vars"
)

// statusNotFound is how cmd.exe exits when it cannot find a program.
const statusNotFound = 9009

// shell returns the command that runs line. No quoting survives cmd.exe and
// then a batch file such as npm.cmd, so a value that would need it is refused.
func shell(line string, values map[string]string, env []string) (*exec.Cmd, error) {
	for _, part := range vars.Split(line) {
		if part.Name != "" && strings.ContainsAny(values[part.Name], "\"%!^&|<>() \t\r\n") {
			return nil, fmt.Errorf("cmd.exe would read the value of ${%s} as syntax: use one without spaces, quotes and %%!^&|<>()", part.Name)
		}
	}
	line, err := vars.Expand(line, values)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	cmd.Env = env
	return cmd, nil
}
