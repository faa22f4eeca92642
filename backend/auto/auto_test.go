package auto_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/auto"
	"github.com/playwitness/playwitness/backend/internal/agentcli/agenttest"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(agenttest.Isolated(m)) }

const anthropicKey, openAIKey = "key-for-anthropic", "key-for-openai"

// machine completes the options so that only what they name is there.
func machine(t *testing.T, o auto.Options) auto.Options {
	t.Helper()
	home := t.TempDir()
	o.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
	o.ClaudePath = cmp.Or(o.ClaudePath, filepath.Join(home, "claude"))
	o.CodexPath = cmp.Or(o.CodexPath, filepath.Join(home, "codex"))
	return o
}

func TestChoice(t *testing.T) {
	s := mockapi.Serve(t, nil, "llava")
	host := strings.TrimPrefix(s.URL, "http://")
	signedIn := agenttest.Script(t, `echo '{"loggedIn": true, "authMethod": "claude.ai"}'`)
	for want, opts := range map[string]auto.Options{
		"anthropic, model claude-sonnet-5-6, paid for by your API key": {AnthropicKey: anthropicKey, OpenAIKey: openAIKey, ClaudePath: signedIn},
		"openai, model gpt-6.1-sol, paid for by your API key":          {AnthropicKey: " \n", OpenAIKey: openAIKey, ClaudePath: signedIn},
		"openai, model gpt-5.5, paid for by your API key":              {AnthropicKey: anthropicKey, OpenAIKey: openAIKey, Model: "gpt-5.5"},
		"openai, model llava at " + host + ", with no key":             {AnthropicKey: anthropicKey, BaseURL: s.URL},
		"claude-code, model sonnet, paid for by your sign-in":          {Backend: "auto", ClaudePath: signedIn, AnthropicBaseURL: s.URL},
		"claude-code, model opus, paid for by your sign-in":            {OpenAIKey: openAIKey, ClaudePath: signedIn, Model: "opus"},
		"claude-code, model haiku, paid for by your sign-in":           {Backend: " Claude-Code", AnthropicKey: anthropicKey, ClaudePath: signedIn, Model: "haiku"},
	} {
		choice, err := auto.Choose(t.Context(), machine(t, opts))
		require.NoError(t, err, want)
		assert.Equal(t, want, choice.String())
	}
	assert.Empty(t, s.Requests(), "choosing is free")
}

func TestAnOldCLIIsWarnedOf(t *testing.T) {
	for version, old := range map[string]bool{"2.1.99": true, "1.9.999": true, "2.1.358": false, "2.10.0": false} {
		claude := agenttest.Script(t, `[ "$1" = --version ] && echo '`+version+` (Claude Code)' || echo '{"loggedIn": true}'`)
		choice, err := auto.Choose(t.Context(), machine(t, auto.Options{ClaudePath: claude}))
		require.NoError(t, err)
		assert.Equal(t, old, strings.Contains(choice.String(), "claude "+version+" is older than 2.1.358"), version)
	}
}

func TestNothingFound(t *testing.T) {
	_, err := auto.Choose(t.Context(), machine(t, auto.Options{ClaudePath: agenttest.Claude(t)}))
	for _, want := range []string{"could not reach an agent", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "claude is not signed in", "npm install -g @openai/codex", "--backend scout needs none"} {
		assert.ErrorContains(t, err, want)
	}
	assert.NotErrorIs(t, err, auto.ErrOptions)
}

func TestANamedBackendHasNoStandIn(t *testing.T) {
	_, err := auto.Choose(t.Context(), machine(t, auto.Options{Backend: "anthropic", OpenAIKey: openAIKey}))
	chattest.Failure(t, err, backend.ErrorAuth)
}

func TestWrongOptions(t *testing.T) {
	for want, opts := range map[string]auto.Options{
		"claude-code, codex or scout": {Backend: "claude"},
		"http:// or https://":         {BaseURL: "localhost:11434"},
		"use --backend anthropic":     {Backend: "openai", Model: "m", OpenAIKey: openAIKey, BaseURL: "https://API.anthropic.com/v1"},
	} {
		_, err := auto.Choose(t.Context(), machine(t, opts))
		assert.ErrorIs(t, err, auto.ErrOptions)
		assert.ErrorContains(t, err, want)
	}
}

func TestEachServerGetsItsOwnKeyAlone(t *testing.T) {
	for name, want := range map[string]string{"anthropic": anthropicKey, "claude-code": anthropicKey, "openai": openAIKey, "codex": openAIKey} {
		for _, via := range []string{"base URL", "gateway"} {
			t.Run(name+" by "+via, func(t *testing.T) {
				s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
				opts := auto.Options{Backend: name, AnthropicKey: anthropicKey, OpenAIKey: openAIKey, ClaudePath: agenttest.Claude(t), CodexPath: agenttest.Codex(t)}
				if via == "gateway" {
					opts.AnthropicBaseURL, opts.OpenAIBaseURL = s.URL, s.URL
				} else {
					opts.BaseURL = s.URL
				}
				choice, err := auto.Choose(t.Context(), machine(t, opts))
				require.NoError(t, err)
				assert.Equal(t, auto.PayerKey, choice.Payer)
				assert.Empty(t, s.Requests())

				_, err = chattest.Converse(t, choice.Backend).Ask(t.Context(), backend.Message{Text: "Go."})
				require.NoError(t, err)
				assert.Equal(t, want, s.Requests()[0].Key)
				assert.NotContains(t, strings.ReplaceAll(fmt.Sprint(s.Requests()[0].Header), want, ""), "key-for-")
			})
		}
	}
}

func ExampleChoose() {
	choice, err := auto.Choose(context.Background(), auto.Options{Backend: "anthropic", AnthropicKey: "your-key"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice) // then hand choice.Backend to tester.New
	// Output: anthropic, model claude-sonnet-5-6, paid for by your API key
}
