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

// withdrawn stands in for a message that the provider refused.
const withdrawn = "[A message was refused here, and has been taken out with its pictures. Claim nothing about those pictures.]"

// Part is a piece of a message: text, or else an image.
type Part struct {
	Text  string
	Image *Image
	// extra is [backend.Picture.Extra].
	extra bool
}

// Exchange is a message and the reply to it.
type Exchange struct {
	Message []Part
	Reply   string

	kind backend.MessageKind
	// refused is set while a message that the provider refused is still in the history.
	refused bool
}

// Request is a conversation that waits for a reply. Drivers don't modify it.
type Request struct {
	Past []Exchange
	Next []Part
	// StartOver says that a peer which keeps the history has the wrong one,
	// because something was taken out or an attempt has failed. Its driver starts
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

// history is the conversation so far. It only grows for as long as it fits the
// limit, because any change to its start loses the provider's cache. Past the
// limit, half of the pictures go at once, so that this happens seldom.
type history struct {
	exchanges []Exchange // the last may be unanswered
	limit     load
	// removed counts the pictures that have ever gone.
	removed int
	// edited is set if text has gone since the last request.
	edited bool
	// forgot is set once any exchange has gone.
	forgot bool
	// warnings wait for the next reply.
	warnings []string
}

// ask appends a message.
func (h *history) ask(m backend.Message) error {
	var parts []Part
	for _, p := range m.Pictures {
		img, caption, err := prepare(p)
		if err != nil {
			return fmt.Errorf("%s cannot be sent: %w", cmp.Or(p.Label, "a picture"), err)
		}
		parts = append(appendText(parts, caption), Part{Image: img, extra: p.Extra})
	}
	parts = appendText(parts, m.Text)
	if len(parts) == 0 {
		return errors.New("the message has neither text nor a picture")
	}
	h.withdrawRefused(m)
	h.exchanges = append(h.exchanges, Exchange{Message: parts, kind: m.Kind})
	return nil
}

// withdrawRefused takes out the messages that the provider refused, because it
// would refuse everything that follows them too. The exception is a follow-up:
// a message of the same kind with no picture of its own, which makes no sense
// without the one before. That gets one chance.
func (h *history) withdrawRefused(next backend.Message) {
	first := slices.IndexFunc(h.exchanges, func(e Exchange) bool { return e.refused })
	if first < 0 || first == len(h.exchanges)-1 && next.Kind == h.newest().kind && len(next.Pictures) == 0 {
		return
	}
	for i := range h.exchanges {
		// A follow-up that was answered shows that what came before does no harm.
		if e := &h.exchanges[i]; e.refused && h.newest().Reply == noReply {
			e.Message, h.edited = []Part{{Text: withdrawn}}, true
		}
		h.exchanges[i].refused = false
	}
	if h.edited {
		h.warnings = append(h.warnings, "The model's provider refused a message, so it was taken out of the conversation with its pictures.")
	}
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
	if before == 0 && h.removed > 0 {
		h.warnings = append(h.warnings, fmt.Sprintf("At message %d the conversation outgrew what one request can carry. From there on the model no longer saw the oldest pictures "+
			"(%d at first), only what it had written about them. Fewer turns or a smaller viewport avoid this.", len(h.exchanges), h.removed))
	}
	startOver := h.edited || h.removed > before
	h.edited = false
	return Request{Past: past, Next: h.newest().Message, StartOver: startOver}
}

// shed removes pictures from the exchanges until the history is within the
// target: the extra ones first, and the oldest of each kind first. The newest
// picture stays, since it may be what is on screen.
func (h *history) shed(exchanges []Exchange, target load) {
	held := h.load()
	for _, extra := range []bool{true, false} {
		for _, e := range exchanges {
			for i, part := range e.Message {
				if held.within(target) || held.count == 1 {
					return
				}
				if part.Image != nil && part.extra == extra {
					held = load{held.count - 1, held.bytes - len(part.Image.Base64)}
					e.Message[i] = Part{Text: "[This picture is no longer shown.]"}
					h.removed++
				}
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

// tighten makes the history smaller than what a provider has just refused as
// too large, and reports whether it could. Pictures go first, and then text.
func (h *history) tighten() bool {
	if held := h.load(); held.count > 1 {
		h.limit.count = held.count - 1
		return true
	}
	return h.forget()
}

// forget takes out the older half of the exchanges. It keeps the first, which
// may hold a briefing, and any that still has a picture.
func (h *history) forget() bool {
	const gap = "[To make room, some earlier messages were taken out here. Claim nothing about what they showed.]"
	past := h.exchanges[:len(h.exchanges)-1]
	quota := len(past) / 2
	kept, gone := make([]Exchange, 0, len(h.exchanges)), 0
	for i, e := range past {
		if i > 0 && gone < quota && !slices.ContainsFunc(e.Message, func(p Part) bool { return p.Image != nil }) {
			gone++
			continue
		}
		kept = append(kept, e)
	}
	if gone == 0 {
		return false
	}
	if !h.forgot {
		h.warnings = append(h.warnings, fmt.Sprintf("At message %d even the text outgrew the model's context. From there on the model no longer saw its oldest messages. "+
			"A larger context or fewer turns avoid this.", len(h.exchanges)))
	}
	kept = append(kept, *h.newest())
	h.exchanges, h.edited, h.forgot = kept, true, true
	if after := &h.exchanges[1]; after.Message[0].Text != gap {
		after.Message = slices.Insert(after.Message, 0, Part{Text: gap})
	}
	return true
}

// takeWarnings returns what the owner has not yet been told.
func (h *history) takeWarnings() []string {
	warnings := h.warnings
	h.warnings = nil
	return warnings
}
