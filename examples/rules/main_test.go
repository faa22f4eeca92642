package main

import (
	"testing"

	"github.com/playwitness/playwitness/honesty"
)

func TestTheRulesNeedNothingElse(t *testing.T) {
	pictures := honesty.Pictures{Taken: 10, PlacedFrom: 8}
	for reply, want := range map[string]string{
		"BUG 3, 40: the door sticks":         "bug [3] played: \"the door sticks\"\n0 dropped, 0 unread\n",
		"IDEA 9: a map\nBUG 40: it crashes":  "suggestion [9] placed: \"a map\"\n1 dropped, 0 unread\n",
		"NOTHING\nThough picture 2 is dark.": "0 dropped, 1 unread\n",
		"It all looks great!":                "unreadable: ask again\n",
	} {
		if got := review(reply, pictures); got != want {
			t.Errorf("review(%q) = %q, want %q", reply, got, want)
		}
	}
}
