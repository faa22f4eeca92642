package honesty

import (
	"regexp"
	"slices"
	"strings"
)

const citedInText = pictureWord + `\d[\d\s,&–-]*(?:and \d+)?`

var (
	// mention is a citation in a claim's text, and contrast one that only compares.
	mention  = regexp.MustCompile(`(?i)\b` + citedInText)
	contrast = regexp.MustCompile(`(?i)\b(?:than|as|unlike|from|since|until|by|after|before|compared (?:to|with))(?: in| on)? ` + pictureWord)
	// evidence is one that is set apart as what the claim rests on.
	evidence = regexp.MustCompile(`(?i)(?:\(|\bsee\s+|\bseen\s+(?:in|on)\s+|\bevidence\W+)` + citedInText + `|^\W*` + citedInText + `\W*$`)
)

// countsItems reports whether the marker's heads count a list and cite
// nothing, as in "Bug 1: no floor (picture 4)". A lone 1 is less surely a count.
func countsItems(all []Statement, marker string) bool {
	var nth int
	var mentionsOther, restsOnOther bool
	for i, s := range all {
		if s.Marker != marker || s.Head == "" || s.echoed() {
			continue
		}
		nth++
		if head, _ := citation(s.Head); !slices.Equal(head, []int{nth}) || pictureReference.MatchString(s.Head) {
			return false
		}
		apart := evidence.FindString(s.Text)
		if apart == "" && i+1 < len(all) && all[i+1].Marker == "" {
			apart = evidence.FindString(all[i+1].Text)
		}
		restsOnOther = restsOnOther || citesOther(apart, nth)
		mentionsOther = mentionsOther || citesOther(contrast.ReplaceAllString(s.Text, ""), nth)
	}
	return restsOnOther || mentionsOther && nth > 1
}

// citesOther reports whether the first citation in text leaves out the picture.
func citesOther(text string, picture int) bool {
	named, ok := citation(strings.TrimRight(mention.FindString(text), " ,&–-"))
	return ok && !slices.Contains(named, picture)
}
