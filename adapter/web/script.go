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
	Seed     [2]int32 `json:"seed"`
	Date     int64    `json:"date"`
	RealTime bool     `json:"realTime"`
	Autoplay bool     `json:"autoplay"`
	Served   bool     `json:"served"`
}

// agentScript returns the script that installs the agent in a frame. The files
// share one scope, which the game cannot see.
func agentScript(config pageConfig) (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "'use strict';\n(({%s}) => {\n", ownGlobals)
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
	settings, err := json.Marshal(config)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(&b, "installAgent(%s);\n})(window);\n//# sourceURL=playwitness-agent", settings)
	return b.String(), nil
}
