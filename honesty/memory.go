package honesty

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	ownerTitle = regexp.MustCompile(`(?i)^(#*)[\s*_'"\p{So}]*(?:(?:(?:the )?(?:game )?owner(?:'? ?s'?)?|my own)(?:[ -](?:notes?|corrections?))?|(?:notes?|corrections?) (?:from|by|of|for) (?:the )?owner)[\s*_:#'".!\p{So}]*(?:[(\[–—-].*)?$`)
	atxHeading = regexp.MustCompile(`^ {0,3}(#+)(?:\s|$)`)
	// fenced is a memory in a code fence, which may have a line of chat on either side.
	fenced = regexp.MustCompile("(?is)^(?:[^#*\n-][^\n]*:\\s*)?```(?:markdown|md)?[ \t]*\r?\n(.*)```(?:\\s+[^#*\n-][^\n]*)?$")
	// tagged is a memory in the tags that the briefing puts around it.
	tagged = regexp.MustCompile(`(?is)^<memory>(.*)</memory>$`)
	// refusal, remark and unchanged match short replies that talk about the memory
	// and do not give one.
	refusal = regexp.MustCompile(`(?i)^(?:sorry|(?:i['’]m|i am) (?:sorry|unable|not able)|i apologi[sz]e|as an ai|i (?:don['’]t|do not) have (?:a |any |persistent )*memory|` +
		`i (?:can['’]?t|cannot|won['’]t|will not) (?:help|assist|do|comply|write|provide|continue)|` +
		`(?:je suis )?désolé|lo siento|desculpe|(?:es )?tut mir leid|извините|申し訳|抱歉|对不起)[^\n]*(?:\n+[^#*\n-][^\n]*){0,2}$`)
	remark    = regexp.MustCompile(`(?i)^[^#*\n-]{0,60}\b(?:my|existing|previous|current) (?:\w+ )?(?:memory|notes)\b[^\n]{0,30}\b(?:still (?:accurate|right|correct|true|valid|holds?|stands?)|unchanged)\W*$`)
	unchanged = regexp.MustCompile(`(?i)^\W*(?:done|ok(?:ay)?|(?:my )?(?:memory )?(?:is |stays |remains )?(?:unchanged|updated)|(?:the )?same as before|no (?:changes?|updates?)\b[^\n]{0,40}|nothing (?:new|to add)\b[^\n]{0,40})\W*$`)
)

// RewriteMemory returns the memory that a reply leaves, and whether the reply
// was a memory at all: an empty one, a refusal or "no changes" replaces nothing.
//
// A section headed "Owner's notes", or the like, is the owner's alone. Those
// in old are kept as they are, and any in the reply are left out.
func RewriteMemory(old, reply string) (next string, ok bool) {
	reply = strings.TrimSpace(withoutThoughts(reply))
	for _, wrapping := range []*regexp.Regexp{fenced, tagged} {
		if m := wrapping.FindStringSubmatch(reply); m != nil {
			reply = strings.TrimSpace(m[1])
		}
	}
	learned, _ := splitOwner(reply)
	learned = strings.TrimSpace(learned)
	if learned == "" || slices.ContainsFunc([]*regexp.Regexp{none, refusal, remark, unchanged}, func(re *regexp.Regexp) bool { return re.MatchString(learned) }) {
		return old, false
	}
	if _, owners := splitOwner(old); owners != "" {
		return learned + "\n\n" + owners, true
	}
	return learned + "\n", true
}

// splitOwner separates the owner's sections from the rest. A section runs to
// the next heading of its level or above.
func splitOwner(memory string) (rest, owners string) {
	var other, owned strings.Builder
	level, inCode := 0, false
	for line := range strings.Lines(memory) {
		if level > 0 && strings.HasPrefix(strings.TrimSpace(line), "```") {
			inCode = !inCode
		}
		typed := strings.Map(plainCharacter, line)
		if m := atxHeading.FindStringSubmatch(typed); m != nil && len(m[1]) <= level && !inCode {
			level = 0
		}
		if m := ownerTitle.FindStringSubmatch(strings.Join(strings.Fields(typed), " ")); m != nil && level == 0 {
			level = len(m[1])
			if level == 0 {
				level = 2 // a title in bold, or underlined
			}
		}
		if level > 0 {
			owned.WriteString(line)
		} else {
			other.WriteString(line)
		}
	}
	return other.String(), owned.String()
}

// plainCharacter undoes what keyboards and editors do to a heading. Every mark
// that people type for an apostrophe becomes one, every kind of space becomes
// the plain one, and what is invisible goes.
func plainCharacter(r rune) rune {
	switch {
	case strings.ContainsRune("’‘‛´`ʼʹ′＇\u0301", r):
		return '\''
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}
