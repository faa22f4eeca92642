// Package codex reaches OpenAI's models through the user's own Codex CLI, as it
// is installed and signed in.
//
// A conversation is one app-server process in an empty folder, with tools,
// hooks, MCP servers, skills and a project's AGENTS.md off, whatever the user's
// configuration says. Any request for approval is denied. This package never
// reads the sign-in.
//
// Codex offers no way to leave out the AGENTS.md in its own home folder while
// using the sign-in there. If there is one, the first reply warns of it.
package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/agentcli"
	"github.com/playwitness/playwitness/backend/internal/chat"
)

const (
	leastVersion = "0.177.3"
	keyVariable  = "OPENAI_API_KEY"
	signInFix    = "run `codex login`, or set " + keyVariable + " to a valid key"
)

// Options configures a [Backend].
type Options struct {
	// Path is the codex program. By default it is looked up in PATH.
	Path string
	// Env is the program's environment. The default is this process's.
	Env []string
	// Model defaults to the one that Codex is configured with.
	Model string
	// APIKey and BaseURL replace the user's sign-in and configuration if either
	// is set, so that the sign-in cannot go to another server.
	APIKey, BaseURL string
	// Timeout bounds each Ask, retries included. The default is three minutes.
	Timeout time.Duration
	// StockCatalog leaves Codex's catalog of models as it is, in case a version
	// refuses an edited one. The model is then offered a JavaScript tool, which
	// has no files, shell or network.
	StockCatalog bool
}

// Backend is a [backend.ModelBackend] over Codex.
type Backend struct{ opts Options }

// New returns a backend. Mistakes in the options are reported by Start.
func New(opts Options) *Backend { return &Backend{opts: opts} }

// Status says how a conversation would go.
type Status struct {
	Model string
	// SignIn says that a ChatGPT plan pays. Otherwise a key or another provider
	// does, from the options or from Codex's configuration.
	SignIn bool
	// Warning is set if the program is older than the oldest version that this
	// package is tested with.
	Warning string
}

// Check returns an error unless Codex is installed and has a sign-in or a key.
// It makes no paid call, so it cannot tell whether that is still valid.
func (b *Backend) Check(ctx context.Context) (Status, error) {
	d, err := b.launch(ctx, "")
	if err != nil {
		return Status{}, err
	}
	call, cancel := context.WithTimeout(ctx, agentcli.StartTimeout)
	defer cancel()
	status := Status{Model: d.model, SignIn: d.signIn, Warning: d.program.VersionWarning(call)}
	return status, d.Close()
}

// Start starts Codex, and returns the errors that Check does.
func (b *Backend) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	d, err := b.launch(ctx, opts.System)
	if err != nil {
		return nil, err
	}
	return chat.New(d, config(d.program, b.opts.Timeout)), nil
}

func config(program *agentcli.Program, timeout time.Duration) chat.Config {
	return chat.Config{Backend: "codex", Peer: "codex", Keys: program.Keys(), Timeout: timeout, AuthFix: signInFix}
}

func (b *Backend) launch(ctx context.Context, system string) (*driver, error) {
	program, err := agentcli.Open(agentcli.Spec{Name: "codex", Path: b.opts.Path, Package: "@openai/codex", Least: leastVersion, Env: b.opts.Env})
	if err != nil {
		return nil, err
	}
	d := &driver{program: program, model: b.opts.Model, system: cmp.Or(strings.TrimSpace(system), agentcli.DefaultSystem)}
	provider, err := b.ownProvider(program)
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.settings = append(lockdown(), provider...)

	call, cancel := context.WithTimeout(ctx, agentcli.StartTimeout)
	defer cancel()
	if !b.opts.StockCatalog {
		err = d.disarmCatalog(call)
	}
	if err == nil {
		err = d.connect(call)
	}
	if err != nil {
		return nil, errors.Join(config(program, agentcli.StartTimeout).Explain(ctx, err), d.Close())
	}
	return d, nil
}

// ownProvider gives Codex an empty home and returns the settings for the
// options' key and server, if there is either.
func (b *Backend) ownProvider(program *agentcli.Program) ([]string, error) {
	key, err := chat.CleanKey(b.opts.APIKey, keyVariable)
	if err != nil || key == "" && b.opts.BaseURL == "" {
		return nil, err
	}
	base, err := chat.ParseBaseURL(cmp.Or(b.opts.BaseURL, "https://api.openai.com"), "/responses")
	if err != nil {
		return nil, err
	}
	base.Path = cmp.Or(base.Path, "/v1")
	program.Unsetenv("OPENAI_", "CODEX_")
	program.Setenv("CODEX_HOME=" + program.Home())
	const provider = "model_providers.playwitness."
	// Codex multiplies the two kinds of retry.
	settings := []string{"model_provider=playwitness", provider + "name=playwitness", provider + "base_url=" + base.String(), provider + "request_max_retries=0"}
	if key != "" {
		program.Setenv(keyVariable + "=" + key)
		settings = append(settings, provider+"env_key="+keyVariable)
	}
	return settings, nil
}

// lockdown returns the settings that leave Codex a plain conversation. A
// read-only sandbox is not enough: its shell reads any file without asking.
func lockdown() []string {
	settings := strings.Fields(`
		agents.enabled=false  web_search=disabled  notify=[]  developer_instructions=""  project_doc_max_bytes=0
		tools.experimental_request_user_input.enabled=false  tools.update_plan.enabled=false
		skills.include_instructions=false  skills.bundled.enabled=false
		include_permissions_instructions=false  include_environment_context=false
		include_apps_instructions=false  include_collaboration_mode_instructions=false
		analytics.enabled=false  feedback.enabled=false  check_for_update_on_startup=false  otel.metrics_exporter=none`)
	for feature := range strings.FieldsSeq(`
		shell_tool unified_exec shell_snapshot view_image image_generation browser_use computer_use sleep_tool tool_suggest
		multi_agent multi_agent_v2 goals hooks memories plugins apps code_mode code_mode_only
		unbounded_connection_retries daemon_auto_start daemon_updates incremental_tools incremental_tools_legacy`) {
		settings = append(settings, "features."+feature+"=false")
	}
	return settings
}

// disarmCatalog removes the last tools, which no setting reaches because
// Codex's catalog grants them to each model.
func (d *driver) disarmCatalog(ctx context.Context) error {
	out, err := d.program.Output(ctx, "debug", "models", "--bundled")
	if err != nil {
		return err
	}
	var catalog struct {
		Models []object `json:"models"`
	}
	if err := json.Unmarshal(out, &catalog); err != nil {
		return unsupported(fmt.Sprintf("printed no catalog of models (%v)", err))
	}
	for _, m := range catalog.Models {
		m["tool_mode"], m["apply_patch_tool_type"], m["multi_agent_version"] = nil, nil, nil
		m["experimental_supported_tools"], m["supports_search_tool"] = []string{}, false
	}
	out, err = json.Marshal(catalog)
	if err != nil {
		return err
	}
	path, err := d.program.WriteFile("catalog.json", out)
	d.settings = append(d.settings, "model_catalog_json="+path)
	return err
}

func unsupported(what string) error {
	return &backend.Error{Kind: backend.ErrorRejected, Text: "codex " + what, Fix: "check its config.toml, update it to " + leastVersion + " or newer, or use --backend openai"}
}
