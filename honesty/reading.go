package honesty

import (
	"regexp"
	"slices"
	"strings"
)

type claim struct {
	marker, text string
	pictures     []int
}

// reading is what was made of a reply that lists claims.
type reading struct {
	claims   []claim
	unread   []string
	readable bool
}

// maxClaims is far more than a tester has to say. Further claims are unread.
const maxClaims = 500

var (
	markerWord = regexp.MustCompile(`(?i)(?:\b|_)(?:saw|question|bug|idea)s?(?:\b|[_\d])`)
	denial     = regexp.MustCompile(`(?i)\bno (?:\w+ )?(?:question|bug|idea)s\b(?: or (?:question|bug|idea)s\b)?|^\W*(?:question|bug|idea)s\W+none\W*$`)
	none       = regexp.MustCompile(`(?i)^\(?(?:none|nothing|n/a)(?: (?:observed|found|seen|noted|to report))?\)?\.?$`)
	heading    = regexp.MustCompile(`^(?:#+\s[^:\d]*|[^:\d.]*:[*_]*|(?:\*\*|__)[^:\d.]*(?:\*\*|__)|[\pL ]{1,12})$`)
	bullet     = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s+`)
	tableRow   = regexp.MustCompile(`^\|\s*\d[\d\s,–-]*\|`)
	// trouble is a fault told in prose, unless a negation comes before it.
	trouble  = regexp.MustCompile(`(?i)\b(?:crash|fr(?:eez|oz)|glitch|vanish|disappear|stuck\b|broken\b)`)
	negation = regexp.MustCompile(`(?i)\b(?:no|not|nothing|never|without)\b|n['’]t\b`)
	// evidence is a citation that stands apart from the head.
	evidence = regexp.MustCompile(`(?i)(?:\(|\bsee\s+|\bseen\s+(?:in|on)\s+|\bevidence\W+)(` + pictureWord + `\s*\d[\d\s,&–-]*(?:and \d+)?)`)
)

func readClaims(reply string, markers ...string) reading {
	var r reading
	all := Statements(reply, append(markers, "NOTHING")...)
	counts := map[string]int{}
	// above is what a bullet would belong to: a claim, or a heading.
	var above Statement
	for i, s := range all {
		counts[s.Marker]++
		pictures, cited := citation(s.Head)
		// A head with an unreadable citation is not the same as one with none.
		garbled := !cited && (pictureReference.MatchString(s.Head) || strings.IndexAny(s.Head, "0123456789") == 0) ||
			isListNumber(all[i:], pictures, counts[s.Marker])
		switch {
		case s.echoed():
		case s.Marker == "NOTHING" && s.Head == "" && s.Text == "",
			s.Marker != "" && (s.Head == "" || s.Marker != "SAW") && none.MatchString(s.Text):
			r.readable = true
		case s.Marker != "" && s.Marker != "NOTHING" && s.Text != "" && !garbled && len(r.claims) < maxClaims:
			r.add(claim{marker: s.Marker, text: s.Text, pictures: pictures})
			above = s
			continue
		case s.Marker == "" && bullet.MatchString(s.Source):
			r.readBullet(s, above, markers)
			continue
		case mayHoldClaim(s.Source):
			r.unread = append(r.unread, s.Source)
		}
		above = Statement{Source: s.Source}
	}
	return r
}

func (r *reading) add(c claim) { r.claims, r.readable = append(r.claims, c), true }

// maxDetail bounds what bullets add to a claim, which keeps reading linear.
const maxDetail = 2000

// readBullet reads a list's entry that has no marker, by what stands above it.
func (r *reading) readBullet(s, above Statement, markers []string) {
	text := unemphasize(bullet.ReplaceAllString(s.Source, ""))
	listed := above.Marker != "" || markerWord.MatchString(above.Source)
	asked := above.Marker == "" && slices.Contains(markers, "QUESTION") && strings.Contains(strings.ToUpper(above.Source), "QUESTION")
	detail := above.Marker != "" && !bullet.MatchString(above.Source) && !pictureReference.MatchString(text) && !markerWord.MatchString(text)
	switch {
	case none.MatchString(text):
	case asked && len(r.claims) < maxClaims:
		r.add(claim{marker: "QUESTION", text: text})
	case detail && len(r.claims[len(r.claims)-1].text) < maxDetail:
		r.claims[len(r.claims)-1].text += " – " + text
	case listed && !denial.MatchString(text) || mayHoldClaim(s.Source):
		r.unread = append(r.unread, s.Source)
	}
}

// isListNumber reports whether the head of the first statement, the nth of its
// kind, counts the list and cites nothing, as in "Bug 1: no floor (picture 4)".
func isListNumber(from []Statement, head []int, nth int) bool {
	if s := from[0]; s.Marker != "BUG" && s.Marker != "IDEA" || !slices.Equal(head, []int{nth}) || pictureReference.MatchString(s.Head) {
		return false
	}
	text := from[0].Text
	if len(from) > 1 && from[1].Marker == "" {
		text += " " + from[1].Text
	}
	m := evidence.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	named, _ := citation(strings.TrimRight(m[1], " ,&–-"))
	return !slices.Contains(named, nth)
}

func mayHoldClaim(line string) bool {
	if heading.MatchString(line) {
		return false
	}
	if at := trouble.FindStringIndex(line); at != nil && !negation.MatchString(line[:at[0]]) {
		return true
	}
	return pictureReference.MatchString(line) || tableRow.MatchString(line) || markerWord.MatchString(denial.ReplaceAllString(line, ""))
}
