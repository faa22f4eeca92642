// Package config loads a project's playwitness.yaml, as the command does.
//
// [Load] reads the file, and [Config.Open] builds, serves and connects to the
// game that it names. The [Game] then gives the options for each of the three
// jobs: play, sweep and check. A host may change them before it runs the job.
//
// The package links no model's SDK. [Config.Model] says which model the file
// asks for, and the host makes that backend itself.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/playwitness/playwitness/config/internal/file"
	"github.com/playwitness/playwitness/internal/disk"
	"github.com/playwitness/playwitness/tester/check"
)

// FileName is the name of the file in a project's folder.
const FileName = file.FileName

// ErrInvalid matches the errors that the project's owner has to mend: a mistake
// in the file, a variable with no value, or no game to open.
var ErrInvalid = file.ErrInvalid

// Options says how to load a config. The zero value reads the project's own.
type Options struct {
	// File is read in place of the project's playwitness.yaml. The paths in it
	// are still relative to the project.
	File string
	// Vars are values for ${name}. They win over the file's own.
	Vars map[string]string
}

// Config is a project's settings.
type Config struct {
	// Model is the model that the file asks for.
	Model Model
	// Handoff is the program, with its arguments, to which the viewer hands a plan.
	Handoff []string

	project string // as an absolute path
	file    *file.Config
}

// Model says which model to use. A field is zero where the file is silent.
type Model struct {
	// Backend is auto, anthropic, openai, claude-code, codex or scout.
	Backend       string
	Name, BaseURL string
	// CheapJudge and StrongJudge name the models that score a check's looks.
	CheapJudge, StrongJudge string
	// Timeout is the deadline of one call.
	Timeout time.Duration
	// MaxCalls and MaxTokens limit one job. Grid is set for a model that gives
	// points from 0 to 1000. A [Game] puts these three in each job's options.
	MaxCalls, MaxTokens int
	Grid                bool
}

// Load reads the config of the project in the given folder. A project that has
// no playwitness.yaml gets the defaults. Nothing is written or started.
func Load(project string, opts Options) (*Config, error) {
	project, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	f, err := read(project, opts)
	if err != nil {
		return nil, err
	}
	model := Model{
		Backend: f.Model.Backend, Name: f.Model.Name, BaseURL: f.Model.BaseURL, Timeout: f.Model.Timeout,
		CheapJudge: f.Judges.Cheap, StrongJudge: f.Judges.Strong,
		MaxCalls: f.Model.MaxCalls, MaxTokens: f.Model.MaxTokens, Grid: f.Model.Coordinates == file.Grid,
	}
	return &Config{Model: model, Handoff: f.Handoff, project: project, file: f}, nil
}

func read(project string, opts Options) (*file.Config, error) {
	if opts.File != "" {
		f, err := file.Load(opts.File, opts.Vars)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, invalid("there is no config file at %s%s", opts.File, disk.SlashHint(opts.File))
		}
		return f, err
	}
	path := filepath.Join(project, FileName)
	f, err := file.Load(path, opts.Vars)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if misnamed := disk.Misnamed(path); len(misnamed) > 0 {
		return nil, invalid("%s is not read: rename it to %s", misnamed[0], FileName)
	}
	return &file.Config{Vars: opts.Vars}, nil
}

// Checks returns the checklist, for [check.Run]. It fails if the checks use a
// variable that has no value, which the other jobs can do without.
func (c *Config) Checks() ([]check.Check, error) { return c.file.Checks() }

// invalid returns an error that matches [ErrInvalid].
func invalid(format string, args ...any) error {
	return &file.Error{Text: fmt.Sprintf(format, args...)}
}
