package web

import (
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/playwitness/playwitness/adapter/web/internal/agent"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

// workers installs the agent in each worker that a run starts, before the
// worker's own script. From there on internal/agent/time/workers.js steps it.
type workers struct {
	tab    *chrome.Tab
	script string // the agent's source
	// hadServiceWorker is set once a service worker has run. One can outlive
	// its page, and write to storage after that has been wiped.
	hadServiceWorker atomic.Bool
}

// pauseNewWorkers makes the browser attach to each worker, and keep it from
// starting until it is told to.
func pauseNewWorkers() target.SetAutoAttachParams {
	return target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true),
		Filter: target.Filter{{Type: "worker"}, {Type: "service_worker"}},
	}
}

func watchWorkers(t *chrome.Tab, script string) *workers {
	w := &workers{tab: t, script: script}
	chrome.On(t, target.AttachedToTarget, w.start)
	chrome.OnFrom(t, debugger.Paused, func(worker target.SessionID, _ debugger.EventPaused) { w.install(worker) })
	return w
}

// start lets a new worker run as far as its first statement. Until then it
// lacks most of its globals, so the agent cannot be installed yet.
//
// The commands here and in install fail only if the worker has already ended.
func (w *workers) start(e target.EventAttachedToTarget) {
	worker := e.SessionID
	switch e.TargetInfo.Type {
	case "service_worker":
		w.hadServiceWorker.Store(true)
	case "worker":
		chrome.PostTo(w.tab, worker, target.SetAutoAttach, pauseNewWorkers())
		chrome.PostTo(w.tab, worker, runtime.Enable, cdp.Empty{}) // to hear of its errors
		chrome.PostTo(w.tab, worker, debugger.Enable, debugger.EnableParams{})
		chrome.PostTo(w.tab, worker, debugger.SetInstrumentationBreakpoint, debugger.SetInstrumentationBreakpointParams{Instrumentation: "beforeScriptExecution"})
	}
	chrome.PostTo(w.tab, worker, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// install gives a worker its agent. Switching the debugger off lets it go on at full speed.
func (w *workers) install(worker target.SessionID) {
	chrome.PostTo(w.tab, worker, runtime.Evaluate, runtime.EvaluateParams{Expression: w.script + agent.WorkerStarter, DisableBreaks: new(true)})
	chrome.PostTo(w.tab, worker, debugger.Disable, cdp.Empty{})
}
