package claudecode

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/agentcli"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

type object = map[string]any

// driver speaks Claude Code's stream-json.
type driver struct {
	program *agentcli.Program
	args    []string
	peer    *agentcli.Peer
	model   string
	signIn  bool
	forgot  bool // Claude Code takes a refused message out of its history
}

func (d *driver) Model() string { return d.model }

func (d *driver) Close() error { return errors.Join(d.peer.Close(), d.program.Close()) }

func (d *driver) Send(ctx context.Context, req chat.Request) (backend.Reply, error) {
	parts := req.Next
	if req.StartOver || d.forgot {
		if err := d.restart(ctx); err != nil {
			return backend.Reply{}, err
		}
		parts = req.Retold()
	}
	if err := d.peer.Send(ctx, userMessage(parts)); err != nil {
		return backend.Reply{}, err
	}
	var t turn
	for {
		e, err := agentcli.Receive[event](ctx, d.peer)
		if err != nil {
			return backend.Reply{}, err
		}
		if e.Type == "result" {
			d.forgot = e.StopReason == "refusal"
			return t.finish(e)
		}
		t.follow(e)
		if err := d.handle(ctx, e); err != nil {
			d.peer.Kill()
			return backend.Reply{}, err
		}
	}
}

// restart is the only way to take anything out of Claude Code's history.
func (d *driver) restart(ctx context.Context) (err error) {
	old := d.peer
	d.peer = nil
	if err := old.Close(); err != nil {
		return err
	}
	d.peer, err = d.program.Start(ctx, d.args...)
	return err
}

func userMessage(parts []chat.Part) object {
	content := make([]object, len(parts))
	for i, p := range parts {
		content[i] = object{"type": "text", "text": p.Text}
		if p.Image != nil {
			content[i] = object{"type": "image", "source": object{"type": "base64", "media_type": p.Image.MediaType, "data": p.Image.Base64}}
		}
	}
	// Without client_composed, "/" would start a command and "@" would name a file.
	return object{"type": "user", "client_composed": true, "message": object{"role": "user", "content": content}}
}

// event has the fields that matter of every line that Claude Code writes.
type event struct {
	Type, Subtype string

	// system/init
	Model, APIKeySource string
	Tools               []string

	// system/api_retry
	Attempt      int
	Error        string
	ErrorStatus  int     `json:"error_status"`
	RetryDelayMS float64 `json:"retry_delay_ms"`

	// system/status
	Status string

	// control_request
	RequestID string `json:"request_id"`

	// assistant and user
	Message      struct{ Content []block }
	IsSynthetic  bool
	RefusalRetry bool `json:"refusal_retry"`

	// result
	Result         string
	Errors         []string
	IsError        bool   `json:"is_error"`
	StopReason     string `json:"stop_reason"`
	APIError       string `json:"api_error"`
	APIErrorStatus int    `json:"api_error_status"`
	Usage          struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	}
}

type block struct{ Type string }

// handle acts on an event. An error abandons the turn.
func (d *driver) handle(ctx context.Context, e event) error {
	switch {
	case e.Type == "control_request":
		deny := object{"behavior": "deny", "message": "Nothing is allowed in a playtest."}
		return d.peer.Send(ctx, object{"type": "control_response", "response": object{"subtype": "success", "request_id": e.RequestID, "response": deny}})
	case e.Subtype == "init" && len(e.Tools) > 0:
		return &backend.Error{
			Kind: backend.ErrorRejected,
			Text: "claude kept tools on (" + strings.Join(e.Tools, ", ") + ")",
			Fix:  "update Claude Code, or use --backend anthropic",
		}
	case e.APIError == "media_removed": // it would go on without the picture
		return &backend.Error{Kind: backend.ErrorNoImages, Text: "claude's server refused a picture", Fix: "name a vision model with --model"}
	case e.Status == "compacting": // a summary would replace the briefing
		return &chat.Failure{Status: http.StatusRequestEntityTooLarge}
	case e.Subtype == "init":
		d.model, d.signIn = cmp.Or(e.Model, d.model), e.APIKeySource == "none"
	case e.Subtype == "api_retry":
		f := &chat.Failure{Status: e.ErrorStatus, Code: e.Error, RetryAfter: time.Duration(e.RetryDelayMS) * time.Millisecond}
		refreshing := d.signIn && e.Attempt == 1 && f.Status == http.StatusUnauthorized
		if !chat.Retryable(f) && !refreshing {
			return f
		}
	}
	return nil
}

// turn notes what Claude Code's result does not tell. After a refusal or a
// truncated reply it prompts the model again, and then reports only the last
// piece, as a success.
type turn struct {
	spoke      bool
	unanswered backend.ErrorKind
	code       string // of the API's error
}

func (t *turn) follow(e event) {
	switch {
	case e.Type == "assistant":
		t.spoke = slices.Contains(e.Message.Content, block{Type: "text"})
		t.code = e.Error
	case e.RefusalRetry:
		t.unanswered = backend.ErrorRefused
	case e.IsSynthetic && t.spoke:
		t.unanswered = backend.ErrorTruncated
	}
}

func (t *turn) finish(e event) (backend.Reply, error) {
	reply := backend.Reply{Usage: backend.Usage{Input: e.Usage.Input + e.Usage.CacheWrite, Cached: e.Usage.CacheRead, Output: e.Usage.Output}}
	switch {
	case e.StopReason == "refusal":
		return reply, chat.Unanswered(backend.ErrorRefused)
	case e.StopReason == "max_tokens", t.code == "max_output_tokens":
		return reply, chat.Unanswered(backend.ErrorTruncated)
	case e.Subtype == "error_max_turns":
		return reply, chat.Unanswered(backend.ErrorEmpty)
	case e.IsError || e.Subtype != "success":
		message := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
		return reply, &chat.Failure{Status: e.APIErrorStatus, Code: t.code + " " + e.APIError, Message: message, Retried: true}
	case t.unanswered != "":
		return reply, chat.Unanswered(t.unanswered)
	}
	reply.Text = e.Result
	return reply, nil
}
