package honesty

import (
	"regexp"
	"strings"
)

var (
	ownerTitle = regexp.MustCompile(`(?i)^\s*(#*)[\s*_]*(?:(?:(?:the )?(?:game )?owner(?:['’]?s['’]?)?|my own)(?:[ -](?:notes?|corrections?))?|(?:notes?|corrections?) (?:from|by|of|for) (?:the )?owner)[\s*_:#]*(?:[(\[–—-].*)?$`)
	atxHeading = regexp.MustCompile(`^ {0,3}(#+)(?:\s|$)`)
	wholeFence = regexp.MustCompile("(?is)^```(?:markdown|md)?[ \t]*\r?\n(.*)```$")
	refusal    = regexp.MustCompile(`(?i)^(?:sorry|(?:i['’]m|i am) (?:sorry|unable|not able)|i apologi[sz]e|i (?:can['’]?t|cannot|won['’]t|will not) (?:help|assist|do|comply|write|provide|continue))\b[^\n]*$`)
)

// RewriteMemory returns the memory that a reply leaves, and whether the reply
// was a memory at all: an empty one, or a refusal, replaces nothing.
//
// A section headed "Owner's notes", or the like, is the owner's alone. Those
// in old are kept as they are, and any in the reply are left out.
func RewriteMemory(old, reply string) (next string, ok bool) {
	reply = strings.TrimSpace(withoutThoughts(reply))
	if m := wholeFence.FindStringSubmatch(reply); m != nil {
		reply = m[1]
	}
	learned, _ := splitOwner(reply)
	if learned = strings.TrimSpace(learned); learned == "" || none.MatchString(learned) || refusal.MatchString(learned) {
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
	level, fenced := 0, false
	for line := range strings.Lines(memory) {
		if level > 0 && strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if m := atxHeading.FindStringSubmatch(line); m != nil && len(m[1]) <= level && !fenced {
			level = 0
		}
		if m := ownerTitle.FindStringSubmatch(strings.TrimRight(line, "\r\n")); m != nil && level == 0 {
			if level = len(m[1]); level == 0 {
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
