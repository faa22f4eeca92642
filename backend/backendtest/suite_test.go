package backendtest_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
)

const key = "the-secret-key"

// driver is a backend that keeps every rule, but for one flaw.
type driver struct {
	flaw     string
	provider backendtest.Provider
	shared   backendtest.Call
}

type conversation struct {
	*driver
	started context.Context
	history *backendtest.Call
	total   backend.Usage
	closed  bool
}

func (d *driver) Start(ctx context.Context, opts backend.StartOptions) (backend.Conversation, error) {
	c := &conversation{driver: d, started: ctx, history: &backendtest.Call{}}
	switch d.flaw {
	case "shares its history":
		c.history = &d.shared
	case "greets the model":
		d.provider(backendtest.Call{Text: "Hello"})
	case "drops the instructions":
		return c, nil
	}
	c.history.Text += opts.System
	return c, nil
}

func (c *conversation) Player() backend.Player {
	if c.flaw == "has no name" {
		return backend.Player{Kind: backend.PlayerModel}
	}
	return backend.Player{Kind: backend.PlayerModel, Name: "m", Backend: "b"}
}

func (c *conversation) Close() error {
	if c.closed && c.flaw == "minds a second Close" {
		return errors.New("already closed")
	}
	c.closed = true
	return nil
}

func (c *conversation) Ask(ctx context.Context, m backend.Message) (backend.Reply, error) {
	switch c.flaw {
	case "dies with Start's context":
		ctx = c.started
	case "ignores the context":
		ctx = context.WithoutCancel(ctx)
	case "needs a picture":
		_ = m.Pictures[0]
	case "sends one picture":
		m.Pictures = m.Pictures[:min(1, len(m.Pictures))]
	case "obeys a slash":
		m.Text = strings.TrimPrefix(m.Text, "/clear")
	}
	before := *c.history
	c.append(m)
	reply, err := c.call(ctx, m)
	if c.flaw == "forgets an unanswered message" && err != nil {
		*c.history = before
	}
	if c.flaw != "forgets its replies" {
		c.history.Text += reply.Text
	}
	if c.total = c.total.Add(reply.Usage); c.flaw == "reports a running total" {
		reply.Usage = c.total
	}
	return reply, err
}

func (c *conversation) append(m backend.Message) {
	for _, p := range m.Pictures {
		c.history.Text += p.Label
		c.history.Pictures = append(c.history.Pictures, p.PNG)
	}
	c.history.Text += m.Text
}

func (c *conversation) call(ctx context.Context, m backend.Message) (reply backend.Reply, err error) {
	for range 4 {
		if ctx.Err() != nil {
			return backend.Reply{}, ctx.Err()
		}
		done := make(chan backendtest.Response, 1)
		go func(call backendtest.Call) { done <- c.provider(call) }(*c.history)
		var res backendtest.Response
		select {
		case res = <-done:
		case <-ctx.Done():
			return backend.Reply{}, ctx.Err()
		}
		passing := slices.Contains([]backendtest.Fault{backendtest.FaultBusy, backendtest.FaultDown, backendtest.FaultCut}, res.Fault)
		reply, err = c.read(res)
		if err == nil || c.flaw == "never retries" || !passing && c.flaw != "retries everything" {
			break
		}
		if c.flaw == "repeats the message in a retry" {
			c.append(m)
		}
	}
	return reply, err
}

func (c *conversation) read(res backendtest.Response) (backend.Reply, error) {
	whole := res.Fault == "" && res.Text != ""
	if whole || c.flaw == "trusts "+string(res.Fault) {
		return backend.Reply{Text: res.Text, Usage: res.Usage}, nil
	}
	err := &backend.Error{Text: strings.ReplaceAll(res.Text, key, "…"), Fix: "mend it", Kind: map[backendtest.Fault]backend.ErrorKind{
		"":                        backend.ErrorEmpty,
		backendtest.FaultLength:   backend.ErrorTruncated,
		backendtest.FaultRefusal:  backend.ErrorRefused,
		backendtest.FaultBadKey:   backend.ErrorAuth,
		backendtest.FaultNoQuota:  backend.ErrorQuota,
		backendtest.FaultNoImages: backend.ErrorNoImages,
	}[res.Fault]}
	switch c.flaw {
	case "repeats the key":
		err.Text = res.Text
	case "names no fix":
		err.Fix = ""
	}
	return backend.Reply{}, err
}

// recorder keeps the names of the rules that the suite reports.
type recorder struct {
	testing.TB
	broken, unchecked []string
}

func ruleName(format string, args []any) string {
	return regexp.MustCompile(`^rule "(.+?)"`).FindStringSubmatch(fmt.Sprintf(format, args...))[1]
}

func (r *recorder) Errorf(format string, args ...any) {
	r.broken = append(r.broken, ruleName(format, args))
}

func (r *recorder) Logf(format string, args ...any) {
	r.unchecked = append(r.unchecked, ruleName(format, args))
}

func run(t *testing.T, flaw string, without ...backendtest.Fault) *recorder {
	t.Helper()
	r := &recorder{}
	synctest.Test(t, func(t *testing.T) {
		r.TB = t
		backendtest.Run(r, backendtest.Harness{Key: key, Without: without, New: func(p backendtest.Provider) backend.ModelBackend {
			return &driver{flaw: flaw, provider: p}
		}})
	})
	return r
}

func TestSuitePassesASoundDriver(t *testing.T) {
	r := run(t, "")
	assert.Empty(t, r.broken)
	assert.Empty(t, r.unchecked)
}

func TestSuiteNamesTheRulesThatAFlawBreaks(t *testing.T) {
	final := []string{"bad-key", "no-quota", "no-images"}
	for flaw, rules := range map[string][]string{
		"has no name":                    {"player"},
		"ignores the context":            {"ended-context", "cancel"},
		"minds a second Close":           {"close"},
		"greets the model":               {"free-start"},
		"reports a running total":        {"reply"},
		"drops the instructions":         {"message"},
		"sends one picture":              {"message"},
		"obeys a slash":                  {"message"},
		"forgets its replies":            {"memory"},
		"shares its history":             {"independent"},
		"trusts cut":                     {"cut"},
		"trusts ":                        {"empty"},
		"trusts length":                  {"truncated"},
		"trusts refusal":                 {"refused"},
		"forgets an unanswered message":  {"empty", "truncated", "refused"},
		"never retries":                  {"busy", "down"},
		"repeats the message in a retry": {"busy", "down"},
		"retries everything":             final[:2],
		"repeats the key":                final,
		"names no fix":                   final,
	} {
		assert.Equal(t, rules, run(t, flaw).broken, flaw)
	}
	for _, flaw := range []string{"dies with Start's context", "needs a picture"} {
		assert.Contains(t, run(t, flaw).broken, "answers", flaw)
	}
}

func TestSuiteSaysWhatItDidNotCheck(t *testing.T) {
	r := run(t, "trusts cut", backendtest.FaultCut)
	assert.Empty(t, r.broken)
	assert.Equal(t, []string{"cut"}, r.unchecked)
}
