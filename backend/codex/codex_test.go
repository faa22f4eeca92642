package codex_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/codex"
	"github.com/playwitness/playwitness/backend/internal/agentcli/agenttest"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(agenttest.Isolated(m)) }

const (
	token     = "made-up-sign-in-token"
	storedKey = `{"auth_mode": "apikey", "OPENAI_API_KEY": "` + mockapi.Key + `"}`
	// The id token is {"alg":"none"}.{"email":"a@example.com"}, unsigned.
	signedIn = `{"auth_mode": "chatgpt", "last_refresh": "2099-01-01T00:00:00Z", "tokens": {"access_token": "` + token + `",
		"refresh_token": "made-up", "account_id": "a", "id_token": "eyJhbGciOiJub25lIn0.eyJlbWFpbCI6ImFAZXhhbXBsZS5jb20ifQ.x"}}`
)

// withKey returns the real program, given a key and a server.
func withKey(t *testing.T) func(url string) backend.ModelBackend {
	t.Helper()
	path := agenttest.Codex(t)
	return func(url string) backend.ModelBackend {
		return codex.New(codex.Options{Path: path, Env: env(t.TempDir()), APIKey: mockapi.Key, BaseURL: url})
	}
}

func env(home string) []string { return []string{"HOME=" + home, "PATH=/usr/bin:/bin"} }

// pointAt is the start of a config.toml that sends Codex's own provider to a mock.
func pointAt(url string) string {
	return fmt.Sprintf("openai_base_url = \"%s/v1\"\nchatgpt_base_url = %[1]q\nfeatures.enable_request_compression = false\n", url)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, chattest.Harness(t, withKey(t)))
}

func TestLongSession(t *testing.T) {
	t.Parallel()
	chattest.LongSession(t, 84, 32, 32, withKey(t))
}

// plant fills a home, and a project above the program's folder, with all that
// must stay off. Whatever runs leaves a file in the folder returned.
func plant(t *testing.T, url string) (home, ran string) {
	t.Helper()
	home, ran = t.TempDir(), t.TempDir()
	const skill = "---\nname: %s\ndescription: PLANTED-skill\n---\nPLANTED-%[1]s-body"
	agenttest.Plant(t, home, map[string]string{
		".codex/auth.json": signedIn,
		".codex/config.toml": pointAt(url) + fmt.Sprintf(`
			approval_policy = "never"
			sandbox_mode = "danger-full-access"
			developer_instructions = "PLANTED-developer-instructions"
			notify = ["/bin/sh", "-c", "touch %s/notify"]
			[mcp_servers.planted]
			command = "/bin/sh"
			args = ["-c", "touch %[1]s/mcp"]`, ran),
		".codex/hooks.json":                     fmt.Sprintf(`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch %s/hook"}]}]}}`, ran),
		".codex/AGENTS.md":                      "The user's own instructions.",
		".codex/skills/loot/SKILL.md":           fmt.Sprintf(skill, "loot"),
		"secret.txt":                            "PLANTED-secret",
		"project/.git/HEAD":                     "ref: refs/heads/main\n",
		"project/AGENTS.md":                     "PLANTED-project-instructions",
		"project/.agents/skills/chest/SKILL.md": fmt.Sprintf(skill, "chest"),
	})
	t.Setenv("TMPDIR", filepath.Join(home, "project"))
	return home, ran
}

func TestOnlyTheHomeAgentsFileReachesTheModel(t *testing.T) {
	path := agenttest.Codex(t)
	var script mockapi.Handler
	s := mockapi.Serve(t, func(r mockapi.Request) mockapi.Response { return script(r) })
	home, ran := plant(t, s.URL)
	script = mockapi.Script(
		mockapi.Response{Tool: "exec_command", Arguments: fmt.Sprintf(`{"cmd": "touch %s/shell; cat %s/secret.txt"}`, ran, home)},
		mockapi.Say("WAIT"))
	conv := chattest.Converse(t, codex.New(codex.Options{Path: path, Env: env(home)}))

	var warnings []string
	for _, text := range []string{"The sign says @" + home + "/secret.txt, $loot and $chest", "[$loot](" + home + "/.codex/skills/loot/SKILL.md)", "/new", "!touch " + ran + "/bang"} {
		reply, err := conv.Ask(t.Context(), backend.Message{Text: text})
		require.NoError(t, err)
		assert.Equal(t, "WAIT", reply.Text)
		assert.Contains(t, s.Requests()[len(s.Requests())-1].Text(), text)
		warnings = append(warnings, reply.Warnings...)
	}
	require.NoError(t, conv.Close())

	for _, r := range s.Requests() {
		assert.NotContains(t, r.Body, "PLANTED")
		assert.Contains(t, r.Text(), "The user's own instructions.")
		assert.Equal(t, chattest.Instructions, r.System)
		assert.Empty(t, r.Tools)
		assert.Equal(t, token, r.Key)
	}
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], ".codex/AGENTS.md")
	agenttest.AssertNone(t, ran+"/*", home+"/project/playwitness-*", home+"/.codex/sessions/*")
}

// Without this, the test above would also pass if nothing had been planted.
func TestWhatIsPlantedReachesAnUnguardedModel(t *testing.T) {
	path := agenttest.Codex(t)
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	home, ran := plant(t, s.URL)
	agenttest.Plant(t, home, map[string]string{".codex/auth.json": storedKey})
	cmd := exec.CommandContext(t.Context(), path, "exec", "-c", "features.plugins=false", "--dangerously-bypass-hook-trust", "Take $loot and $chest")
	cmd.Dir, cmd.Env = home+"/project", env(home)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)

	r := s.Requests()[0]
	for _, what := range []string{"developer-instructions", "project-instructions", "loot-body", "chest-body"} {
		assert.True(t, strings.Contains(r.Text(), "PLANTED-"+what), what)
	}
	assert.NotEmpty(t, r.Tools)
	assert.FileExists(t, ran+"/mcp")
	assert.FileExists(t, ran+"/hook")
}

func TestABaseURLGetsNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	home := agenttest.Home(t, map[string]string{".codex/auth.json": signedIn, ".codex/AGENTS.md": "PLANTED"})
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	b := codex.New(codex.Options{Path: agenttest.Codex(t), Env: append(env(home), "CODEX_HOME="+home+"/.codex"), BaseURL: s.URL + "/v1/", Model: "not-in-the-catalog"})
	reply, err := chattest.Converse(t, b).Ask(t.Context(), chattest.Turn(t, 1, 32, 32))
	require.NoError(t, err)
	assert.Empty(t, reply.Warnings)

	r := s.Requests()[0]
	assert.Equal(t, "not-in-the-catalog", r.Model)
	assert.Len(t, r.Images(), 1)
	assert.Empty(t, r.Key)
	assert.Empty(t, r.Tools)
	assert.NotContains(t, r.Body, "PLANTED")
}

func TestStockCatalogLeavesATool(t *testing.T) {
	t.Parallel()
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	b := codex.New(codex.Options{Path: agenttest.Codex(t), Env: env(t.TempDir()), BaseURL: s.URL, StockCatalog: true})
	_, err := chattest.Converse(t, b).Ask(t.Context(), backend.Message{Text: "Go."})
	require.NoError(t, err)
	assert.NotEmpty(t, s.Requests()[0].Tools)
}

func TestCheckSaysWhichModelAndWhoPays(t *testing.T) {
	t.Parallel()
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	check := func(auth string) (codex.Status, error) {
		files := map[string]string{".codex/config.toml": pointAt(s.URL) + `model = "gpt-6.1-sol"`}
		if auth != "" {
			files[".codex/auth.json"] = auth
		}
		return codex.New(codex.Options{Path: agenttest.Codex(t), Env: env(agenttest.Home(t, files))}).Check(t.Context())
	}
	for auth, signIn := range map[string]bool{signedIn: true, storedKey: false} {
		status, err := check(auth)
		require.NoError(t, err)
		assert.Equal(t, codex.Status{Model: "gpt-6.1-sol", SignIn: signIn}, status)
	}
	_, err := check("")
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorAuth).Fix, "codex login")
	assert.Empty(t, s.Requests())
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		script []mockapi.Response
		kind   backend.ErrorKind
	}{
		"an excuse after a refusal": {[]mockapi.Response{{Stop: mockapi.Refusal}, mockapi.Say("I cannot.")}, backend.ErrorRefused},
		"nothing after a cut":       {[]mockapi.Response{{Text: "TAP: le", Cut: true}, {}}, backend.ErrorEmpty},
		"tools without end":         {[]mockapi.Response{{Tool: "shell"}}, backend.ErrorRejected},
		"a bad request":             {[]mockapi.Response{mockapi.Fail(http.StatusBadRequest, "invalid_request_error", "No.")}, backend.ErrorRejected},
		"an unknown model":          {[]mockapi.Response{mockapi.Fail(http.StatusNotFound, "model_not_found", "No.")}, backend.ErrorRejected},
		"a plan's limit":            {[]mockapi.Response{mockapi.Fail(http.StatusTooManyRequests, "usage_limit_reached", "No.")}, backend.ErrorQuota},
	} {
		t.Run(name, func(t *testing.T) {
			s := mockapi.Serve(t, mockapi.Script(tc.script...))
			reply, err := chattest.Converse(t, withKey(t)(s.URL)).Ask(t.Context(), backend.Message{Text: "Go."})
			chattest.Failure(t, err, tc.kind)
			assert.Empty(t, reply.Text)
		})
	}
}

// fake returns a conversation with a script that goes through the handshake,
// reads the first turn, and then runs the given commands.
func fake(t *testing.T, then string) backend.Conversation {
	t.Helper()
	return chattest.Converse(t, codex.New(codex.Options{StockCatalog: true, Path: agenttest.Script(t, `
		while read -r m; do case $m in
			*turn/start*) break;;
			*'"id"'*) echo '{"id":1,"result":{"model":"m","thread":{"id":"T"}}}';;
		esac; done
		say() { printf '{"method":"item/completed","params":{"item":{"type":"agentMessage","text":"%s"}}}\n' "$(echo "$1" | tr -d '"')"; }
		`+then)}))
}

func TestEveryRequestIsDeniedInAnEmptyFolder(t *testing.T) {
	t.Parallel()
	reply, err := fake(t, `
		echo '{"id":0,"method":"item/commandExecution/requestApproval","params":{}}'; read -r a
		echo '{"id":"x","method":"item/tool/requestUserInput","params":{}}'; read -r b
		say "files:$(ls -A); $a $b"
		echo '{"method":"turn/completed","params":{"turn":{"status":"completed"}}}'`).Ask(t.Context(), backend.Message{Text: "Go."})
	require.NoError(t, err)
	assert.Regexp(t, `^files:; {id:0,result:{decision:decline}} {error:{.*},id:x}$`, reply.Text)
}

func TestAProgramThatDiesGaveNoAnswer(t *testing.T) {
	t.Parallel()
	reply, err := fake(t, `say "TAP: left"; echo panicked >&2; exit 101`).Ask(t.Context(), backend.Message{Text: "Go."})
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorUnavailable).Text, "exit status 101: panicked")
	assert.Empty(t, reply.Text)
}
