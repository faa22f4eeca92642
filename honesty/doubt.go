package honesty

import "regexp"

// complaint is how a tester says that an input did not work.
var complaint = regexp.MustCompile(`(?i)\b(?:nothing|no (?:\w+ )?(?:effect|response|reaction|change|movement)|never|not|unresponsive|ignor\w+|fail\w*|broken|stuck|only)\b|n['’]t\b`)

// Doubts reports whether the tester doubted that an input works, and returns the
// pictures that it cited for that. An observation doubts an input if it names it
// in a complaint, and a question does if it names it at all. A doubt only decides
// what is measured first, so it errs on the side of finding one.
func (s Seen) Doubts(input string) (pictures []int, doubted bool) {
	name := regexp.QuoteMeta(input)
	pattern := `(?i)(?:^|\PL)(?:arrow)?` + name + `(?:s|e?d|ing)?(?:\PL|$)`
	if len(input) == 1 {
		// "A" and "I" are words too, so a letter counts only beside a word for keys.
		pattern = `(?i)\b(?:press|tap|hold|held|key)\w*\W+` + name + `(?:\W|$)|(?:^|\W)` + name + `\W+(?:key|did|does|has|had)`
	}
	named := regexp.MustCompile(pattern)
	for _, o := range s.Observations {
		if named.MatchString(o.Text) && complaint.MatchString(o.Text) {
			pictures, doubted = append(pictures, o.Cited()...), true
		}
	}
	for _, question := range s.Questions {
		doubted = doubted || named.MatchString(question)
	}
	return pictures, doubted
}
