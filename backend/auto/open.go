package auto

import (
	"context"
	"errors"
	"strings"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/anthropic"
	"github.com/playwitness/playwitness/backend/claudecode"
	"github.com/playwitness/playwitness/backend/codex"
	"github.com/playwitness/playwitness/backend/internal/chat"
	"github.com/playwitness/playwitness/backend/openai"
)

// access is a key and the server that it is meant for. Either may be empty.
type access struct{ key, baseURL string }

// access returns the key and the server that the named backend may use. A
// gateway with no key is used only if the user named that backend. Otherwise it
// would always win over the backends that come after it.
func (o Options) access(name string) access {
	a := access{strings.TrimSpace(o.OpenAIKey), o.OpenAIBaseURL}
	if name == nameAnthropic || name == nameClaude {
		a = access{strings.TrimSpace(o.AnthropicKey), o.AnthropicBaseURL}
	}
	if o.BaseURL != "" || a.key == "" && o.Backend != name {
		a.baseURL = o.BaseURL
	}
	return a
}

// describe adds who pays and who is called.
func (a access) describe(c Choice) Choice {
	c.Payer = PayerKey
	if a.key == "" {
		c.Payer = PayerNone
	}
	if base, err := chat.ParseBaseURL(a.baseURL); err == nil {
		c.Server = base.Host
	}
	return c
}

// open returns the named backend, if it is there.
func open(ctx context.Context, name string, o Options) (Choice, error) {
	a := o.access(name)
	switch name {
	case nameAnthropic:
		return openAPI(ctx, a, o.Model, func(model string) backend.ModelBackend {
			return anthropic.New(anthropic.Options{APIKey: a.key, BaseURL: a.baseURL, Model: model, Timeout: o.Timeout})
		})
	case nameOpenAI:
		return openAPI(ctx, a, o.Model, func(model string) backend.ModelBackend {
			return openai.New(openai.Options{APIKey: a.key, BaseURL: a.baseURL, Model: model, Timeout: o.Timeout})
		})
	case nameClaude:
		return openCLI(a, o.BaseURL == "", func(a access) (Choice, error) {
			b := claudecode.New(claudecode.Options{Path: o.ClaudePath, Env: o.Env, APIKey: a.key, BaseURL: a.baseURL, Model: o.Model, Timeout: o.Timeout})
			status, err := b.Check(ctx)
			return Choice{Backend: b, Model: status.Model, Payer: cliPayer(status.SignIn), warning: status.Warning}, err
		})
	default:
		return openCLI(a, o.BaseURL == "", func(a access) (Choice, error) {
			b := codex.New(codex.Options{Path: o.CodexPath, Env: o.Env, APIKey: a.key, BaseURL: a.baseURL, Model: o.Model, Timeout: o.Timeout})
			status, err := b.Check(ctx)
			return Choice{Backend: b, Model: status.Model, Payer: cliPayer(status.SignIn), warning: status.Warning}, err
		})
	}
}

// openAPI starts a conversation, which costs nothing, to learn which model would
// answer. It returns a backend that always uses that model.
func openAPI(ctx context.Context, a access, model string, build func(model string) backend.ModelBackend) (Choice, error) {
	conv, err := build(model).Start(ctx, backend.StartOptions{})
	if err != nil {
		return Choice{}, err
	}
	model = conv.Player().Name
	return a.describe(Choice{Backend: build(model), Model: model}), conv.Close()
}

// openCLI lets a CLI use its own sign-in. It gives the CLI the key and the
// server only if the user named another server, or if the CLI is signed out.
func openCLI(a access, maySignIn bool, check func(access) (Choice, error)) (Choice, error) {
	if maySignIn {
		choice, err := check(access{})
		var failure *backend.Error
		if signedOut := errors.As(err, &failure) && failure.Kind == backend.ErrorAuth; !signedOut || a == (access{}) {
			return choice, err
		}
	}
	choice, err := check(a)
	return a.describe(choice), err
}

func cliPayer(signIn bool) Payer {
	if signIn {
		return PayerSignIn
	}
	return PayerKey
}
