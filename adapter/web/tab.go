package web

import (
	"context"
	"encoding/json"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

// params are the parameters of a DevTools command.
type params = map[string]any

// tab is a run's tab, with the pool that it came from.
type tab struct {
	*chrome.Tab
	pool *pool
}

// command is a DevTools command, and where to decode its result.
type command struct {
	method string
	params params
	result any
}

// sendAll sends a command that runs none of the game's code.
func (t *tab) sendAll(ctx context.Context, c command) error {
	result, err := chrome.Do(ctx, t.Tab, cdp.Command[params, json.RawMessage]{Method: c.method}, c.params)
	if err != nil {
		return err
	}
	return json.Unmarshal(result, c.result)
}

// play sends a command that runs the game's code.
func (t *tab) play(ctx context.Context, _ time.Duration, method string, p params) (any, error) {
	if p["type"] == "mouseMoved" {
		defer t.KeepNudging()()
	}
	return chrome.Run(ctx, t.Tab, cdp.Command[params, any]{Method: method}, p)
}

var errReplaced = chrome.ErrNavigated
