package auto

import (
	"context"
	"errors"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/anthropic"
	"github.com/playwitness/playwitness/backend/claudecode"
	"github.com/playwitness/playwitness/backend/codex"
	"github.com/playwitness/playwitness/backend/openai"
)

// open returns the named backend if it is there, with its model and payer.
func open(ctx context.Context, name string, o Options) (Choice, error) {
	switch name {
	case nameAnthropic:
		return openAPI(ctx, o.Model, o.AnthropicKey, func(model string) backend.ModelBackend {
			return anthropic.New(anthropic.Options{APIKey: o.AnthropicKey, BaseURL: o.BaseURL, Model: model, Timeout: o.Timeout})
		})
	case nameOpenAI:
		return openAPI(ctx, o.Model, o.OpenAIKey, func(model string) backend.ModelBackend {
			return openai.New(openai.Options{APIKey: o.OpenAIKey, BaseURL: o.BaseURL, Model: model, Timeout: o.Timeout})
		})
	case nameClaude:
		return openCLI(o.BaseURL, o.AnthropicKey, func(key string) (Choice, error) {
			b := claudecode.New(claudecode.Options{Path: o.ClaudePath, Env: o.Env, APIKey: key, BaseURL: o.BaseURL, Model: o.Model, Timeout: o.Timeout})
			status, err := b.Check(ctx)
			return Choice{Backend: b, Model: status.Model, Payer: cliPayer(status.SignIn)}, err
		})
	default:
		return openCLI(o.BaseURL, o.OpenAIKey, func(key string) (Choice, error) {
			b := codex.New(codex.Options{Path: o.CodexPath, Env: o.Env, APIKey: key, BaseURL: o.BaseURL, Model: o.Model, Timeout: o.Timeout})
			status, err := b.Check(ctx)
			return Choice{Backend: b, Model: status.Model, Payer: cliPayer(status.SignIn)}, err
		})
	}
}

// openAPI learns the model from a conversation in which nothing is said, and
// returns a backend that is fixed to that model.
func openAPI(ctx context.Context, model, key string, build func(model string) backend.ModelBackend) (Choice, error) {
	conv, err := build(model).Start(ctx, backend.StartOptions{})
	if err != nil {
		return Choice{}, err
	}
	model = conv.Player().Name
	return Choice{Backend: build(model), Model: model, Payer: keyPayer(key)}, conv.Close()
}

// openCLI leaves a program to its own sign-in. It hands over the key only for
// another server, or when the program is not signed in.
func openCLI(baseURL, key string, check func(key string) (Choice, error)) (Choice, error) {
	if baseURL == "" {
		choice, err := check("")
		var failure *backend.Error
		if signedOut := errors.As(err, &failure) && failure.Kind == backend.ErrorAuth; !signedOut || key == "" {
			return choice, err
		}
	}
	choice, err := check(key)
	choice.Payer = keyPayer(key)
	return choice, err
}

func keyPayer(key string) Payer {
	if key == "" {
		return PayerNone
	}
	return PayerKey
}

func cliPayer(signIn bool) Payer {
	if signIn {
		return PayerSignIn
	}
	return PayerKey
}
