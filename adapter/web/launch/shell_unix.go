//go:build unix

package launch

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/playwitness/playwitness/internal/vars"
)

// statusNotFound is how the shell exits when it cannot find a program.
const statusNotFound = 127

// shell returns the command that runs line. Values travel in the environment,
// because the shell never reads what it has expanded as syntax.
func shell(line string, values map[string]string, env []string) (*exec.Cmd, error) {
	var script strings.Builder
	var quote byte
	for i, part := range vars.Split(line) {
		if part.Name == "" {
			script.WriteString(part.Text)
			quote = openQuote(quote, part.Text)
			continue
		}
		value, ok := values[part.Name]
		if !ok {
			return nil, &vars.Undefined{Name: part.Name}
		}
		name := fmt.Sprintf("PLAYWITNESS_VAR_%d", i)
		env = append(env, name+"="+value)
		switch quote {
		case '"':
			fmt.Fprintf(&script, `${%s}`, name)
		case '\'':
			fmt.Fprintf(&script, `'"${%s}"'`, name)
		default:
			fmt.Fprintf(&script, `"${%s}"`, name)
		}
	}
	cmd := exec.Command("/bin/sh", "-c", script.String())
	cmd.Env = env
	return cmd, nil
}

// openQuote returns the quote that is open after text, given the one before it.
func openQuote(quote byte, text string) byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return quote
}
