package web

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
)

const maxStackFrames = 12

// remoteValue is a JavaScript value as the protocol describes it.
type remoteValue struct {
	Type, Description string
	Value             any
	Preview           struct {
		Properties []struct{ Name, Value string }
	}
}

func (v remoteValue) String() string {
	switch {
	case v.Description == "Object":
		var members []string
		for _, p := range v.Preview.Properties {
			members = append(members, p.Name+": "+p.Value)
		}
		return "{" + strings.Join(members, ", ") + "}"
	case v.Description != "":
		return v.Description
	case v.Value != nil:
		return fmt.Sprint(v.Value)
	case v.Type == "object":
		return "null"
	}
	return v.Type
}

type stackTrace struct {
	CallFrames []stackFrame
}

type stackFrame struct {
	FunctionName, URL        string
	LineNumber, ColumnNumber int
}

type exception struct {
	ExceptionID int
	Text        string
	stackFrame
	StackTrace stackTrace
	Exception  *remoteValue
}

func (c *incidents) thrown(e exception) {
	text := strings.TrimPrefix(e.Text, "Uncaught (in promise) ")
	if e.Exception != nil {
		text = e.Exception.String()
	}
	in := c.located(adapter.IncidentError, text, append(e.StackTrace.CallFrames, e.stackFrame))
	if ourDoing.MatchString(in.Text) {
		in.Kind = adapter.IncidentEmulated
	}
	c.keep(pendingIncident{Incident: in, exceptionID: e.ExceptionID})
}

// ourDoing matches the errors of asking for what our browser does not have.
var ourDoing = regexp.MustCompile(`(?i)NotAllowedError: (Permission denied|.*Clipboard)|Requested device not found|NotSupportedError: Not supported$|` +
	`(error creating|failed to create|could not create|unable to initialize) (a )?webgl|webgl (is )?(not supported|unsupported)`)

type consoleCall struct {
	Type       string
	Args       []remoteValue
	StackTrace stackTrace
}

func (c *incidents) logged(e consoleCall) {
	if e.Type != "error" && e.Type != "assert" {
		return
	}
	words := make([]string, len(e.Args))
	for i, arg := range e.Args {
		words[i] = arg.String()
	}
	c.add(c.located(adapter.IncidentConsole, strings.Join(words, " "), e.StackTrace.CallFrames))
}

// stackLine is a line of an Error's own stack, which says where it was made.
var stackLine = regexp.MustCompile(`(?m)^\s+at (?:(.*) \()?(https?://\S+):(\d+):(\d+)\)?$`)

// located returns an incident placed at the innermost frame of the game's own
// code. It is foreign if there is none, or if the cause is not the game's.
func (c *incidents) located(kind adapter.IncidentKind, description string, frames []stackFrame) adapter.Incident {
	text, stack, _ := strings.Cut(description, "\n    at ")
	var places []string // with the URL first
	var lines []string
	add := func(function, url, line, column string) {
		if strings.HasPrefix(url, "http") && len(lines) < maxStackFrames {
			place := withoutQuery(url) + ":" + line
			places = append(places, place)
			lines = append(lines, clip(strings.TrimSpace(function+" "+c.site.relative(place)+":"+column)))
		}
	}
	for _, m := range stackLine.FindAllStringSubmatch("    at "+stack, -1) {
		add(m[1], m[2], m[3], m[4])
	}
	if len(lines) == 0 {
		for _, f := range frames {
			add(f.FunctionName, f.URL, fmt.Sprint(f.LineNumber+1), fmt.Sprint(f.ColumnNumber+1))
		}
	}
	in := adapter.Incident{Kind: kind, Text: c.site.scrub(text), Stack: strings.Join(slices.Compact(lines), "\n")}
	if own := slices.IndexFunc(places, func(place string) bool { return !c.site.foreign(place) }); own >= 0 {
		in.Source = c.site.relative(places[own])
	} else if len(places) > 0 {
		in.Source, in.Foreign = places[0], true
	}
	in.Foreign = in.Foreign || c.excused(text)
	return in
}
