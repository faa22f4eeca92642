// Package openai reaches a model through OpenAI's chat completions: at OpenAI,
// or at any compatible server, such as Ollama, llama.cpp, vLLM or OpenRouter.
//
// Requests hold only the model and the messages, and replies are not streamed,
// because that is what such servers have in common. There are two exceptions.
// Ollama is spoken to in its own API, to give the model a large enough context,
// and Claude behind a router is asked to cache the conversation.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	defaultModel = "gpt-6.1-sol"
	// unnamedModel goes to a server that lists no models. One that serves a
	// single model ignores the name, and any other says that it needs one.
	unnamedModel = "default"
	officialHost = "api.openai.com"
	keyVariable  = "OPENAI_API_KEY"
	// maxReplyTokens includes reasoning. Only OpenAI is told it: other servers
	// disagree on the field's name, and some refuse a limit above their context.
	maxReplyTokens = 16000
	listTimeout    = 10 * time.Second
)

// Options configures a [Backend].
type Options struct {
	// APIKey is sent to the server at BaseURL. Only OpenAI's own requires one.
	APIKey string
	// BaseURL is the server, such as http://localhost:11434/v1. The default is
	// OpenAI's.
	BaseURL string
	// Model defaults to gpt-6.1-sol at OpenAI. Elsewhere it defaults to the
	// server's only model, and must be given if the server lists several.
	Model string
	// Timeout bounds each Ask, retries included. The default is three minutes.
	Timeout time.Duration
}

// Backend is a [backend.ModelBackend] over chat completions.
type Backend struct{ opts Options }

// New returns a backend. Mistakes in the options are reported by Start.
func New(opts Options) *Backend { return &Backend{opts: opts} }

// Start begins a conversation. It calls the server only to list its models,
// when there is a base URL and no model.
func (b *Backend) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	base, err := chat.ParseBaseURL(cmp.Or(b.opts.BaseURL, "https://"+officialHost+"/v1"), "/chat/completions")
	if err != nil {
		return nil, err
	}
	key, err := chat.CleanKey(b.opts.APIKey, keyVariable)
	if err != nil {
		return nil, err
	}
	d := &driver{Client: chat.NewClient(), base: base, key: key, model: b.opts.Model, system: opts.System}
	cfg := chat.Config{Backend: "openai", Peer: base.Host, Keys: []string{key}, Timeout: b.opts.Timeout, AuthFix: "set " + keyVariable + " to a valid key for that server"}
	if d.official() && key == "" {
		return nil, &backend.Error{Kind: backend.ErrorAuth, Text: "there is no key for OpenAI", Fix: "set " + keyVariable + ", or name another server with --base-url"}
	}
	if d.model == "" {
		d.model, err = d.chooseModel(ctx)
		if err != nil {
			return nil, errors.Join(cfg.Explain(ctx, err), d.Close())
		}
	}
	d.caching = isRoutedClaude(d.model)
	return chat.New(d, cfg), nil
}

type driver struct {
	*chat.Client
	base               *url.URL
	key, model, system string
	// caching is set while requests ask for prompt caching.
	caching bool
	// ollama is set if the first call found one, and probed once it has looked.
	ollama *ollama
	probed bool
}

func (d *driver) Model() string { return d.model }

func (d *driver) official() bool { return d.base.Hostname() == officialHost }

// call runs f against the server. People leave /v1 off an address, so that is
// tried when there is nothing at the bare one, and kept if it answers.
func (d *driver) call(f func(*sdk.Client) error) error {
	at := func(base *url.URL) error {
		cfg := sdk.DefaultConfig(d.key)
		cfg.BaseURL, cfg.HTTPClient = base.String(), d.Client
		if d.caching {
			cfg.HTTPClient = askForCaching{d.Client}
		}
		return f(sdk.NewClientWithConfig(cfg))
	}
	err := at(d.base)
	if d.base.Path != "" || !isNotFound(err) {
		return err
	}
	versioned := new(*d.base)
	versioned.Path = "/v1"
	err = at(versioned)
	if !isNotFound(err) {
		d.base = versioned
	}
	return err
}

func isNotFound(err error) bool {
	var f *chat.Failure
	return errors.As(err, &f) && f.Status == http.StatusNotFound
}

// chooseModel returns the server's only model. It never picks among several,
// because one may take no pictures and another may cost much more.
func (d *driver) chooseModel(ctx context.Context) (string, error) {
	if d.official() {
		return defaultModel, nil
	}
	names, err := d.listModels(ctx)
	var explained *backend.Error
	switch {
	case ctx.Err() != nil, errors.As(err, &explained) && explained.Kind == backend.ErrorUnavailable:
		return "", cmp.Or(err, ctx.Err())
	case len(names) == 0: // the list is optional, and a real fault shows in the first call
		return unnamedModel, nil
	case len(names) == 1:
		return names[0], nil
	}
	return "", &backend.Error{
		Kind: backend.ErrorRejected,
		Text: fmt.Sprintf("%s has %d models (%s)", d.base.Host, len(names), strings.Join(names, ", ")),
		Fix:  "name one that takes pictures with --model",
	}
}

// listModels returns the server's models, less those that only make embeddings.
func (d *driver) listModels(ctx context.Context) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	err = d.call(func(c *sdk.Client) error {
		list, err := c.ListModels(ctx)
		for _, m := range list.Models {
			names = append(names, m.ID)
		}
		return err
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.Contains(name, "embed") }), err
}

func (d *driver) Send(ctx context.Context, req chat.Request) (backend.Reply, error) {
	if !d.probed {
		d.ollama, d.probed = d.findOllama(ctx), true
	}
	if d.ollama != nil {
		reply, err := d.ollama.send(ctx, req)
		if !isNotFound(err) {
			return reply, err
		}
		d.ollama = nil // a server that imitates only a part of Ollama's API
	}
	reply, err := d.complete(ctx, req)
	if d.caching && refusesCaching(err) {
		d.caching = false
		return d.complete(ctx, req)
	}
	return reply, err
}

// complete asks for a chat completion.
func (d *driver) complete(ctx context.Context, req chat.Request) (backend.Reply, error) {
	params := sdk.ChatCompletionRequest{Model: d.model}
	if d.official() {
		params.MaxCompletionTokens = maxReplyTokens
	}
	if strings.TrimSpace(d.system) != "" {
		params.Messages = append(params.Messages, sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleSystem, Content: d.system})
	}
	for _, e := range req.Past {
		params.Messages = append(params.Messages, userMessage(e.Message), sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleAssistant, Content: e.Reply})
	}
	params.Messages = append(params.Messages, userMessage(req.Next))

	var res sdk.ChatCompletionResponse
	err := d.call(func(c *sdk.Client) (err error) {
		res, err = c.CreateChatCompletion(ctx, params)
		return err
	})
	return read(res, err)
}

func read(res sdk.ChatCompletionResponse, err error) (backend.Reply, error) {
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, sdk.ErrChatCompletionInvalidModel):
		return backend.Reply{}, &backend.Error{Kind: backend.ErrorRejected, Text: "that is not a chat model", Fix: "name a vision model with --model"}
	case errors.As(err, &mismatch) && len(res.Choices) == 0:
		return backend.Reply{}, &backend.Error{Kind: backend.ErrorRejected, Text: fmt.Sprintf("the response is no chat completion (%v)", err), Fix: "check --base-url"}
	case err != nil && mismatch == nil: // a field such as "created" may have any type
		return backend.Reply{}, err
	}
	text, err := readText(res.Choices)
	return backend.Reply{Text: text, Usage: readUsage(res.Usage)}, err
}

func userMessage(parts []chat.Part) sdk.ChatCompletionMessage {
	m := sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleUser}
	if len(parts) == 1 && parts[0].Image == nil {
		m.Content = parts[0].Text
		return m
	}
	for _, p := range parts {
		part := sdk.ChatMessagePart{Type: sdk.ChatMessagePartTypeText, Text: p.Text}
		if p.Image != nil {
			part = sdk.ChatMessagePart{Type: sdk.ChatMessagePartTypeImageURL, ImageURL: &sdk.ChatMessageImageURL{URL: p.Image.URL()}}
		}
		m.MultiContent = append(m.MultiContent, part)
	}
	return m
}

// Each compatible server has its own words for why a reply ended.
var (
	filtered = regexp.MustCompile(`filter|safety|recitation|refusal`)
	cutOff   = regexp.MustCompile(`length|max_?tokens`)
	finished = regexp.MustCompile(`^(?:$|null|stop|eos|end|complete|finish|tool_|function_)`)
)

func readText(choices []sdk.ChatCompletionChoice) (string, error) {
	if len(choices) == 0 {
		return "", chat.Unanswered(backend.ErrorEmpty)
	}
	switch c, reason := choices[0], strings.ToLower(plain.Clip(string(choices[0].FinishReason), 100)); {
	case c.Message.Refusal != "", filtered.MatchString(reason):
		return "", chat.Unanswered(backend.ErrorRefused)
	case cutOff.MatchString(reason):
		return "", chat.Unanswered(backend.ErrorTruncated)
	case !finished.MatchString(reason):
		return "", &chat.Failure{Message: "the reply broke off: " + reason}
	}
	var text strings.Builder
	text.WriteString(choices[0].Message.Content)
	for _, part := range choices[0].Message.MultiContent {
		text.WriteString(part.Text)
	}
	return afterThinking(text.String())
}

// afterThinking removes the reasoning that local models put before a reply,
// where an input that was only considered would be played.
func afterThinking(text string) (string, error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		return text, nil
	}
	_, reply, closed := strings.Cut(text, "</think>")
	if !closed {
		return "", chat.Unanswered(backend.ErrorTruncated)
	}
	return strings.TrimSpace(reply), nil
}

func readUsage(u sdk.Usage) backend.Usage {
	prompt, cached := max(u.PromptTokens, 0), 0
	if u.PromptTokensDetails != nil {
		cached = min(max(u.PromptTokensDetails.CachedTokens, 0), prompt)
	}
	return backend.Usage{Input: prompt - cached, Cached: cached, Output: max(u.CompletionTokens, 0)}
}
