package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/playwitness/playwitness/backend"
)

// exchange passes a session's prompts to the agent and its replies back. The
// prompts are numbered, so that a reply that is sent twice is played once. Its
// job's lock guards it.
type exchange struct {
	// number is the latest prompt's, and prompt is that prompt until it is answered.
	number int
	prompt []sdk.Content
	// asked is closed, and replaced, whenever there is a new prompt.
	asked   chan struct{}
	replies chan string
}

func newExchange() exchange {
	return exchange{asked: make(chan struct{}), replies: make(chan string, 1)}
}

func (j *job) ask(content []sdk.Content) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.number++
	j.prompt = slices.Concat(content, text(fmt.Sprintf("Answer by calling reply, with prompt set to %d.", j.number)).Content)
	close(j.asked)
	j.asked = make(chan struct{})
}

// answer takes the reply to a prompt, and reports whether it is the first one.
func (j *job) answer(number int, reply string) (fresh bool, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.number == 0:
		return false, errors.New("no prompt is waiting for a reply: call wait, or start_session")
	case number < 1 || number > j.number:
		return false, fmt.Errorf("there is no prompt %d: the latest is %d, which wait shows again", number, j.number)
	case number < j.number || j.prompt == nil:
		return false, nil
	}
	j.prompt, j.status = nil, fmt.Sprintf("Your reply to prompt %d was taken, and is being played.", number)
	j.replies <- reply
	return true, nil
}

func (j *job) withdraw() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.prompt = nil
}

// caller is the backend that the agent is: it asks by returning from one tool
// call, and is answered by the next.
type caller struct {
	job  *job
	name string
	idle time.Duration
	// briefing goes out with the first prompt.
	briefing string
}

func (c caller) Start(_ context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	c.briefing = opts.System
	return &c, nil
}

func (c *caller) Player() backend.Player {
	return backend.Player{Kind: backend.PlayerCaller, Name: c.name, Backend: "mcp"}
}

func (*caller) Close() error { return nil }

func (c *caller) Ask(ctx context.Context, m backend.Message) (backend.Reply, error) {
	content, err := pictureContent(m.Pictures)
	if err != nil {
		return backend.Reply{}, err
	}
	if c.briefing != "" {
		content, c.briefing = slices.Concat(text(c.briefing).Content, content), ""
	}
	c.job.ask(append(content, &sdk.TextContent{Text: m.Text}))
	defer c.job.withdraw()

	idle := time.NewTimer(c.idle)
	defer idle.Stop()
	select {
	case reply := <-c.job.replies:
		return backend.Reply{Text: reply}, nil
	case <-idle.C:
		return backend.Reply{}, &backend.Error{Kind: backend.ErrorUnavailable, Text: fmt.Sprintf("the caller sent no reply for %s", c.idle)}
	case <-ctx.Done():
		return backend.Reply{}, ctx.Err()
	}
}
