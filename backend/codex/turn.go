package codex

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

// maxCalls ends a model's attempts at tools that are not there, each of which
// is a paid call.
const maxCalls = 4

func (d *driver) Send(ctx context.Context, req chat.Request) (backend.Reply, error) {
	parts := req.Next
	if req.StartOver {
		if err := d.restart(ctx); err != nil {
			return backend.Reply{}, err
		}
		parts = req.Retold()
	}
	if err := d.request(ctx, "turn/start", object{"threadId": d.thread, "input": input(parts)}); err != nil {
		return backend.Reply{}, err
	}
	var t turn
	for {
		m, err := d.receive(ctx, "turn/start")
		if err == nil {
			err = t.follow(m)
		}
		if err != nil {
			d.peer.Kill()
			return t.reply, err
		}
		if m.Method == "turn/completed" {
			return d.finish(t, m.Params)
		}
	}
}

// restart replaces the process. A new thread would not do, because the process
// would keep the old thread's pictures in memory.
func (d *driver) restart(ctx context.Context) error {
	old := d.peer
	d.peer = nil
	if err := old.Close(); err != nil {
		return err
	}
	return d.connect(ctx)
}

func input(parts []chat.Part) []object {
	items := make([]object, len(parts))
	for i, p := range parts {
		items[i] = object{"type": "text", "text": p.Text}
		if p.Image != nil {
			items[i] = object{"type": "image", "url": p.Image.URL()}
		}
	}
	return items
}

// notice has the fields that matter of every notification.
type notice struct {
	Item       struct{ Type, Text string }
	TokenUsage struct {
		Last struct{ InputTokens, CachedInputTokens, OutputTokens int }
	}
	Error     turnError
	WillRetry bool
	Turn      struct {
		Status string
		Error  turnError
	}
}

type turn struct {
	reply            backend.Reply
	calls            int
	refused, retried bool
}

// follow takes in a notification. An error abandons the turn.
func (t *turn) follow(m message) error {
	switch n := m.Params; {
	case m.Method == "item/completed" && n.Item.Type == "agentMessage":
		t.reply.Text = n.Item.Text
	case m.Method == "item/completed" && n.Item.Type == "contextCompaction":
		t.reply.Warnings = []string{"Codex replaced the early conversation with a summary, so the model no longer saw those pictures."}
	case m.Method == "thread/tokenUsage/updated":
		u := n.TokenUsage.Last
		t.reply.Usage = t.reply.Usage.Add(backend.Usage{Input: u.InputTokens - u.CachedInputTokens, Cached: u.CachedInputTokens, Output: u.OutputTokens})
		t.calls++
		if t.calls > maxCalls {
			return &backend.Error{Kind: backend.ErrorRejected, Text: "the model keeps calling tools that are not there", Fix: "name another with --model"}
		}
	case m.Method == "error" && n.WillRetry:
		t.reply.Text = "" // it was the start of a stream that broke
		t.retried = true
		f := n.Error.failure()
		t.refused = t.refused || unanswered(f) == backend.ErrorRefused
		if !chat.Retryable(f) {
			return f
		}
	}
	return nil
}

func (d *driver) finish(t turn, n notice) (backend.Reply, error) {
	if n.Turn.Status != "completed" {
		f := n.Turn.Error.failure()
		if kind := unanswered(f); kind != "" {
			return t.reply, chat.Unanswered(kind)
		}
		f.Message, f.Retried = cmp.Or(f.Message, "the turn was "+n.Turn.Status), t.retried
		return t.reply, f
	}
	if t.refused { // Codex then tells the model to explain itself, which is no answer
		return t.reply, chat.Unanswered(backend.ErrorRefused)
	}
	if !d.answered && strings.TrimSpace(t.reply.Text) != "" {
		d.answered = true
		for _, path := range d.leaked {
			t.reply.Warnings = append(t.reply.Warnings, fmt.Sprintf("Codex also gave the model the instructions in %s, which it has no setting to leave out.", path))
		}
	}
	return t.reply, nil
}

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object with the name as its only key.
	CodexErrorInfo any
}

func (e turnError) failure() *chat.Failure {
	// For a 400 the message is the body of the response.
	f := chat.ReadFailure(cmp.Or(e.AdditionalDetails, e.Message))
	switch info := e.CodexErrorInfo.(type) {
	case string:
		f.Status = map[string]int{"unauthorized": 401, "modelNotFound": 404, "badRequest": 400}[info]
		if info == "other" && f.Code != "" {
			f.Status = 400
		}
		f.Code += " " + info
	case object:
		for _, detail := range info {
			fields, _ := detail.(object)
			status, _ := fields["httpStatusCode"].(float64)
			f.Status = int(status)
		}
	}
	return f
}

// unanswered returns the kind of a failure that leaves the thread usable, if f is one.
func unanswered(f *chat.Failure) backend.ErrorKind {
	switch {
	case strings.Contains(f.Message, "reason: max_output_tokens"):
		return backend.ErrorTruncated
	case strings.Contains(f.Message, "reason: content_filter"), strings.HasSuffix(f.Code, "Policy"):
		return backend.ErrorRefused
	}
	return ""
}
