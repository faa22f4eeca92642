package web

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

const maxStackFrames = 12

// describeValue puts a JavaScript value into words, much as a console shows it.
func describeValue(v *runtime.RemoteObject) string {
	var primitive any
	switch {
	case v.Description == "Object" && v.Preview != nil:
		var members []string
		for _, p := range v.Preview.Properties {
			members = append(members, p.Name+": "+p.Value)
		}
		return "{" + strings.Join(members, ", ") + "}"
	case v.Description != "":
		return v.Description
	case json.Unmarshal(v.Value, &primitive) == nil && primitive != nil:
		return fmt.Sprint(primitive)
	case v.Type == "object":
		return "null"
	}
	return string(v.Type)
}

// exceptionText returns what was thrown, with its stack if it is an Error.
func exceptionText(e *runtime.ExceptionDetails) string {
	if e.Exception != nil {
		return describeValue(e.Exception)
	}
	return strings.TrimPrefix(e.Text, "Uncaught (in promise) ")
}

func framesOf(stack *runtime.StackTrace) []*runtime.CallFrame {
	if stack == nil {
		return nil
	}
	return stack.CallFrames
}

// exception records an uncaught error.
func (c *incidents) exception(e *runtime.ExceptionDetails) {
	thrownAt := &runtime.CallFrame{URL: e.URL, LineNumber: e.LineNumber, ColumnNumber: e.ColumnNumber}
	in := c.located(adapter.IncidentError, exceptionText(e), append(framesOf(e.StackTrace), thrownAt))
	if ourDoing.MatchString(in.Text) {
		in.Kind, in.Hinders = adapter.IncidentEmulated, true
	}
	c.addRevocable(in, e.ExceptionID)
}

// ourDoing matches the errors of asking for what our browser does not have.
var ourDoing = regexp.MustCompile(`(?i)NotAllowedError: (Permission denied|.*Clipboard)|Requested device not found|NotSupportedError: Not supported$|` +
	`(error creating|failed to create|could not create|unable to initialize) (a )?webgl|webgl (is )?(not supported|unsupported)`)

// logged records a call to console.error, or a console.assert that failed.
func (c *incidents) logged(e runtime.EventConsoleAPICalled) {
	if e.Type != "error" && e.Type != "assert" {
		return
	}
	words := make([]string, len(e.Args))
	for i, arg := range e.Args {
		words[i] = describeValue(arg)
	}
	c.add(c.located(adapter.IncidentConsole, strings.Join(words, " "), framesOf(e.StackTrace)))
}

// stackLine is a line of an Error's own stack, which says where it was made.
var stackLine = regexp.MustCompile(`(?m)^\s+at (?:(.*) \()?(https?://\S+):(\d+):(\d+)\)?$`)

// located returns an incident placed at the innermost frame of the game's own
// code. It is foreign if there is none, or if the cause is not the game's.
func (c *incidents) located(kind adapter.IncidentKind, description string, frames []*runtime.CallFrame) adapter.Incident {
	text, stack, _ := strings.Cut(description, "\n    at ")
	var places []string // with the URL first
	var lines []string
	add := func(function, url, line, column string) {
		if strings.HasPrefix(url, "http") && len(lines) < maxStackFrames {
			place := site.WithoutQuery(url) + ":" + line
			places = append(places, place)
			lines = append(lines, clip(strings.TrimSpace(function+" "+c.site.Relative(place)+":"+column)))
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
	in := adapter.Incident{Kind: kind, Text: c.site.Scrub(text), Stack: strings.Join(slices.Compact(lines), "\n")}
	if own := slices.IndexFunc(places, func(place string) bool { return !c.site.Foreign(place) }); own >= 0 {
		in.Source = c.site.Relative(places[own])
	} else if len(places) > 0 {
		in.Source, in.Foreign = places[0], true
	}
	in.Foreign = in.Foreign || c.excused(text)
	return in
}
