package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

const (
	// sessionContext is the context, in tokens, that we ask Ollama for. A
	// session of the default length takes 25,000 to 40,000.
	sessionContext = 48 << 10
	probeTimeout   = 3 * time.Second
)

// ollama speaks Ollama's own API. Its compatible one has no way to ask for a
// context, which may be as small as 4,096 tokens, and forgets old messages in
// silence once that is full.
type ollama struct {
	client             *chat.Client
	root               *url.URL
	key, model, system string

	// largest is the most context that the model can have, and context is what
	// it has, or zero until the model is loaded.
	largest, context int
	warned           bool
}

type object = map[string]any

// findOllama returns nil unless the server is an Ollama that runs the model
// itself. Whatever is wrong with another server shows in the call that follows.
func (d *driver) findOllama(ctx context.Context) *ollama {
	if d.official() || d.base.Path != "" && d.base.Path != "/v1" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	o := &ollama{client: d.Client, root: &url.URL{Scheme: d.base.Scheme, Host: d.base.Host}, key: d.key, model: d.model, system: d.system}
	var server struct{ Version string }
	if err := o.call(ctx, "version", nil, &server); err != nil || server.Version == "" {
		return nil
	}
	var model struct {
		Info       object `json:"model_info"`
		RemoteHost string `json:"remote_host"`
	}
	if err := o.call(ctx, "show", object{"model": d.model}, &model); err != nil || model.RemoteHost != "" {
		return nil
	}
	largest, ok := model.Info[fmt.Sprint(model.Info["general.architecture"], ".context_length")].(float64)
	if !ok || largest < 1 {
		return nil
	}
	o.largest = int(largest)
	return o
}

// settleContext loads the model as its owner has set it up, and again with a
// larger context if that is too small. If the machine cannot hold the larger
// one, the first stays.
func (o *ollama) settleContext(ctx context.Context) error {
	configured, err := o.load(ctx, 0)
	if err != nil {
		return err
	}
	wanted := min(sessionContext, o.largest)
	if configured >= wanted {
		o.context = configured
		return nil
	}
	granted, err := o.load(ctx, wanted)
	if _, refused := errors.AsType[*chat.Failure](err); refused && configured > 0 {
		o.context = configured
		return nil
	}
	if err == nil {
		o.context = cmp.Or(granted, wanted)
	}
	return err
}

// load loads the model with the given context, or with its own for zero. It
// returns the context that the model got, or zero if Ollama does not say.
func (o *ollama) load(ctx context.Context, size int) (int, error) {
	if err := o.call(ctx, "chat", o.request(nil, size), new(any)); err != nil {
		return 0, err
	}
	var running struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	if err := o.call(ctx, "ps", nil, &running); err != nil {
		return 0, err
	}
	for _, m := range running.Models {
		if strings.EqualFold(m.Name, o.model) || strings.EqualFold(m.Name, o.model+":latest") {
			return m.Context, nil
		}
	}
	return 0, nil
}

// request turns off Ollama's two ways of forgetting. A conversation that does
// not fit is then refused, and we choose what goes and tell the model.
func (o *ollama) request(messages []object, size int) object {
	options := object{}
	if size > 0 {
		options["num_ctx"] = size
	}
	return object{"model": o.model, "messages": messages, "stream": false, "truncate": false, "shift": false, "options": options}
}

func (o *ollama) send(ctx context.Context, req chat.Request) (backend.Reply, error) {
	if o.context == 0 {
		if err := o.settleContext(ctx); err != nil {
			return backend.Reply{}, err
		}
	}
	var res struct {
		Message struct{ Content string }
		Done    bool
		Reason  string `json:"done_reason"`
		Prompt  int    `json:"prompt_eval_count"`
		Output  int    `json:"eval_count"`
	}
	if err := o.call(ctx, "chat", o.request(o.messages(req), o.context), &res); err != nil {
		return backend.Reply{}, err
	}
	reply := backend.Reply{Usage: backend.Usage{Input: max(res.Prompt, 0), Output: max(res.Output, 0)}}
	switch {
	case !res.Done:
		return reply, &chat.Failure{Message: "the reply broke off"}
	case res.Reason == "length" && res.Prompt > o.context/2:
		return reply, &chat.Failure{Message: "the context window left no room for the reply"}
	case res.Reason == "length":
		return reply, chat.Unanswered(backend.ErrorTruncated)
	}
	text, err := afterThinking(res.Message.Content)
	if err == nil && o.context < sessionContext && !o.warned {
		o.warned = true
		reply.Warnings = []string{fmt.Sprintf("Ollama could give %s a context of only %d tokens, so a long session will lose its oldest pictures and messages.", o.model, o.context)}
	}
	reply.Text = text
	return reply, err
}

// messages gives each part a message of its own, which keeps every picture
// next to its label. Ollama's compatible API does the same.
func (o *ollama) messages(req chat.Request) []object {
	var messages []object
	if strings.TrimSpace(o.system) != "" {
		messages = append(messages, object{"role": "system", "content": o.system})
	}
	addUser := func(parts []chat.Part) {
		for _, p := range parts {
			m := object{"role": "user", "content": p.Text}
			if p.Image != nil {
				m["images"] = []string{p.Image.Base64}
			}
			messages = append(messages, m)
		}
	}
	for _, e := range req.Past {
		addUser(e.Message)
		messages = append(messages, object{"role": "assistant", "content": e.Reply})
	}
	addUser(req.Next)
	return messages
}

// call posts the body to an endpoint, or gets the endpoint if there is no body.
func (o *ollama) call(ctx context.Context, endpoint string, body object, result any) error {
	method, data := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(data).Encode(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, o.root.JoinPath("api", endpoint).String(), data)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if o.key != "" {
		req.Header.Set("Authorization", "Bearer "+o.key)
	}
	res, err := o.client.Do(req)
	if err != nil {
		return err
	}
	return errors.Join(json.NewDecoder(res.Body).Decode(result), res.Body.Close())
}
