// Package claudecode reaches Claude through the user's own Claude Code, as it
// is installed and signed in.
//
// A conversation is one process in an empty folder, with tools, hooks, MCP
// servers, skills and CLAUDE.md off, whatever the user's settings say. Any
// request for approval is denied. This package never reads the sign-in.
package claudecode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/agentcli"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

const (
	leastVersion = "2.1.358"
	defaultModel = "sonnet"
	keyVariable  = "ANTHROPIC_API_KEY"
	signInFix    = "run `claude auth login`, or set " + keyVariable + " to a valid key"
)

// Options configures a [Backend].
type Options struct {
	// Path is the claude program. By default it is looked up in PATH.
	Path string
	// Env is the program's environment. The default is this process's.
	Env []string
	// Model is a name or one of Claude Code's aliases. The default is "sonnet".
	Model string
	// APIKey and BaseURL replace the user's sign-in and settings if either is
	// set, so that the sign-in cannot go to another server.
	APIKey, BaseURL string
	// Timeout bounds each Ask, retries included. The default is three minutes.
	Timeout time.Duration
}

// Backend is a [backend.ModelBackend] over Claude Code.
type Backend struct{ opts Options }

// New returns a backend. Mistakes in the options are reported by Start.
func New(opts Options) *Backend {
	opts.Model = cmp.Or(opts.Model, defaultModel)
	return &Backend{opts: opts}
}

// Status says how a conversation would go.
type Status struct {
	Model string
	// SignIn says that a subscription pays. Otherwise a key or a cloud provider
	// does, from the options, the environment or Claude Code's settings.
	SignIn bool
	// Warning is set if the program is older than the oldest version that this
	// package is tested with.
	Warning string
}

// Check returns an error unless Claude Code is installed and has a sign-in or a
// key. It makes no paid call, so it cannot tell whether that is still valid.
func (b *Backend) Check(ctx context.Context) (_ Status, err error) {
	program, err := b.open()
	if err != nil {
		return Status{}, err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	cfg := config(program, agentcli.StartTimeout)
	call, cancel := context.WithTimeout(ctx, cfg.Timeout)
	defer cancel()

	out, err := program.Output(call, "auth", "status")
	var auth struct {
		LoggedIn                 *bool
		AuthMethod, APIKeySource string
	}
	unreadable := json.Unmarshal(out, &auth)
	if unreadable == nil && auth.LoggedIn != nil && !*auth.LoggedIn {
		err = &backend.Error{Kind: backend.ErrorAuth, Text: "claude is not signed in", Fix: signInFix}
	}
	if err != nil {
		return Status{}, cfg.Explain(ctx, err)
	}
	// A key wins over a sign-in, when there are both.
	signIn := auth.APIKeySource == "" && (auth.AuthMethod == "claude.ai" || auth.AuthMethod == "oauth_token")
	return Status{Model: b.opts.Model, SignIn: signIn, Warning: program.VersionWarning(call)}, nil
}

// Start starts Claude Code.
func (b *Backend) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	program, err := b.open()
	if err != nil {
		return nil, err
	}
	d := &driver{program: program, model: b.opts.Model}
	d.args, err = arguments(program, b.opts.Model, opts.System)
	if err == nil {
		d.peer, err = program.Start(ctx, d.args...)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return chat.New(d, config(program, b.opts.Timeout)), nil
}

func config(program *agentcli.Program, timeout time.Duration) chat.Config {
	return chat.Config{Backend: "claude-code", Peer: "claude", Keys: program.Keys(), Timeout: timeout, AuthFix: signInFix}
}

// open finds the program and settles its environment.
func (b *Backend) open() (*agentcli.Program, error) {
	base, err := chat.ParseBaseURL(cmp.Or(b.opts.BaseURL, "https://api.anthropic.com"), "/messages", "/v1")
	if err != nil {
		return nil, err
	}
	key, err := chat.CleanKey(b.opts.APIKey, keyVariable)
	if err != nil {
		return nil, err
	}
	program, err := agentcli.Open(agentcli.Spec{Name: "claude", Path: b.opts.Path, Package: "@anthropic-ai/claude-code", Least: leastVersion, Env: b.opts.Env})
	if err != nil {
		return nil, err
	}
	if key != "" || b.opts.BaseURL != "" {
		program.Unsetenv("ANTHROPIC_", "CLAUDE_")
		// Without some key it would call no server at all.
		program.Setenv("CLAUDE_CONFIG_DIR="+program.Home(), "ANTHROPIC_BASE_URL="+base.String(), keyVariable+"="+cmp.Or(key, "playwitness-has-no-key"))
	}
	// These would tie it to the Claude Code that may have started us.
	program.Unsetenv("CLAUDECODE=", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_SSE_PORT=")
	program.Setenv(lockedEnv()...)
	return program, nil
}

func lockedEnv() []string {
	return []string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or "@file" in a game's text would send that file
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1",   // or another model would answer under this one's name
		"DISABLE_COMPACT=1",                 // or a summary would replace the briefing and the pictures
		"CLAUDE_CODE_MAX_RETRIES=5",
		"CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
	}
}

// arguments returns the command line, and writes the files that it names.
func arguments(program *agentcli.Program, model, system string) ([]string, error) {
	prompt, err := program.WriteFile("system.txt", []byte(cmp.Or(strings.TrimSpace(system), agentcli.DefaultSystem)))
	if err != nil {
		return nil, err
	}
	// The "env" of the user's settings would win over the process's, but not over these.
	env := map[string]string{}
	for _, v := range lockedEnv() {
		name, value, _ := strings.Cut(v, "=")
		env[name] = value
	}
	data, err := json.Marshal(object{"crossSessionInbound": "refuse", "disableAllHooks": true, "env": env})
	if err != nil {
		return nil, err
	}
	settings, err := program.WriteFile("settings.json", data)
	return []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--tools", "", "--strict-mcp-config", "--safe-mode", "--disable-slash-commands",
		"--setting-sources", "user", // some sign in through their settings; safe mode keeps the rest off
		"--permission-mode", "dontAsk", "--permission-prompts", "none",
		"--max-turns", "3", // ends a model's attempts at tools that are not there
		"--no-session-persistence", "--settings", settings, "--system-prompt-file", prompt, "--model=" + model,
	}, err
}
