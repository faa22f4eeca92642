package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// job is work that outlives the call that started it. One runs at a time.
type job struct {
	// tool and arguments tell a retried call from a new one.
	tool, arguments string
	began           time.Time
	cancel          context.CancelCauseFunc
	// done is closed once result and err are set.
	done   chan struct{}
	result *sdk.CallToolResult
	err    error

	mu sync.Mutex
	// stop, if set, ends the job more gently than cancel does.
	stop func()
	// status is the latest line of progress.
	status string
	// collected is set once a call has returned the result.
	collected bool
	exchange
}

// work is what a job does. It may report through the job.
type work func(ctx context.Context, j *job) (*sdk.CallToolResult, error)

// background starts work and waits for it as long as a call may. A retry of a
// call whose work is not over joins that work.
func (s *server) background(ctx context.Context, req *sdk.CallToolRequest, do work) (*sdk.CallToolResult, error) {
	j, joined, err := s.start(req.Params.Name, string(req.Params.Arguments), do)
	if err != nil {
		return nil, err
	}
	result, err := s.await(ctx, j)
	if err == nil && joined && j.finished() {
		age := time.Since(j.began).Round(time.Second)
		result = withNotice(result, "This is the result of the same call from %s ago. If the game has changed since, call it again.", age)
	}
	return result, err
}

func withNotice(result *sdk.CallToolResult, format string, args ...any) *sdk.CallToolResult {
	result.Content = slices.Concat(text(fmt.Sprintf(format, args...)).Content, result.Content)
	return result
}

func (s *server) start(tool, arguments string, do work) (_ *job, joined bool, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, false, context.Cause(s.ctx)
	}
	if last := s.job; last != nil {
		if last.tool == tool && last.arguments == arguments && last.owesResult() {
			return last, true, nil
		}
		if !last.finished() {
			return nil, false, fmt.Errorf("%s is still running: call wait to go on with it, or stop to end it", last.tool)
		}
	}
	ctx, cancel := context.WithCancelCause(s.ctx)
	j := &job{tool: tool, arguments: arguments, began: time.Now(), cancel: cancel, done: make(chan struct{}), exchange: newExchange()}
	s.job = j
	go func() {
		defer close(j.done)
		defer cancel(nil)
		j.result, j.err = do(ctx, j)
	}()
	return j, false, nil
}

func (s *server) current() *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.job
}

// await returns the job's result, or its next prompt, or else says that it goes on.
func (s *server) await(ctx context.Context, j *job) (*sdk.CallToolResult, error) {
	patience := time.NewTimer(s.Patience)
	defer patience.Stop()
	for {
		j.mu.Lock()
		prompt, asked, status := j.prompt, j.asked, j.status
		j.mu.Unlock()
		if prompt != nil {
			return &sdk.CallToolResult{Content: prompt}, nil
		}
		select {
		case <-asked:
		case <-j.done:
			return j.collect()
		case <-patience.C:
			return text(fmt.Sprintf("%s is still working. Call wait for the result.\n%s", j.tool, status)), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (j *job) collect() (*sdk.CallToolResult, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.collected = true
	if j.result == nil {
		return nil, j.err
	}
	// The SDK writes to the result that it is given.
	return &sdk.CallToolResult{Content: j.result.Content, IsError: j.result.IsError}, nil
}

func (j *job) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// owesResult reports whether the call that began this job may still be waiting
// for its result, so that a repeat of that call should join the job. A session
// that is past its first prompt cannot be joined, since that prompt held the briefing.
func (j *job) owesResult() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return !j.collected && j.number == 0 || !j.finished() && j.number == 1 && j.prompt != nil
}

// progress keeps a line for the next call that has to say that the job goes on.
func (j *job) progress(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.status = line
}

func (j *job) onStop(stop func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stop = stop
}

// end stops the job gently if it can, and cancels it otherwise or the next time.
func (j *job) end() {
	j.mu.Lock()
	stop := j.stop
	j.stop, j.prompt = nil, nil
	j.mu.Unlock()
	if stop == nil {
		j.cancel(errors.New("the agent ended it"))
		return
	}
	stop()
}

var errNoJob = errors.New("nothing is running: start with start_session")

func (s *server) addJobTools() {
	addTool(s, &sdk.Tool{
		Name:        "wait",
		Description: "Get the result of work that was still running, or the session's current prompt again. Safe to repeat.",
		Annotations: readOnly(),
	}, func(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, error) {
		j := s.current()
		if j == nil {
			return nil, errNoJob
		}
		return s.await(ctx, j)
	})
	addTool(s, &sdk.Tool{
		Name:        "stop",
		Description: "End the running work. If you are the tester, reply DONE instead: stop abandons the session before you can say what you saw.",
	}, func(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, error) {
		j := s.current()
		if j == nil {
			return nil, errNoJob
		}
		j.end()
		return s.await(ctx, j)
	})
}
