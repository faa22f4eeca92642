package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
)

// What one request may carry. Anthropic takes 100 pictures and 32 MB, and some
// compatible servers 20 MB. Eighty pictures of 1280x1024 are 136,000 tokens,
// which leaves room for the text in a context of 200,000.
const (
	maxPictures     = 80
	maxPictureBytes = 18_000_000 // as base64
)

// noReply stands in for a reply that never came. Its message stays, since it
// may hold the briefing or a picture that is not sent again, and providers
// want the two sides to alternate.
const noReply = "(no reply)"

// Part is a piece of a message: text, or else an image.
type Part struct {
	Text  string
	Image *Image
}

// Exchange is a message and the reply to it.
type Exchange struct {
	Message []Part
	Reply   string
}

// Request is a conversation that waits for a reply. Drivers don't modify it.
type Request struct {
	Past []Exchange
	Next []Part
	// StartOver says that a peer which keeps the history has the wrong one,
	// because pictures have gone or an attempt has failed. Its driver starts
	// afresh with [Request.Retold].
	StartOver bool
}

// Retold returns the whole conversation as one message.
func (r Request) Retold() []Part {
	if len(r.Past) == 0 {
		return r.Next
	}
	parts := []Part{{Text: "This conversation began earlier. Here it is so far, followed by the message to answer."}}
	for _, e := range r.Past {
		parts = append(parts, Part{Text: "[You were sent:]"})
		parts = append(parts, e.Message...)
		parts = append(parts, Part{Text: "[You replied:]\n" + e.Reply})
	}
	return slices.Concat(parts, []Part{{Text: "[The message to answer:]"}}, r.Next)
}

// load measures the pictures in a request.
type load struct{ count, bytes int }

func (l load) within(limit load) bool { return l.count <= limit.count && l.bytes <= limit.bytes }

// history is append-only for as long as it fits the limit, because providers
// cache a prompt by its prefix. Past the limit, half of it is cleared at once,
// so that the cache is lost seldom.
type history struct {
	exchanges []Exchange // the last may be unanswered
	limit     load
	removed   int  // pictures, ever
	warned    bool // of the removals
}

// ask appends a message.
func (h *history) ask(m backend.Message) error {
	var parts []Part
	for _, p := range m.Pictures {
		img, caption, err := prepare(p)
		if err != nil {
			return fmt.Errorf("%s cannot be sent: %w", cmp.Or(p.Label, "a picture"), err)
		}
		parts = append(appendText(parts, caption), Part{Image: img})
	}
	if parts = appendText(parts, m.Text); len(parts) == 0 {
		return errors.New("the message has neither text nor a picture")
	}
	h.exchanges = append(h.exchanges, Exchange{Message: parts})
	return nil
}

// appendText leaves out blank text, which providers reject.
func appendText(parts []Part, text string) []Part {
	if strings.TrimSpace(text) == "" {
		return parts
	}
	return append(parts, Part{Text: text})
}

func (h *history) newest() *Exchange { return &h.exchanges[len(h.exchanges)-1] }

func (h *history) answer(text string) { h.newest().Reply = text }

// request returns the conversation, within the limit.
func (h *history) request() Request {
	before := h.removed
	past := h.exchanges[:len(h.exchanges)-1]
	if !h.load().within(h.limit) {
		h.shed(past, load{h.limit.count / 2, h.limit.bytes / 2})
		h.shed(h.exchanges, h.limit)
	}
	if n := h.removed - before; n > 0 {
		notice := fmt.Sprintf("[To make room, this conversation has just lost %s, oldest first. Go by what you wrote at the time, and claim nothing new about a picture that is gone.]",
			plain.Count(n, "picture"))
		h.newest().Message = slices.Insert(h.newest().Message, 0, Part{Text: notice})
	}
	return Request{Past: past, Next: h.newest().Message, StartOver: h.removed > before}
}

// shed removes pictures from the exchanges, oldest first, until the history is
// within the target. The newest picture stays: it may be what is on screen.
func (h *history) shed(exchanges []Exchange, target load) {
	held := h.load()
	for _, e := range exchanges {
		for i, part := range e.Message {
			if held.within(target) || held.count == 1 {
				return
			}
			if part.Image != nil {
				held = load{held.count - 1, held.bytes - len(part.Image.Base64)}
				e.Message[i] = Part{Text: "[This picture is no longer shown.]"}
				h.removed++
			}
		}
	}
}

func (h *history) load() (l load) {
	for _, e := range h.exchanges {
		for _, part := range e.Message {
			if part.Image != nil {
				l = load{l.count + 1, l.bytes + len(part.Image.Base64)}
			}
		}
	}
	return l
}

// tighten lowers the limit to less than what a provider has just refused, and
// reports whether there is a picture to spare.
func (h *history) tighten() bool {
	held := h.load()
	if held.count <= 1 {
		return false
	}
	h.limit.count = held.count - 1
	return true
}

// takeWarnings tells the owner of the first removal.
func (h *history) takeWarnings() []string {
	if h.removed == 0 || h.warned {
		return nil
	}
	h.warned = true
	return []string{fmt.Sprintf("At message %d the conversation outgrew what one request can carry. From there on the model no longer saw the oldest pictures "+
		"(%d at first), only what it had written about them. Fewer turns or a smaller viewport avoid this.", len(h.exchanges), h.removed)}
}
