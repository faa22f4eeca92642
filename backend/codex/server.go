package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/agentcli"
)

type object = map[string]any

// driver speaks the JSON-RPC of Codex's app-server.
type driver struct {
	program       *agentcli.Program
	settings      []string
	system, model string

	peer     *agentcli.Peer
	lastID   int
	thread   string
	signIn   bool
	leaked   []string // instruction files that reach the model
	answered bool
}

func (d *driver) Model() string { return d.model }

func (d *driver) Close() error { return errors.Join(d.peer.Close(), d.program.Close()) }

// connect starts the server and a thread.
func (d *driver) connect(ctx context.Context) (err error) {
	args := []string{"app-server"}
	for _, s := range d.settings {
		args = append(args, "-c", s)
	}
	d.peer, err = d.program.Start(ctx, args...)
	if err != nil {
		return err
	}
	hello := object{"clientInfo": object{"name": "playwitness", "version": "1"}, "capabilities": object{"experimentalApi": true}}
	if err := d.call(ctx, "initialize", hello, new(any)); err != nil {
		return err
	}
	if err := d.peer.Send(ctx, object{"method": "initialized"}); err != nil {
		return err
	}
	if err := d.readAccount(ctx); err != nil {
		return err
	}
	return d.startThread(ctx)
}

// readAccount fails if Codex is not signed in. Codex itself would make the call
// regardless, and fail only later.
func (d *driver) readAccount(ctx context.Context) error {
	var res struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}
	var refused *backend.Error
	switch err := d.call(ctx, "account/read", object{}, &res); {
	case errors.As(err, &refused) && refused.Kind == backend.ErrorRejected:
		d.signIn = true // only a ChatGPT account is looked up online, which can fail
	case err != nil:
		return err
	case res.Account != nil:
		d.signIn = res.Account.Type == "chatgpt"
	case res.RequiresOpenaiAuth:
		return &backend.Error{Kind: backend.ErrorAuth, Text: "codex is not signed in", Fix: signInFix}
	}
	return nil
}

func (d *driver) startThread(ctx context.Context) error {
	off, err := d.extensionsOff(ctx)
	if err != nil {
		return err
	}
	params := object{
		"cwd": d.program.Dir(), "ephemeral": true, "baseInstructions": d.system, "config": off,
		"sandbox": "read-only", "approvalPolicy": "never", "environments": []string{},
	}
	if d.model != "" {
		params["model"] = d.model
	}
	var res struct {
		Thread             struct{ ID string }
		Model              string
		InstructionSources []string
	}
	err = d.call(ctx, "thread/start", params, &res)
	d.thread, d.model, d.leaked = res.Thread.ID, res.Model, res.InstructionSources
	return err
}

// extensionsOff returns the settings that turn off the user's MCP servers and
// skills, which Codex takes only one by one. A skill that stayed on would be
// sent to the model whenever a game's text held "$" and its name.
func (d *driver) extensionsOff(ctx context.Context) (object, error) {
	var configured struct {
		Config struct {
			Servers object `json:"mcp_servers"`
		}
	}
	if err := d.call(ctx, "config/read", object{"cwd": d.program.Dir()}, &configured); err != nil {
		return nil, err
	}
	servers := object{}
	for name := range configured.Config.Servers {
		servers[name] = object{"enabled": false}
	}

	var found struct {
		Data []struct{ Skills []struct{ Path string } }
	}
	if err := d.call(ctx, "skills/list", object{"cwds": []string{d.program.Dir()}}, &found); err != nil {
		return nil, err
	}
	skills := []object{}
	for _, folder := range found.Data {
		for _, skill := range folder.Skills {
			skills = append(skills, object{"path": skill.Path, "enabled": false})
		}
	}
	return object{"mcp_servers": servers, "skills.config": skills}, nil
}

// message is a request, a response or a notification.
type message struct {
	ID     json.RawMessage
	Method string
	Params notice
	Result json.RawMessage
	Error  *struct{ Message string }
}

// request sends a request, without waiting for its response.
func (d *driver) request(ctx context.Context, method string, params object) error {
	d.lastID++
	return d.peer.Send(ctx, object{"id": d.lastID, "method": method, "params": params})
}

// call sends a request and reads its result, skipping notifications.
func (d *driver) call(ctx context.Context, method string, params object, result any) error {
	if err := d.request(ctx, method, params); err != nil {
		return err
	}
	for {
		m, err := d.receive(ctx, method)
		if err != nil {
			return err
		}
		if m.Result == nil {
			continue
		}
		if err := json.Unmarshal(m.Result, result); err != nil {
			return unsupported(fmt.Sprintf("answered %s in an unknown form (%v)", method, err))
		}
		return nil
	}
}

// receive returns the next notification, or the result of the one request that
// is open. It denies whatever the server asks for meanwhile.
func (d *driver) receive(ctx context.Context, open string) (message, error) {
	for {
		m, err := agentcli.Receive[message](ctx, d.peer)
		switch {
		case err != nil:
			return m, err
		case m.Error != nil:
			return m, unsupported(fmt.Sprintf("refused %s (%s)", open, m.Error.Message))
		case m.ID == nil || m.Method == "":
			return m, nil
		}
		if err := d.peer.Send(ctx, denial(m)); err != nil {
			return m, err
		}
	}
}

func denial(request message) object {
	if strings.HasSuffix(request.Method, "/requestApproval") && request.Method != "item/permissions/requestApproval" {
		return object{"id": request.ID, "result": object{"decision": "decline"}}
	}
	return object{"id": request.ID, "error": object{"code": -32601, "message": "Nothing is allowed in a playtest."}}
}
