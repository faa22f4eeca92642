package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/report"
)

type agent struct {
	*project
	session *sdk.ClientSession
}

type arguments = map[string]any

// newAgent connects to a server with so little patience that every call has to wait.
func newAgent(t *testing.T, flags ...string) *agent {
	t.Helper()
	t.Parallel()
	p := newProject(t)
	cmd := p.command(append([]string{"mcp", "--patience", "20ms"}, flags...)...)
	cmd.Stdout = nil
	client := sdk.NewClient(&sdk.Implementation{Name: "test-agent"}, nil)
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd, TerminateDuration: time.Minute}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return &agent{project: p, session: session}
}

// call calls a tool and waits for its work. It returns the text, with a mark for each picture.
func (a *agent) call(tool string, args arguments) string {
	a.Helper()
	for {
		result, err := a.session.CallTool(a.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
		require.NoError(a, err)
		var b strings.Builder
		for _, content := range result.Content {
			if text, ok := content.(*sdk.TextContent); ok {
				fmt.Fprintln(&b, text.Text)
			} else {
				fmt.Fprintln(&b, "[picture]")
			}
		}
		if !strings.Contains(b.String(), "is still working") {
			return b.String()
		}
		tool, args = "wait", nil
	}
}

func TestTheAgentIsTheTester(t *testing.T) {
	a := newAgent(t)
	prompt := a.call("start_session", arguments{"game": "."})
	assert.Contains(t, prompt, "not a good player")
	assert.Contains(t, prompt, "[picture]")
	assert.Equal(t, prompt, a.call("start_session", arguments{"game": "."}), "a retried start joins the session")
	assert.Contains(t, a.call("replay", arguments{"session": 1}), "still running")
	assert.Contains(t, a.call("reply", arguments{"prompt": 2, "text": "DONE"}), "no prompt 2")

	prompt = a.call("reply", arguments{"prompt": 1, "text": "TAP: right"})
	assert.Contains(t, a.call("reply", arguments{"prompt": 1, "text": "TAP: right"}), "this one was not.\n"+prompt)
	assert.Contains(t, a.call("start_session", arguments{"game": "."}), "still running", "nobody joins in the middle")
	for n := 2; !strings.Contains(prompt, "The session is over"); n++ {
		require.Contains(t, prompt, fmt.Sprintf("with prompt set to %d.", n))
		prompt = a.call("reply", arguments{"prompt": n, "text": answer(prompt, say("DONE"))})
	}
	assert.Contains(t, prompt, "may have seen the source or the last verdict")

	rep := decode[report.Report](t, a.run(0, "report", "--format", "json"))
	assert.Equal(t, backend.PlayerCaller, rep.Player)
	assert.Equal(t, 2, rep.Steps)
	assert.Contains(t, a.call("report", nil), "a gold square")
	assert.Contains(t, a.call("history", nil), "first session")
	assert.Contains(t, a.call("replay", arguments{"session": 1}), "all identical")
	handoff := a.call("handoff", arguments{"session": 1, "items": []string{"s1-p1"}})
	assert.Contains(t, handoff, "round it")
	assert.NotContains(t, handoff, "it is square")
}

func TestAnAgentThatDisappearsLeavesANote(t *testing.T) {
	a := newAgent(t)
	a.call("start_session", arguments{"game": "."})
	require.NoError(t, a.session.Close())
	rep := decode[report.Report](t, a.run(0, "report", "--format", "json"))
	assert.Equal(t, store.Finished, rep.State)
	assert.Equal(t, "the MCP client went away", rep.Failure.Text)
}

func TestAnIdleAgentFreesTheProjectForTheConfiguredBackend(t *testing.T) {
	a := newAgent(t, "--idle", "1ms", "--backend", "scout")
	for result := a.call("start_session", arguments{"game": "."}); !strings.Contains(result, "sent no reply"); {
		result = a.call("wait", nil)
	}
	assert.Regexp(t, "(?s)nothing is paid.*Playtest session 2", a.call("play", arguments{"game": ".", "turns": 1}))
}

func TestAResultThatIsJoinedSaysHowOldItIs(t *testing.T) {
	a := newAgent(t, "--backend", "scout")
	for {
		result, err := a.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "play", Arguments: arguments{"game": ".", "turns": 1}})
		require.NoError(t, err)
		if first := result.Content[0].(*sdk.TextContent).Text; !strings.Contains(first, "is still working") {
			assert.Contains(t, first, "the same call from")
			return
		}
	}
}
