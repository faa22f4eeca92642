package proc

import (
	"regexp"
	"strings"
	"sync"

	"github.com/playwitness/playwitness/internal/plain"
)

const tailBytes = 8 << 10

var colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// Tail is a writer that keeps the end of a child's output. Its zero value
// works, and it may be used concurrently.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(p), nil
}

// Lines returns the last n lines at most, as plain text.
func (t *Tail) Lines(n int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := plain.Text(colours.ReplaceAllString(string(t.data), ""))
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
