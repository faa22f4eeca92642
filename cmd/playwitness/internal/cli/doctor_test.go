package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend/auto"
	"github.com/playwitness/playwitness/internal/mockapi"
)

// withoutPrograms keeps the claude and codex of this machine out of a test.
func withoutPrograms(t *testing.T, opts auto.Options) auto.Options {
	t.Helper()
	dir := t.TempDir()
	opts.ClaudePath, opts.CodexPath, opts.Env = filepath.Join(dir, "claude"), filepath.Join(dir, "codex"), []string{}
	return opts
}

func TestDoctorNamesTheFixForEachBackend(t *testing.T) {
	parts, chosen, err := examineBackends(t.Context(), withoutPrograms(t, auto.Options{}))
	require.NoError(t, err)
	text := diagnosis{Backends: parts, Chosen: chosen}.text()
	for _, want := range []string{
		`anthropic +missing .*\n +fix: set ANTHROPIC_API_KEY`,
		`openai +missing .*\n +fix: set OPENAI_API_KEY`,
		`claude-code +missing .*\n +fix: .*npm install -g @anthropic-ai/claude-code`,
		`codex +missing .*\n +fix: .*npm install -g @openai/codex`,
		`scout +ok`,
		`play would find no model`,
	} {
		assert.Regexp(t, want, text)
	}
}

func TestDoctorMakesNoPaidCallAndShowsNoKey(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")), "llava")
	opts := auto.Options{BaseURL: s.URL, AnthropicKey: mockapi.Key, OpenAIKey: mockapi.Key}
	parts, chosen, err := examineBackends(t.Context(), withoutPrograms(t, opts))
	require.NoError(t, err)

	text := diagnosis{Backends: parts, Chosen: chosen}.text()
	assert.Regexp(t, `anthropic +ok +model claude-sonnet-5-6, paid`, text, "the base URL is not meant for it")
	assert.Regexp(t, `openai +ok +model llava at 127.0.0.1`, text)
	assert.Contains(t, text, "play would use openai")
	assert.NotContains(t, text, mockapi.Key)
	assert.Empty(t, s.Requests())
}

func TestDoctorLooksForTheServerOfANamedModel(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(), "llava", "qwen")
	opts := withoutPrograms(t, auto.Options{BaseURL: s.URL, Model: "qwen"})
	_, chosen, err := examineBackends(t.Context(), opts)
	require.NoError(t, err)
	assert.Equal(t, "openai", chosen)
	s.Close()
	_, chosen, err = examineBackends(t.Context(), opts)
	require.NoError(t, err)
	assert.Empty(t, chosen)
}

func TestDoctorRefusesAnUnknownBackend(t *testing.T) {
	_, _, err := examineBackends(t.Context(), withoutPrograms(t, auto.Options{Backend: "bard"}))
	assert.ErrorIs(t, err, auto.ErrOptions)
}

func TestDoctorStartsTheBrowser(t *testing.T) {
	browser, driver := examineBrowser(t.Context(), web.Options{BrowserPath: os.Getenv("CHROMIUM_PATH")})
	require.True(t, browser.Ready, browser.Detail)
	assert.Regexp(t, `^\d+\.`, browser.Detail)
	assert.DirExists(t, driver.Detail)

	nowhere := filepath.Join(t.TempDir(), "chromium")
	browser, driver = examineBrowser(t.Context(), web.Options{BrowserPath: nowhere})
	assert.False(t, browser.Ready)
	assert.Contains(t, browser.Detail, nowhere)
	assert.True(t, driver.Ready)
}
