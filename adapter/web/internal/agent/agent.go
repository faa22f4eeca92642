// Package agent holds the JavaScript that we run in each frame and worker of a
// game, before any of the game's own. Package web calls it through Invoke.
//
// The scripts are in one folder for each job:
//
//	core   the entry point, helpers, frames, and stand-ins for what a headless browser lacks
//	time   the clock, the random numbers, and waiting for loads and workers
//	input  watching inputs arrive, the focus, the gamepad, and what the game listens for
//	sense  reading the text, the page's elements, the sounds, the storage and the game's shim
//	draw   making canvases repeatable, and cheap when nobody looks
//	person recording and sound, for someone who plays in a real window
//
// All the files share one scope, which the game cannot see, so a new file needs
// no import. `npx tsc -p .` checks their JSDoc types.
package agent

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed */*.js
var scripts embed.FS

// ownGlobals are kept for the agent before the game runs, because games
// declare a Map, an Event or a Node of their own.
const ownGlobals = "Animation, Element, Event, JSON, Map, Node, Promise, Proxy, Reflect, Set, URL, WeakMap"

const (
	// Binding is the name of the function through which the agent tells us things unasked.
	Binding = "__playwitnessTell"
	// WorkerStarter follows [Source] in a worker, which gets its settings from its parent.
	WorkerStarter = "\n__playwitnessStart(); delete globalThis.__playwitnessStart;"
	// Retire ends a run and sends the page to about:blank, without the game hearing of it.
	Retire = "__playwitness.retire()"
)

// Config is the settings of one run. It is AgentConfig in core/types.d.ts.
type Config struct {
	Seed        [2]int32 `json:"seed"`
	Date        int64    `json:"date"`
	RealTime    bool     `json:"realTime"`
	Autoplay    bool     `json:"autoplay"`
	Served      bool     `json:"served"`
	MainThread  bool     `json:"mainThread"`
	RefreshRate int      `json:"refreshRate"`
	Phone       bool     `json:"phone"`
	Gamepad     bool     `json:"gamepad"`
	Window      bool     `json:"window"`
}

// Source returns the script that defines the agent, but does not start it. It
// is the same for every run, so that the browser compiles it once.
func Source() (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "'use strict';\nglobalThis.__playwitnessStart = (config) => (({%s}, window) => {\n", ownGlobals)
	names, err := fs.Glob(scripts, "*/*.js")
	if err != nil {
		return "", err
	}
	for _, name := range names {
		source, err := scripts.ReadFile(name)
		if err != nil {
			return "", err
		}
		b.Write(source)
	}
	b.WriteString("config ? installAgent(config) : installWorkerAgent();\n})(globalThis, globalThis);\n//# sourceURL=playwitness-agent")
	return b.String(), nil
}

// Starter returns the script that follows [Source] in each frame of a run.
func Starter(config Config) (string, error) {
	settings, err := json.Marshal(config)
	return fmt.Sprintf("__playwitnessStart(%s); delete window.__playwitnessStart;\n//# sourceURL=playwitness-starter", settings), err
}

// Filler returns the script that follows [Starter] in a run that boots with something stored.
func Filler(local map[string]string, databases json.RawMessage) (string, error) {
	stored, err := json.Marshal(struct {
		Local     map[string]string `json:"local,omitempty"`
		Databases json.RawMessage   `json:"databases,omitempty"`
	}{local, databases})
	if err != nil {
		return "", err
	}
	// As an object literal, a name such as __proto__ would not be a name.
	quoted, err := json.Marshal(string(stored))
	return fmt.Sprintf("window.__playwitness?.fillStorage(JSON.parse(%s));\n//# sourceURL=playwitness-starter", quoted), err
}

// Invoke returns the expression that calls one of the operations in core/agent.js.
// Its value is a promise of the answer, as JSON in a string.
func Invoke(operation string, argument any) (string, error) {
	call, err := json.Marshal([]any{operation, argument})
	return "__playwitness.invoke(" + string(call) + ")", err
}
