// Package auto chooses a backend, by name or from what is there, and says who
// will answer and who pays before any paid call is made.
//
// It links every backend. A host that needs one imports that one instead.
package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

// ErrOptions is wrapped by the errors that are a mistake in the [Options]
// rather than something missing from the machine.
var ErrOptions = errors.New("cannot choose a backend")

// The names of the backends.
const (
	nameAnthropic = "anthropic"
	nameOpenAI    = "openai"
	nameClaude    = "claude-code"
	nameCodex     = "codex"
)

// Names returns the names that [Options.Backend] takes besides "auto", in the
// order in which they are tried.
func Names() []string { return []string{nameAnthropic, nameOpenAI, nameClaude, nameCodex} }

// Options is what is known of the user's wishes and means.
type Options struct {
	// Backend is one of [Names]. With "auto" or none, it is the first that is
	// there and can serve Model, or "openai" if there is a BaseURL.
	Backend string
	// Model defaults to the backend's own default.
	Model string
	// BaseURL replaces the backend's server. It gets that backend's key, and
	// never the other key or a sign-in.
	BaseURL string

	AnthropicKey, OpenAIKey string
	// AnthropicBaseURL and OpenAIBaseURL are the gateways that those keys belong
	// to, if they are not the provider's own. BaseURL wins over them.
	AnthropicBaseURL, OpenAIBaseURL string
	// ClaudePath and CodexPath are the two programs. By default they are looked
	// up in PATH.
	ClaudePath, CodexPath string
	// Env is the environment of those programs. The default is this process's.
	Env []string
	// Timeout bounds each Ask, retries included. The default is three minutes.
	Timeout time.Duration
}

// Payer says what a call is charged to.
type Payer string

// The payers.
const (
	PayerKey    Payer = "key"     // an API key, or a provider that a CLI is set up for
	PayerSignIn Payer = "sign-in" // the plan that a CLI is signed in to
	PayerNone   Payer = "none"    // the server is sent no key
)

// Choice is a backend that is ready to start.
type Choice struct {
	Backend backend.ModelBackend
	// Name is one of [Names].
	Name  string
	Model string
	Payer Payer
	// Server is the host that is called, if it is not the provider's own.
	Server string

	warning string
}

// String says who answers and who pays, in a line for the user. It warns of a
// CLI that is older than those that are tested.
func (c Choice) String() string {
	s := fmt.Sprintf("%s, model %s", c.Name, c.Model)
	if c.Server != "" {
		s += " at " + c.Server
	}
	s += ", " + map[Payer]string{
		PayerKey:    "paid for by your API key",
		PayerSignIn: "paid for by your sign-in",
		PayerNone:   "with no key",
	}[c.Payer]
	if c.warning != "" {
		s += ". Warning: " + c.warning
	}
	return s
}

// Choose returns the backend that the options name, or else the first that is
// there. It never picks the scout and makes no paid call, so it cannot tell
// whether a key is valid.
func Choose(ctx context.Context, opts Options) (Choice, error) {
	opts.Backend = cmp.Or(strings.ToLower(strings.TrimSpace(opts.Backend)), "auto")
	opts.Model, opts.BaseURL = strings.TrimSpace(opts.Model), strings.TrimSpace(opts.BaseURL)
	names, err := candidates(opts)
	if err != nil {
		return Choice{}, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	var missing []error
	for _, name := range names {
		choice, err := open(ctx, name, opts)
		if ctx.Err() != nil {
			return Choice{}, ctx.Err()
		}
		if err == nil {
			choice.Name = name
			return choice, nil
		}
		missing = append(missing, fmt.Errorf("  %s: %w", name, err))
	}
	return Choice{}, fmt.Errorf("could not reach an agent. Looked for:\n%w\n--backend scout needs none: it plays without a model, and reports only what it measures",
		errors.Join(missing...))
}

var (
	anthropicModel = regexp.MustCompile(`(?i)^(claude|opus|sonnet|haiku|fable)`)
	openAIModel    = regexp.MustCompile(`(?i)^(gpt|chatgpt|codex|o\d)`)
)

// candidates returns the backends to try.
func candidates(opts Options) ([]string, error) {
	name := opts.Backend
	if name == "scout" {
		return nil, errors.New("the scout is no model to choose: it is in package scout")
	}
	if name != "auto" && !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("none is named %q: use auto, %s or scout", opts.Backend, strings.Join(Names(), ", "))
	}
	switch {
	case opts.BaseURL != "":
		return atServer(name, opts.BaseURL)
	case name != "auto":
		return []string{name}, nil
	case anthropicModel.MatchString(opts.Model):
		return []string{nameAnthropic, nameClaude}, nil
	case openAIModel.MatchString(opts.Model):
		return []string{nameOpenAI, nameCodex}, nil
	}
	return Names(), nil
}

// atServer picks the backend for a base URL, and keeps each provider's key from
// the other provider.
func atServer(name, baseURL string) ([]string, error) {
	base, err := chat.ParseBaseURL(baseURL)
	if err != nil {
		return nil, err
	}
	own := map[string][]string{
		"api.anthropic.com": {nameAnthropic, nameClaude},
		"api.openai.com":    {nameOpenAI, nameCodex},
	}[base.Hostname()]
	switch {
	case name == "auto" && own == nil:
		name = nameOpenAI
	case name == "auto":
		name = own[0]
	case own != nil && !slices.Contains(own, name):
		return nil, fmt.Errorf("%s would send its key to %s: use --backend %s", name, base.Host, own[0])
	}
	return []string{name}, nil
}
