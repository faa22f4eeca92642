package honesty

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxRange is more pictures than a session takes. It bounds what a range such
// as 1-999999999 expands to.
const maxRange = 4200

const (
	digits      = "0123456789"
	pictureWord = `(?:pictures?|pics?\.?|frames?|images?|imgs?\.?|(?:screen|snap)?shots?|photos?)[\s#:*]*`
	numberRange = `(\d+)(?:\s*(?:[-–—]|to|through|\.\.)\s*(\d+))?`
	// A letter names a before-and-after pair. It may stand in the list, but it is no picture.
	citedItem  = `(?:(?:(?:in|on|at|from)\s+)?` + pictureWord + `\s*)?` + numberRange + `|(?:pair\s+)?[a-h]`
	citedItems = `(?:` + citedItem + `)(?:(?:[\s,;&/+]|and)+(?:` + citedItem + `))*`
)

var (
	wholeCitation    = regexp.MustCompile(`(?i)^[\s(\[<]*(` + citedItems + `)[\s)\]>]*(?:\([^\d()]*\))?\s*$`)
	citedNumbers     = regexp.MustCompile(`(?i)` + numberRange)
	pictureReference = regexp.MustCompile(`(?i)\b` + pictureWord + `\s*\d`)
)

// Models have many ways to write a picture's number. These turn each into bare digits.
var (
	numberSign  = regexp.MustCompile(`(?i)(?:[#＃№]|\b(?:numbers?|num|nos?|nr|n|p)\s*[.=°º]?)\s*(\d)`)
	ordinal     = regexp.MustCompile(`(?i)(?:the\s+)?(\d+)(?:st|nd|rd|th)\s+(?:picture|frame|image|screenshot)`)
	bracketed   = regexp.MustCompile(`\[(\d+)\]`)
	spelt       = regexp.MustCompile(`(?i)\b(` + pictureWord + `)([a-z]+)\b`)
	numberWords = strings.Fields("one two three four five six seven eight nine ten eleven twelve")
)

// plainNumbers rewrites "#3", "no. 3", "[3]", "the 3rd picture" and "picture
// three" so that the number stands alone.
func plainNumbers(head string) string {
	head = strings.Map(func(r rune) rune {
		switch {
		case r >= '０' && r <= '９':
			return r - '０' + '0'
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, head)
	head = spelt.ReplaceAllStringFunc(head, func(words string) string {
		if i := slices.Index(numberWords, strings.ToLower(spelt.FindStringSubmatch(words)[2])); i >= 0 {
			return "picture " + strconv.Itoa(i+1)
		}
		return words
	})
	head = ordinal.ReplaceAllString(head, "picture $1")
	return bracketed.ReplaceAllString(numberSign.ReplaceAllString(head, "$1"), "$1")
}

// citation reads a head that is a list of pictures and nothing else, such as
// "3-5" or "(pictures 2 and 9)". Beside any other word, a number could be a
// level or a coordinate, so such a head cites nothing.
func citation(head string) (pictures []int, ok bool) {
	if len(head) > maxHead {
		return nil, false
	}
	m := wholeCitation.FindStringSubmatch(strings.Trim(plainNumbers(head), "*_` "))
	if m == nil {
		return nil, false
	}
	for _, r := range citedNumbers.FindAllStringSubmatch(m[1], -1) {
		first, last := number(r[1]), number(r[1])
		if r[2] != "" {
			last = number(r[2])
		}
		if last < first {
			return nil, false
		}
		for n := first; n == first || n <= min(last, maxRange); n++ {
			pictures = append(pictures, n)
		}
	}
	return distinct(pictures), len(pictures) > 0
}

// number reads digits. A number too large to hold becomes one that no picture has.
func number(s string) int {
	n, err := strconv.ParseInt(s, 10, 31)
	if err != nil {
		return 1 << 30
	}
	return int(n)
}

// distinct removes repeats and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

var mentionedPictures = regexp.MustCompile(`(?i)(\s*[(\[])?\b` + pictureWord + `\d+(?:(?:\s*(?:[-–—,&/]|and|to|or|vs\.?)\s*)+(?:` + pictureWord + `)?\d+)*([)\]])?`)

// WithoutPictures takes the picture numbers out of something that a tester said
// in an earlier session. Today they would name other pictures.
func WithoutPictures(text string) string {
	return mentionedPictures.ReplaceAllStringFunc(text, func(mention string) string {
		m := mentionedPictures.FindStringSubmatch(mention)
		if m[1] != "" && m[2] != "" {
			return "" // an aside that held nothing else
		}
		return m[1] + "that session" + m[2]
	})
}
