package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	maxIncidents   = 50 // of one kind in one step
	maxDialogs     = 1000
	maxText        = 1000
	maxStackFrames = 12
)

// incidents collects what happens in a run, and answers its dialogs.
type incidents struct {
	site *site

	mu      sync.Mutex
	pending []pendingIncident
	answers []string
	dialogs int
	// unreached are other people's scripts that did not load.
	unreached []string
	// crippled is set if the lack of one cut the game's start short, after
	// which it may fail in any way.
	crippled bool
	booted   bool
	// withheld is the first of the game's own scripts that we did not serve.
	withheld string
}

type pendingIncident struct {
	adapter.Incident
	exceptionID int
}

func watchIncidents(t *tab, answers []string) *incidents {
	c := &incidents{site: t.pool.site, answers: answers}
	on(t, "Runtime.exceptionThrown", func(e struct{ ExceptionDetails exception }) { c.thrown(e.ExceptionDetails) })
	on(t, "Runtime.exceptionRevoked", func(e struct{ ExceptionID int }) { c.revoke(e.ExceptionID) })
	on(t, "Runtime.consoleAPICalled", c.logged)
	on(t, "Runtime.bindingCalled", func(e struct{ Payload string }) {
		t.beat()
		if e.Payload == "paint" || e.Payload == "draw" {
			t.nudge(e.Payload == "draw")
		}
		var note adapter.Incident
		adapters := []adapter.IncidentKind{adapter.IncidentBlocked, adapter.IncidentEmulated, adapter.IncidentUncontrolled, adapter.IncidentServerWrite}
		if json.Unmarshal([]byte(e.Payload), &note) == nil && slices.Contains(adapters, note.Kind) {
			c.note(note.Kind, note.Text, note.Source)
		}
	})
	on(t, dialogEvent, func(dialog playwright.Dialog) {
		answer := c.answer(dialog.Type(), dialog.Message(), dialog.DefaultValue())
		background(t.pool, func() error {
			if dialog.Type() == "confirm" && answer == "cancel" {
				return dialog.Dismiss()
			}
			return dialog.Accept(answer)
		})
	})
	return c
}

// answer agrees to everything, unless the run was opened with other answers.
func (c *incidents) answer(kind, message, suggested string) string {
	answer := "ok"
	if kind == "prompt" {
		answer = cmp.Or(suggested, "Player")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kind == "beforeunload" || c.dialogs == maxDialogs {
		return answer
	}
	if c.dialogs < len(c.answers) {
		answer = c.answers[c.dialogs]
	}
	c.dialogs++
	// Never merged or dropped, since a tape counts them to line up its answers.
	c.pending = append(c.pending, pendingIncident{Incident: adapter.Incident{Kind: adapter.IncidentDialog, Text: clip(message), Answer: answer}})
	return answer
}

func (c *incidents) note(kind adapter.IncidentKind, text, source string) {
	c.add(adapter.Incident{Kind: kind, Text: text, Source: c.site.relative(source), Foreign: c.site.foreign(source)})
}

func (c *incidents) add(in adapter.Incident) { c.keep(pendingIncident{Incident: in}) }

// keep drops what has already happened in this step, and what is over the limit.
func (c *incidents) keep(in pendingIncident) {
	in.Text, in.Source = clip(in.Text), clip(in.Source)
	c.mu.Lock()
	defer c.mu.Unlock()
	if in.Foreign && in.Resource == adapter.ResourceScript && len(c.unreached) < maxIncidents {
		c.unreached = append(c.unreached, in.Source)
	}
	if in.Kind == adapter.IncidentBlocked && !in.Foreign && in.Resource == adapter.ResourceScript {
		c.withheld = cmp.Or(c.withheld, in.Source)
	}
	alike := 0
	for _, old := range c.pending {
		if old.Incident == in.Incident {
			return
		}
		if old.Kind == in.Kind && old.Foreign == in.Foreign {
			alike++
		}
	}
	if alike < maxIncidents {
		c.pending = append(c.pending, in)
	}
}

// revoke forgets a rejection that the game has handled after all.
func (c *incidents) revoke(exceptionID int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = slices.DeleteFunc(c.pending, func(in pendingIncident) bool { return in.exceptionID == exceptionID })
}

func (c *incidents) take() []adapter.Incident {
	c.mu.Lock()
	defer c.mu.Unlock()
	var taken []adapter.Incident
	for _, in := range c.pending {
		taken = append(taken, in.Incident)
	}
	c.pending = nil
	return taken
}

func clip(s string) string { return plain.Clip(s, maxText) }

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
	text := e.Text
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
// code. It is foreign if there is none, or if our network is the cause.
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
	in.Foreign = in.Foreign || c.causedByNetwork(text)
	return in
}

var (
	undefinedName = regexp.MustCompile(`ReferenceError: (\S+) is not defined`)
	fetchFailure  = regexp.MustCompile(`Failed to fetch|Failed to load 'http|Network Error|^Event$`)
	// tracker matches scripts that no game needs, and the names that they define.
	tracker = regexp.MustCompile(`(?i)analytics|googletag|gtag|googlesyndication|doubleclick|adsbygoogle|facebook|twitter|plausible|` +
		`statcounter|cloudflareinsights|addthis|disqus|^(_gaq?|ga|fbq|FB|twttr|dataLayer)$`)
)

// causedByNetwork reports whether an error follows from someone else's server
// being out of reach, as when an engine's script on a CDN did not load.
func (c *incidents) causedByNetwork(text string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if fetchFailure.MatchString(text) {
		return slices.ContainsFunc(c.pending, func(in pendingIncident) bool {
			return in.Foreign && (in.Kind == adapter.IncidentFailedLoad || in.Kind == adapter.IncidentBlocked)
		})
	}
	m := undefinedName.FindStringSubmatch(text)
	for _, script := range c.unreached {
		if m != nil && defines(script, m[1], c.booted) {
			c.crippled = c.crippled || !c.booted && !tracker.MatchString(script)
			return true
		}
	}
	return c.crippled
}

// defines guesses whether a script would have defined a global.
func defines(script, name string, booted bool) bool {
	if tracker.MatchString(script) {
		return tracker.MatchString(name)
	}
	return !booted || len(name) > 1 && strings.Contains(strings.ToLower(script), strings.ToLower(name)) || name == "$"
}

// mention reports whether an error since the last step has some words in it.
func (c *incidents) mention(words string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.pending, func(in pendingIncident) bool {
		return (in.Kind == adapter.IncidentError || in.Kind == adapter.IncidentConsole) && strings.Contains(in.Text, words)
	})
}

// endBoot fails if the game did not start for want of a script that we kept
// from it, or that is someone else's and out of reach.
func (c *incidents) endBoot(booted extent) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.booted = true
	if c.withheld != "" {
		return fmt.Errorf("%w that can be served at %s: it needs %s. %s", ErrNoGame, c.site.location, c.withheld, withheld)
	}
	i := slices.IndexFunc(c.unreached, func(script string) bool { return !tracker.MatchString(script) })
	if i >= 0 && !booted.Looping && (c.crippled || !booted.Text) {
		return fmt.Errorf("the game cannot start without %s, which could not be fetched from here. That is not the game's fault: "+
			"allow the network, or serve a copy with the game", c.unreached[i])
	}
	return nil
}
