package filestore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

const gitTimeout = 20 * time.Second

// readCommits adds the subjects of the commits that touch dir to found. With no
// git or no repository there are none.
func readCommits(ctx context.Context, dir string, found *recent) error {
	if !inRepository(dir) {
		return nil
	}
	out, err := gitLog(ctx, dir, found.since)
	if errors.Is(err, exec.ErrNotFound) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the commits of %s: %w", dir, err)
	}
	for line := range strings.Lines(out) {
		stamp, subject, _ := strings.Cut(line, " ")
		seconds, err := strconv.ParseInt(stamp, 10, 64)
		if err != nil {
			return fmt.Errorf("reading the commits of %s: git printed %q", dir, line)
		}
		found.add(entry{kind: store.ChangeCommit, text: subject, at: time.Unix(seconds, 0)})
	}
	return nil
}

// gitLog returns a line a commit, oldest first: its time and its subject.
func gitLog(ctx context.Context, dir string, since time.Time) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "-C", dir, "log",
		"--no-patch", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--reverse",
		fmt.Sprintf("--format=%%ct %%<(%d,trunc)%%s", 4*maxChangeRunes), // a subject has no limit of its own
		"--max-count="+strconv.Itoa(maxChanges), "--since="+since.UTC().Format(time.RFC3339),
		"--ignore-missing", "HEAD", // a new repository has none
		"--", ".", ":(exclude).hearth") // committing a session does not change the game
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.Join(ctx.Err(), fmt.Errorf("git: %w: %s", err, plain.Line(string(exit.Stderr))))
	}
	return string(out), err
}

// inRepository reports whether dir is within a git repository. We look for
// ourselves, because git's own answer differs from a real failure only in wording.
func inRepository(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	for below := ""; err == nil && dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}
