package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/store"
)

// Handoff returns the message that starts work on the items with the given
// ids. It carries nothing else from the session, because whatever an agent is
// told is something that it may act on.
func (r *Report) Handoff(ids ...string) (string, error) {
	chosen, err := r.choose(ids)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Please work on the following, which I picked from playtest session %d.\n", r.Session)
	for _, group := range []struct {
		kind  honesty.Kind
		title string
	}{{honesty.Bug, bugsTitle}, {honesty.Suggestion, preferencesTitle}} {
		title := "\n" + group.title + "\n"
		for _, item := range r.items(group.kind) {
			if !chosen[item.ID] {
				continue
			}
			fmt.Fprintf(&b, "%s- %s\n  Seen in %s: %s.\n", title, plain.Line(item.Text), pictureList(item.Evidence), frameNames(item.Evidence))
			if item.Caveat != "" {
				fmt.Fprintf(&b, "  %s\n", item.Caveat)
			}
			title = ""
		}
	}
	if r.Pruned {
		b.WriteString("\nThe pictures are gone: they were pruned to free space.\n")
	} else {
		fmt.Fprintf(&b, "\nThe pictures are in %s\n", plain.Text(filepath.Join(r.Location, filepath.Dir(store.FrameFile(1)))))
	}
	b.WriteString("\nThe rest of the session is not here. If you need more than this, ask me instead of filling in the gaps.\n")
	return b.String(), nil
}

func (r *Report) choose(ids []string) (map[string]bool, error) {
	if len(r.Plan) == 0 {
		return nil, fmt.Errorf("session %d has no items to hand off", r.Session)
	}
	var known []string
	for _, item := range r.Plan {
		known = append(known, item.ID)
	}
	if len(ids) == 0 {
		return nil, errors.New("no item was chosen: choose among " + plain.List(known))
	}
	chosen := map[string]bool{}
	for _, id := range ids {
		id = strings.ToLower(strings.TrimSpace(id))
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("session %d has no item %q: choose among %s", r.Session, id, plain.List(known))
		}
		chosen[id] = true
	}
	return chosen, nil
}

func frameNames(pictures []int) string {
	names := make([]string, len(pictures))
	for i, n := range pictures {
		names[i] = filepath.Base(store.FrameFile(n))
	}
	return strings.Join(names, ", ")
}
