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
	markerWord  = regexp.MustCompile(`(?i)(?:\b|_)(?:saw|question|bug|idea)s?(?:\b|[_\d])`)
	denial      = regexp.MustCompile(`(?i)\bno (?:\w+ )?(?:question|bug|idea)s\b(?: or (?:question|bug|idea)s\b)?|^\W*(?:question|bug|idea)s\W+none\W*$`)
	none        = regexp.MustCompile(`(?i)^\(?(?:none|nothing|n/a|no (?:bug|idea|issue|problem)s?(?: were| was)?)(?: (?:observed|found|seen|noted|to report))?\)?\.?$`)
	heading     = regexp.MustCompile(`^(?:#+\s[^:\d]*|[^:\d.]*:[*_]*|(?:\*\*|__)[^:\d.]*(?:\*\*|__)|[\pL ]{1,12})$`)
	listHeading = regexp.MustCompile(`(?i)^\W*(?:bug|idea)s\W*$`)
	bullet      = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s+`)
	tableRow    = regexp.MustCompile(`^\|\s*\d[\d\s,–-]*\|`)
	// numbered is a line in the shape of a claim, under another marker or none.
	numbered = regexp.MustCompile(`^[^#\w]*(?:\pL+ )?\d[\d\s,–-]*[*_]*:\W*\pL`)
	// title matches a claim that is set as a heading. wrapped matches a line that
	// goes on with the sentence above it.
	title   = regexp.MustCompile(`^(?:#|\*\*[^*]*\*\*$)`)
	wrapped = regexp.MustCompile(`^\p{Ll}`)
	// decoration is a line that is set as a heading, or has no letters.
	decoration = regexp.MustCompile(`^(?:#.*|(?:\*\*|__)[^*]*(?:\*\*|__):?|\PL*)$`)
	// trouble matches a word that tells of a fault. It does not count after a negation.
	trouble  = regexp.MustCompile(`(?i)\b(?:crash|fr(?:eez|oz)|glitch|vanish|disappear|stuck\b|broken\b)`)
	negation = regexp.MustCompile(`(?i)\b(?:no|none|not|nothing|never|without)\b|n['’]t\b`)
)

func readClaims(reply string, markers ...string) reading {
	var r reading
	all := Statements(reply, append(markers, "NOTHING")...)
	counted := make([]bool, len(all))
	for _, i := range slices.Concat(listNumbers(all, "BUG"), listNumbers(all, "IDEA")) {
		counted[i] = true
	}
	for _, i := range listNumbers(all, "SAW") {
		counted[i] = hasNumberSign(all[i].Head)
	}
	// above is what a bullet would belong to: a claim, or a heading.
	var above Statement
	for i, s := range all {
		pictures, cited := citation(s.Head)
		// "BUG #2" is as likely the second bug as a bug in picture 2.
		if s.Marker != "SAW" && hasNumberSign(s.Head) && len(pictures) == 1 && pictures[0] <= len(r.claims)+len(r.unread)+1 {
			pictures = nil
		}
		// A claim whose citation cannot be read counts as unread. One that has no
		// citation at all is kept here, and dropped when it is anchored.
		garbled := !cited && (pictureReference.MatchString(s.Head) || strings.IndexAny(s.Head, digits) == 0) ||
			counted[i] || placeholder.MatchString(s.Text)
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
		case mayHoldClaim(s.Source), isUnderHeading(s, above):
			r.unread = append(r.unread, s.Source)
		case s.isProse() && above.Marker != "" && !s.apart && (title.MatchString(above.Source) || wrapped.MatchString(s.Source)):
			r.addDetail(s.Source)
			continue
		}
		above = Statement{Source: s.Source}
	}
	return r
}

func (r *reading) add(c claim) { r.claims, r.readable = append(r.claims, c), true }

// maxDetail bounds what later lines add to a claim, which keeps reading linear.
const maxDetail = 2000

// addDetail adds a line to the claim above it.
func (r *reading) addDetail(line string) {
	switch last := &r.claims[len(r.claims)-1]; {
	case len(last.text) >= maxDetail:
		r.unread = append(r.unread, line)
	case wrapped.MatchString(line):
		last.text += " " + unemphasize(line)
	default:
		last.text += " – " + unemphasize(bullet.ReplaceAllString(line, ""))
	}
}

// isUnderHeading reports whether s is prose that a heading such as "Bugs" announces.
func isUnderHeading(s, above Statement) bool {
	return above.Marker == "" && listHeading.MatchString(above.Source) && s.isProse() && !negation.MatchString(s.Text)
}

// isProse reports whether s is words, and no marked line, heading or rule.
func (s Statement) isProse() bool {
	return s.Marker == "" && !decoration.MatchString(s.Source)
}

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
	case detail:
		r.addDetail(s.Source)
	case listed && !denial.MatchString(text) || mayHoldClaim(s.Source):
		r.unread = append(r.unread, s.Source)
	}
}

func mayHoldClaim(line string) bool {
	if heading.MatchString(line) {
		return false
	}
	if at := trouble.FindStringIndex(line); at != nil && !negation.MatchString(line[:at[0]]) {
		return true
	}
	return pictureReference.MatchString(line) || tableRow.MatchString(line) || numbered.MatchString(line) ||
		markerWord.MatchString(denial.ReplaceAllString(line, ""))
}
