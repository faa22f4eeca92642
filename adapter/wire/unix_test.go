//go:build unix

package wire_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

// It is not parallel, since the limit is the whole process's.
func TestRunningOutOfDescriptorsIsOurs(t *testing.T) {
	s := basic().serve(t)
	a := s.adapter(impatient)
	g, err := a.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, err)
	require.NoError(t, g.Close())

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	_, err = a.Open(t.Context(), adapter.OpenOptions{})
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	requireOurs(t, "too many open files", err)
}
