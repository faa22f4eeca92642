package honesty

import (
	"regexp"
	"slices"
	"strings"
)

const citedInText = pictureWord + `\d[\d\s,&–-]*(?:and \d+)?`

var (
	mention = regexp.MustCompile(`(?i)\b` + citedInText)
	// evidence matches a picture that is given as proof, as in "(picture 4)" or "see picture 4".
	evidence = regexp.MustCompile(`(?i)(?:\(|\bsee\s+|\bseen\s+(?:in|on)\s+|\bevidence\W+)` + citedInText + `|^\W*` + citedInText + `\W*$`)
)

// listNumbers finds the statements whose number is their place in a list, and no
// picture. That is so for "Bug 1: no floor (picture 4)", and for a whole list in
// which every item speaks of another picture than its own number. It returns
// their indexes.
func listNumbers(all []Statement, marker string) (found []int) {
	var items []int
	whole := true
	for i, s := range all {
		if s.Marker != marker || s.Head == "" || s.echoed() {
			continue
		}
		items = append(items, i)
		head, _ := citation(s.Head)
		counts := slices.Equal(head, []int{len(items)}) && !pictureReference.MatchString(s.Head)
		apart := evidence.FindString(s.Text)
		if apart == "" && i+1 < len(all) && all[i+1].Marker == "" {
			apart = evidence.FindString(all[i+1].Text)
		}
		if counts && citesOther(apart, len(items)) {
			found = append(found, i)
		}
		whole = whole && counts && citesOther(s.Text, len(items))
	}
	if whole && len(items) > 1 {
		return items
	}
	return found
}

// citesOther reports whether the first citation in text leaves out the picture.
func citesOther(text string, picture int) bool {
	named, ok := citation(strings.TrimRight(mention.FindString(text), " ,&–-"))
	return ok && !slices.Contains(named, picture)
}

// hasNumberSign reports whether a head is like "#2" or "no. 2", which does not
// say what the number counts.
func hasNumberSign(head string) bool {
	return numberSign.MatchString(head) && !pictureReference.MatchString(plainNumbers(head))
}
