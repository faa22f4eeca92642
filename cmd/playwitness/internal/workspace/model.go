package workspace

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/auto"
	"github.com/playwitness/playwitness/backend/scout"
)

// Scout is the name of the backend that is no model.
const Scout = "scout"

// ModelOptions says which model to use, and how much of it.
type ModelOptions struct {
	Backend, Name, BaseURL string
	MaxCalls, MaxTokens    int
	Timeout                time.Duration
	// Grid is set for a model that gives points on a 0-1000 grid.
	Grid bool
}

// ModelOptions returns the caller's choices over the config's.
func (w *Workspace) ModelOptions() ModelOptions {
	m, cfg := w.Options.Model, w.Config.Model
	m.Backend = strings.ToLower(m.Backend)
	// The config's model and server belong to the config's backend.
	if m.Backend == "" || cfg.Backend == "" || strings.EqualFold(m.Backend, cfg.Backend) {
		m.Backend = cmp.Or(m.Backend, strings.ToLower(cfg.Backend))
		m.Name, m.BaseURL = cmp.Or(m.Name, cfg.Name), cmp.Or(m.BaseURL, cfg.BaseURL)
		m.Grid = m.Grid || cfg.Grid
	}
	m.MaxCalls, m.MaxTokens = cmp.Or(m.MaxCalls, cfg.MaxCalls), cmp.Or(m.MaxTokens, cfg.MaxTokens)
	m.Timeout = cmp.Or(m.Timeout, cfg.Timeout)
	// The scout measures in pixels.
	m.Grid = m.Grid && m.Backend != Scout
	return m
}

// AutoOptions returns what package auto needs to choose a model.
func (w *Workspace) AutoOptions() auto.Options {
	m, getenv := w.ModelOptions(), w.Options.Getenv
	return auto.Options{
		Backend: m.Backend, Model: m.Name, BaseURL: m.BaseURL, Timeout: m.Timeout,
		AnthropicKey: getenv("ANTHROPIC_API_KEY"), AnthropicBaseURL: getenv("ANTHROPIC_BASE_URL"),
		OpenAIKey: getenv("OPENAI_API_KEY"), OpenAIBaseURL: getenv("OPENAI_BASE_URL"),
	}
}

// Model returns the backend that flags and config choose, and says who answers
// and who pays. A name, if given, replaces the model's.
func (w *Workspace) Model(ctx context.Context, name string) (backend.ModelBackend, error) {
	opts := w.AutoOptions()
	if opts.Backend == Scout {
		w.Options.Progress("The scout plays: no model is called, and nothing is paid.")
		return scout.New(), nil
	}
	opts.Model = cmp.Or(name, opts.Model)
	choice, err := auto.Choose(ctx, opts)
	if err != nil {
		return nil, err
	}
	w.Options.Progress(choice.String())
	return choice.Backend, nil
}
