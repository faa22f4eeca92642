package doc

import (
	"bytes"
	"regexp"
)

const prunedNotice = "The pictures and clips of this report were pruned to free space."

// Both patterns match only what we wrote, since a quote or a bracket in a
// game's text is escaped.
var (
	inlinedPicture = regexp.MustCompile(`="data:image/[^"]*"`)
	linkedPicture  = regexp.MustCompile(`(?m)(^|[^\\!])!?\[((?:\\.|[^\]\\])*)\]\(<?[^)]*\.(?:png|gif)>?\)`)
)

// PrunedHTML returns a saved page without the pictures that it holds, and with
// a notice at its top. It edits the page rather than render it again, so that
// a report of any release keeps its words.
func PrunedHTML(page []byte) []byte {
	const body = "<body>\n"
	const notice = body + `<style>.shot, .picture, .film { display: none }</style><p role="note" align="center">` + prunedNotice + "</p>\n"
	if bytes.Contains(page, []byte(notice)) {
		return page
	}
	return bytes.Replace(inlinedPicture.ReplaceAll(page, []byte(`=""`)), []byte(body), []byte(notice), 1)
}

// PrunedMarkdown is [PrunedHTML] for Markdown. A link to a picture becomes its text.
func PrunedMarkdown(text []byte) []byte {
	const notice = "> " + prunedNotice + "\n\n"
	if bytes.HasPrefix(text, []byte(notice)) {
		return text
	}
	return append([]byte(notice), linkedPicture.ReplaceAll(text, []byte("$1$2"))...)
}
