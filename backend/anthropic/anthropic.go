// Package anthropic reaches Claude through Anthropic's API, with a key.
//
// The history is append-only and marked for prompt caching, so a turn pays in
// full only for what is new in it.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

const (
	defaultModel = "claude-sonnet-5-6"
	officialHost = "api.anthropic.com"
	keyVariable  = "ANTHROPIC_API_KEY"
	// maxReplyTokens includes thinking.
	maxReplyTokens = 16000
)

// Options configures a [Backend].
type Options struct {
	// APIKey is sent to the server at BaseURL. Only Anthropic's own requires one.
	APIKey string
	// BaseURL is a gateway to use. The default is Anthropic's API.
	BaseURL string
	// Model defaults to claude-sonnet-5-6. As in Claude Code, opus, sonnet,
	// haiku and fable stand for the newest model of that family.
	Model string
	// Timeout bounds each Ask, retries included. The default is three minutes.
	Timeout time.Duration
}

// Backend is a [backend.ModelBackend] over Anthropic's messages.
type Backend struct{ opts Options }

// New returns a backend. Mistakes in the options are reported by Start.
func New(opts Options) *Backend { return &Backend{opts: opts} }

// Start begins a conversation, without calling the server.
func (b *Backend) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	base, err := chat.ParseBaseURL(cmp.Or(b.opts.BaseURL, "https://"+officialHost), "/messages", "/v1")
	if err != nil {
		return nil, err
	}
	key, err := chat.CleanKey(b.opts.APIKey, keyVariable)
	if err != nil {
		return nil, err
	}
	if key == "" && base.Hostname() == officialHost {
		return nil, &backend.Error{Kind: backend.ErrorAuth, Text: "there is no key for Anthropic", Fix: "set " + keyVariable}
	}
	cfg := chat.Config{
		Backend: "anthropic",
		Peer:    base.Host,
		Keys:    []string{key},
		Timeout: cmp.Or(b.opts.Timeout, chat.DefaultTimeout),
		AuthFix: "set " + keyVariable + " to a valid key",
	}
	d := &driver{Client: chat.NewClient(), model: cmp.Or(b.opts.Model, defaultModel), system: opts.System}
	if id := familyModel(d.model); id != "" {
		if base.Hostname() != officialHost {
			d.gatewayName = d.model
		}
		d.model = id
	}
	d.connect(base, key, cfg.Timeout)
	return chat.New(d, cfg), nil
}

// familyModel returns the id that a family's name stands for, or nothing. The
// API itself knows only ids.
func familyModel(name string) string {
	return map[string]string{
		"opus":   sdk.ModelClaudeOpus5_6,
		"sonnet": sdk.ModelClaudeSonnet5_6,
		"haiku":  sdk.ModelClaudeHaiku5_5,
		"fable":  sdk.ModelClaudeFable5_2,
	}[strings.ToLower(name)]
}

type driver struct {
	*chat.Client
	messages      sdk.MessageService
	model, system string
	// gatewayName is a family's name as it was given. A gateway that does not
	// know the id may have a model of that name.
	gatewayName string
}

func (d *driver) connect(base *url.URL, key string, timeout time.Duration) {
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(base.String()),
		option.WithHTTPClient(d.Client),
		option.WithMaxRetries(0), // the SDK would obey a Retry-After of any length
		option.WithRequestTimeout(timeout),
	}
	if key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	if key != "" && base.Hostname() != officialHost {
		// The SDK sends a bearer token, and many gateways know only this header.
		options = append(options, option.WithHeader("X-Api-Key", key))
	}
	d.messages = sdk.NewClient(options...).Messages
}

func (d *driver) Model() string { return d.model }

func (d *driver) Send(ctx context.Context, req chat.Request) (backend.Reply, error) {
	params := sdk.MessageNewParams{Model: d.model, MaxTokens: maxReplyTokens}
	if strings.TrimSpace(d.system) != "" {
		params.System = []sdk.TextBlockParam{{Text: d.system}}
	}
	// Thinking is not replayed: it is bound to all that precedes it, and the
	// request would be refused once an old picture had gone.
	for _, e := range req.Past {
		params.Messages = append(params.Messages, userMessage(e.Message), sdk.NewAssistantMessage(sdk.NewTextBlock(e.Reply)))
	}
	params.Messages = append(params.Messages, userMessage(req.Next))
	params.CacheControl = sdk.NewCacheControlEphemeralParam()

	res, err := d.messages.New(ctx, params)
	if f, ok := errors.AsType[*chat.Failure](err); ok && d.gatewayName != "" && len(req.Past) == 0 && strings.Contains(f.Message, d.model) {
		d.model, d.gatewayName = d.gatewayName, ""
		return d.Send(ctx, req)
	}
	if err != nil {
		return backend.Reply{}, err
	}
	text, err := readText(res)
	return backend.Reply{Text: text, Usage: backend.Usage{
		Input:  int(res.Usage.InputTokens + res.Usage.CacheCreationInputTokens),
		Cached: int(res.Usage.CacheReadInputTokens),
		Output: int(res.Usage.OutputTokens),
	}}, err
}

func userMessage(parts []chat.Part) sdk.MessageParam {
	blocks := make([]sdk.ContentBlockParamUnion, len(parts))
	for i, p := range parts {
		if p.Image != nil {
			blocks[i] = sdk.NewImageBlockBase64(p.Image.MediaType, p.Image.Base64)
		} else {
			blocks[i] = sdk.NewTextBlock(p.Text)
		}
	}
	return sdk.NewUserMessage(blocks...)
}

func readText(res *sdk.Message) (string, error) {
	switch res.StopReason {
	case "":
		return "", &chat.Failure{Message: "the reply has no stop reason"}
	case sdk.StopReasonRefusal:
		return "", chat.Unanswered(backend.ErrorRefused)
	case sdk.StopReasonMaxTokens, sdk.StopReasonPauseTurn:
		return "", chat.Unanswered(backend.ErrorTruncated)
	case sdk.StopReasonModelContextWindowExceeded:
		return "", &chat.Failure{Message: "the context window is full"}
	}
	var text strings.Builder
	for _, block := range res.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	return text.String(), nil
}
