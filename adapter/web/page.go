package web

import (
	"context"
	"fmt"
	"image"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/playwitness/playwitness/adapter"
)

// pageReport is the answer of the page operation in internal/agent/sense/page.js.
type pageReport struct {
	URL      string
	Elements []pageElement
	Rejected []adapter.Rejection
	// Truncated is set if some elements were left out.
	Truncated      bool
	IgnoresPointer bool
	Unsendable     []string
}

type pageElement struct {
	adapter.Element
	// Box is the left, top, right and bottom, in the picture's pixels.
	Box [4]int
}

func (g *game) page(seen *pageReport) *adapter.Page {
	page := &adapter.Page{}
	page.Requests, page.Pending = g.network.takeRequests()
	if seen == nil {
		return page
	}
	page.URL, page.Rejected, page.IgnoresPointer = seen.URL, seen.Rejected, seen.IgnoresPointer
	if len(seen.Unsendable) > 0 {
		page.Unsendable = seen.Unsendable
	}
	for _, e := range seen.Elements {
		e.Element.Box = image.Rect(e.Box[0], e.Box[1], e.Box[2], e.Box[3])
		page.Elements = append(page.Elements, e.Element)
	}
	return page
}

// elementAnswer is the answer of the reveal and fill operations.
type elementAnswer struct {
	Refusal string
	// Type is set if the field's text is now selected, to be typed over.
	Type bool
}

func (g *game) reveal(ctx context.Context, ref string) (refusal string, err error) {
	var answer elementAnswer
	err = g.ask(ctx, "reveal", map[string]string{"ref": ref}, &answer)
	return answer.Refusal, err
}

func (g *game) fill(ctx context.Context, ref, text string) (refusal string, err error) {
	var answer elementAnswer
	if err := g.ask(ctx, "fill", map[string]string{"ref": ref, "text": text}, &answer); err != nil || !answer.Type {
		return answer.Refusal, err
	}
	if text == "" {
		return "", g.stroke(ctx, "Delete", "")
	}
	if err := dispatch(ctx, g, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		return "", err
	}
	// Some forms check a field only when a key comes up.
	return "", g.stroke(ctx, "Shift", "")
}

// goTo goes only to the game's own origin, where its clock and seed carry over.
func (g *game) goTo(ctx context.Context, address string) (refusal string, err error) {
	target, err := g.site.Home().Parse(strings.TrimSpace(address))
	if err != nil {
		return fmt.Sprintf("it is not a URL: %v", err), nil
	}
	if !g.site.Owns(target.String()) {
		return "it leads out of the game", nil
	}
	status, failure, err := g.navigate(ctx, target.String())
	if failure != "" && err == nil {
		_, err = g.arrive(ctx, false)
	}
	if status >= http.StatusBadRequest {
		failure = fmt.Sprintf("the page answered HTTP %d", status)
	}
	return failure, err
}
