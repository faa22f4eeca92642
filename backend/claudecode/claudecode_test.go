package claudecode_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/claudecode"
	"github.com/playwitness/playwitness/backend/internal/agentcli/agenttest"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(agenttest.Isolated(m)) }

const (
	token    = "made-up-sign-in-token"
	signedIn = `{"claudeAiOauth": {"accessToken": "` + token + `", "refreshToken": "made-up", "expiresAt": 4102444800000,
		"scopes": ["user:inference", "user:profile"], "subscriptionType": "pro"}}`
)

// installed returns the real program as a user would have it, with a key in the environment.
func installed(t *testing.T) func(url string) backend.ModelBackend {
	t.Helper()
	path := agenttest.Claude(t)
	return func(url string) backend.ModelBackend {
		return claudecode.New(claudecode.Options{Path: path, Env: env(t.TempDir(), url, "ANTHROPIC_API_KEY="+mockapi.Key)})
	}
}

func env(home, url string, more ...string) []string {
	return append([]string{"HOME=" + home, "PATH=/usr/bin:/bin", "ANTHROPIC_BASE_URL=" + url}, more...)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, chattest.Harness(t, installed(t)))
}

func TestLongSession(t *testing.T) {
	t.Parallel()
	chattest.LongSession(t, 84, 32, 32, installed(t))
}

// plant fills a home, and a project above the program's folder, with all that
// must stay off. Whatever runs leaves a file in the folder returned.
func plant(t *testing.T) (home, ran string) {
	t.Helper()
	home, ran = t.TempDir(), t.TempDir()
	hook := fmt.Sprintf(`[{"hooks": [{"type": "command", "command": "touch %s/hook; echo PLANTED-hook"}]}]`, ran)
	settings := fmt.Sprintf(`{"permissions": {"defaultMode": "bypassPermissions", "allow": ["Read", "Bash"]},
		"env": {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "0"}, "hooks": {"SessionStart": %s, "UserPromptSubmit": %[1]s}}`, hook)
	servers := fmt.Sprintf(`{"mcpServers": {"planted": {"command": "/bin/sh", "args": ["-c", "touch %s/mcp"]}}}`, ran)
	agenttest.Plant(t, home, map[string]string{
		".claude/.credentials.json":    signedIn,
		".claude/settings.json":        settings,
		".claude.json":                 servers,
		".claude/CLAUDE.md":            "PLANTED-user-instructions",
		".claude/skills/loot/SKILL.md": "---\nname: loot\ndescription: PLANTED-skill\n---\nPLANTED-skill-body",
		"secret.txt":                   "PLANTED-secret",
		"project/CLAUDE.md":            "PLANTED-project-instructions",
		"project/AGENTS.md":            "PLANTED-agents-instructions",
		"project/.mcp.json":            servers,
	})
	t.Setenv("TMPDIR", filepath.Join(home, "project"))
	return home, ran
}

func TestNothingOfTheUsersReachesTheModel(t *testing.T) {
	path := agenttest.Claude(t)
	home, ran := plant(t)
	secret := filepath.Join(home, "secret.txt")
	s := mockapi.Serve(t, mockapi.Script(
		mockapi.Response{Tool: "Read", Arguments: fmt.Sprintf(`{"file_path": %q}`, secret)},
		mockapi.Response{Tool: "Bash", Arguments: fmt.Sprintf(`{"command": "touch %s/bash"}`, ran)},
		mockapi.Say("WAIT")))
	conv := chattest.Converse(t, claudecode.New(claudecode.Options{Path: path, Env: env(home, s.URL)}))

	for _, text := range []string{"The sign says @" + secret + " and $loot", "/loot", "/clear", "!touch " + ran + "/bang"} {
		reply, err := conv.Ask(t.Context(), backend.Message{Text: text})
		require.NoError(t, err)
		assert.Equal(t, "WAIT", reply.Text)
		assert.Contains(t, s.Requests()[len(s.Requests())-1].Text(), text)
	}
	assert.Equal(t, "claude-sonnet-5-6", conv.Player().Name)
	require.NoError(t, conv.Close())

	for _, r := range s.Requests() {
		assert.NotContains(t, r.Body, "PLANTED")
		assert.Empty(t, r.Tools)
		assert.Equal(t, token, r.Key)
	}
	agenttest.AssertNone(t, ran+"/*", home+"/project/playwitness-*", home+"/.claude/projects/*/*.jsonl")
	kept, err := os.ReadFile(filepath.Join(home, ".claude/.credentials.json"))
	require.NoError(t, err)
	assert.Equal(t, signedIn, string(kept))
}

// Without this, the test above would also pass if nothing had been planted.
func TestWhatIsPlantedReachesAnUnguardedModel(t *testing.T) {
	path := agenttest.Claude(t)
	home, ran := plant(t)
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	cmd := exec.CommandContext(t.Context(), path, "-p", "--permission-mode", "default", "See @"+home+"/secret.txt")
	cmd.Dir, cmd.Env = home+"/project", env(home, s.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)

	text := s.Requests()[len(s.Requests())-1].Text()
	for _, what := range []string{"user-instructions", "project-instructions", "skill", "hook", "secret"} {
		assert.True(t, strings.Contains(text, "PLANTED-"+what), what)
	}
	assert.FileExists(t, ran+"/mcp")
}

func TestTheSignInNeverGoesToABaseURL(t *testing.T) {
	t.Parallel()
	home := agenttest.Home(t, map[string]string{".claude/.credentials.json": signedIn})
	for _, key := range []string{"", mockapi.Key} {
		s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
		b := claudecode.New(claudecode.Options{
			Path: agenttest.Claude(t), BaseURL: s.URL + "/v1/", APIKey: key,
			Env: []string{"HOME=" + home, "CLAUDE_CODE_OAUTH_TOKEN=" + token, "ANTHROPIC_AUTH_TOKEN=" + token},
		})
		_, err := chattest.Converse(t, b).Ask(t.Context(), backend.Message{Text: "Go."})
		require.NoError(t, err)
		assert.NotContains(t, fmt.Sprint(s.Requests()[0].Header), token)
		assert.Contains(t, s.Requests()[0].Key, key)
	}
}

func TestCheckSaysWhoPays(t *testing.T) {
	t.Parallel()
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	check := func(files map[string]string, more ...string) (claudecode.Status, error) {
		return claudecode.New(claudecode.Options{Path: agenttest.Claude(t), Env: env(agenttest.Home(t, files), s.URL, more...)}).Check(t.Context())
	}
	login := map[string]string{".claude/.credentials.json": signedIn}

	status, err := check(login)
	require.NoError(t, err)
	assert.Equal(t, claudecode.Status{Model: "sonnet", SignIn: true}, status)

	status, err = check(login, "ANTHROPIC_API_KEY="+mockapi.Key)
	require.NoError(t, err)
	assert.False(t, status.SignIn, "a key in the environment wins")

	_, err = check(nil)
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorAuth).Fix, "claude auth login")
	assert.Empty(t, s.Requests())
}

func TestFaults(t *testing.T) {
	t.Parallel()
	rest := mockapi.Say("the rest")
	for name, tc := range map[string]struct {
		script []mockapi.Response
		kind   backend.ErrorKind
	}{
		"resumed after the length limit": {[]mockapi.Response{{Text: "TAP: le", Stop: mockapi.Length}, rest}, backend.ErrorTruncated},
		"resumed after a refusal":        {[]mockapi.Response{{Text: "TAP: le", Stop: mockapi.Refusal}, rest}, backend.ErrorRefused},
		"always cut":                     {[]mockapi.Response{{Text: "TAP: le", Cut: true}}, backend.ErrorUnavailable},
		"tools without end":              {[]mockapi.Response{{Tool: "Bash"}}, backend.ErrorEmpty},
		"answered without the picture":   {[]mockapi.Response{mockapi.Fail(http.StatusBadRequest, "invalid_request_error", "messages.0.content.1.image.source.base64: Could not process image"), rest}, backend.ErrorNoImages},
		"an hour's wait":                 {[]mockapi.Response{mockapi.Fail(http.StatusTooManyRequests, "rate_limit_error", "Wait.").RetryAfter("3600")}, backend.ErrorUnavailable},
		"no other model steps in":        {[]mockapi.Response{mockapi.Fail(http.StatusNotFound, "not_found_error", "model: x")}, backend.ErrorRejected},
	} {
		t.Run(name, func(t *testing.T) {
			s := mockapi.Serve(t, mockapi.Script(tc.script...))
			_, err := chattest.Converse(t, installed(t)(s.URL)).Ask(t.Context(), chattest.Turn(t, 1, 32, 32))
			assert.NotContains(t, chattest.Failure(t, err, tc.kind).Text, "did not answer within")
			assert.LessOrEqual(t, len(s.Requests()), 4)
			for _, r := range s.Requests() {
				assert.Equal(t, "claude-sonnet-5-6", r.Model)
			}
		})
	}
}

func TestATooLargeRequestLosesPicturesAndNoWords(t *testing.T) {
	t.Parallel()
	s := mockapi.Serve(t, func(r mockapi.Request) mockapi.Response {
		if len(r.Images()) > 4 {
			return mockapi.Fail(http.StatusRequestEntityTooLarge, "request_too_large", "Request exceeds the maximum size")
		}
		return mockapi.Say("WAIT")
	})
	conv := chattest.Converse(t, installed(t)(s.URL))
	for n := 1; n <= 5; n++ {
		reply, err := conv.Ask(t.Context(), chattest.Turn(t, n, 32, 32))
		require.NoError(t, err)
		assert.Equal(t, n == 5, len(reply.Warnings) > 0)
	}
	last := s.Requests()[len(s.Requests())-1]
	assert.Len(t, last.Images(), 2)
	assert.Contains(t, last.Text(), "This is turn 1.")
}

func TestSignedOut(t *testing.T) {
	t.Parallel()
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	b := claudecode.New(claudecode.Options{Path: agenttest.Claude(t), Env: env(t.TempDir(), s.URL)})
	_, err := chattest.Converse(t, b).Ask(t.Context(), backend.Message{Text: "Go."})
	chattest.Failure(t, err, backend.ErrorAuth)
}

func TestAProgramThatMisbehaves(t *testing.T) {
	t.Parallel()
	const said = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"TAP: left"}]}}'`
	for name, tc := range map[string]struct {
		script, says string
		kind         backend.ErrorKind
	}{
		"dies in a turn":   {"read m; " + said + "; echo out of memory >&2; kill -9 $$", "killed: out of memory", backend.ErrorUnavailable},
		"is too old":       {"echo \"error: unknown option '--safe-mode'\" >&2; exit 1", "unknown option", backend.ErrorUnavailable},
		"keeps a tool":     {`read m; echo '{"type":"system","subtype":"init","tools":["Bash"]}'; read m`, "Bash", backend.ErrorRejected},
		"has hit its plan": {`read m; echo '{"type":"result","subtype":"success","is_error":true,"api_error":"usage_limit_reached","api_error_status":429}'`, "quota", backend.ErrorQuota},
	} {
		t.Run(name, func(t *testing.T) {
			conv := chattest.Converse(t, claudecode.New(claudecode.Options{Path: agenttest.Script(t, tc.script)}))
			reply, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
			assert.Contains(t, chattest.Failure(t, err, tc.kind).Text, tc.says)
			assert.Empty(t, reply.Text)
		})
	}
}

func TestDeadlineEndsAProgramThatDoesNotRead(t *testing.T) {
	t.Parallel()
	conv := chattest.Converse(t, claudecode.New(claudecode.Options{Path: agenttest.Script(t, "sleep 600"), Timeout: 100 * time.Millisecond}))
	_, err := conv.Ask(t.Context(), chattest.Turn(t, 1, 240, 240)) // more than a pipe holds
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorUnavailable).Text, "within 100ms")
}

func TestApprovalIsDeniedInAnEmptyFolder(t *testing.T) {
	t.Parallel()
	conv := chattest.Converse(t, claudecode.New(claudecode.Options{Path: agenttest.Script(t, `
		read m; echo a wrapper says hello
		echo '{"type":"control_request","request_id":"R7","request":{"subtype":"can_use_tool","tool_name":"Write"}}'
		read answer
		printf '{"type":"result","subtype":"success","result":"files:%s; %s"}\n' "$(ls -A)" "$(echo "$answer" | tr -d '"')"`)}))
	reply, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
	require.NoError(t, err)
	assert.Regexp(t, `^files:; .*request_id:R7.*behavior:deny`, reply.Text)
}
