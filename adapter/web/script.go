package web

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed script/*.js
var scripts embed.FS

// ownGlobals are kept for the agent before the game runs, because games
// declare a Map, an Event or a Node of their own.
const ownGlobals = "Animation, Element, Event, JSON, Map, Node, Promise, Proxy, Reflect, Set, URL, WeakMap"

// pageConfig is AgentConfig in script/types.d.ts.
type pageConfig struct {
	Seed       [2]int32 `json:"seed"`
	Date       int64    `json:"date"`
	RealTime   bool     `json:"realTime"`
	Autoplay   bool     `json:"autoplay"`
	Served     bool     `json:"served"`
	MainThread bool     `json:"mainThread"`
}

// agentScript returns the script that defines the agent in a frame or a worker.
// Its files share one scope, which the game cannot see. It is the same for every
// run, so that the browser compiles it once.
func agentScript() (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "'use strict';\nglobalThis.__playwitnessStart = (config) => (({%s}, window) => {\n", ownGlobals)
	names, err := fs.Glob(scripts, "script/*.js")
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

// workerStarter starts the agent in a worker, which gets its settings from its parent.
const workerStarter = "\n__playwitnessStart(); delete globalThis.__playwitnessStart;"

// starterScript returns the script that starts the agent for one run.
func starterScript(config pageConfig) (string, error) {
	settings, err := json.Marshal(config)
	return fmt.Sprintf("__playwitnessStart(%s); delete window.__playwitnessStart;\n//# sourceURL=playwitness-starter", settings), err
}
