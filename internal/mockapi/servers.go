package mockapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
)

// Ollama describes a local server and its one model. Sizes are in tokens.
type Ollama struct {
	Model string
	// Context is what the model gets unless a request asks for another.
	Context int
	// Largest is the most that the model can use, and Memory the most that the
	// machine can hold.
	Largest, Memory int
}

// ServeOllama starts a server that also speaks Ollama's own API, for the length
// of a test. As in Ollama, a conversation that outgrows the context loses its
// oldest messages in silence, unless the request forbids that.
func ServeOllama(tb testing.TB, o Ollama, h Handler) *Server {
	tb.Helper()
	s := Serve(tb, func(r Request) Response {
		size := min(cmp.Or(r.Context, o.Context), o.Largest)
		if r.whole && r.tokens() > size {
			return Response{Status: http.StatusBadRequest, Body: `{"error": "the input length exceeds the context length"}`}
		}
		for r.tokens() > size && len(r.Messages) > 1 {
			r.Messages = r.Messages[1:]
		}
		return h(r)
	}, o.Model)

	var loaded atomic.Int64
	get := func(pattern string, body func() object) {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, body(), false) })
	}
	get("GET /api/version", func() object { return object{"version": "0.12.0"} })
	get("POST /api/show", func() object {
		return object{"model_info": object{"general.architecture": "mock", "mock.context_length": o.Largest}}
	})
	get("GET /api/ps", func() object {
		return object{"models": []object{{"name": o.Model + ":latest", "context_length": loaded.Load()}}}
	})
	s.mux.HandleFunc("POST /api/chat", func(w http.ResponseWriter, r *http.Request) {
		var wire wireRequest
		body, err := io.ReadAll(r.Body)
		if err := errors.Join(err, json.Unmarshal(body, &wire)); err != nil {
			http.Error(w, `{"error": "invalid request"}`, http.StatusBadRequest)
			return
		}
		size := min(cmp.Or(wire.Options.Context, o.Context), o.Largest)
		if size > o.Memory {
			http.Error(w, `{"error": "model failed to load: out of memory"}`, http.StatusInternalServerError)
			return
		}
		loaded.Store(int64(size))
		if len(wire.Messages) == 0 {
			writeJSON(w, object{"done": true, "done_reason": "load"}, false)
			return
		}
		s.respond(w, r, body, writeOllama)
	})
	return s
}

func writeOllama(w http.ResponseWriter, _ Request, res Response) {
	reason := map[Stop]string{Finished: "stop", Length: "length"}[res.Stop]
	writeJSON(w, object{
		"message": object{"role": "assistant", "content": res.Text, "thinking": res.Thinking},
		"done":    true, "done_reason": reason, "prompt_eval_count": res.Usage.Input + res.Usage.Cached, "eval_count": res.Usage.Output,
	}, res.Cut)
}

// ServeLMStudio starts a server that answers an unknown path as LM Studio does,
// with an error under the status 200.
func ServeLMStudio(tb testing.TB, h Handler, models ...string) *Server {
	tb.Helper()
	s := Serve(tb, h, models...)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, object{"error": "Unexpected endpoint or method. (" + r.Method + " " + r.URL.Path + ")"}, false)
	})
	return s
}

// GeminiLimit is Gemini's answer at a rate limit: the delay is in the body and
// in no header, and only the quota's name tells a minute's from a day's.
func GeminiLimit(quota, delay string) Response {
	return Response{Status: http.StatusTooManyRequests, Body: encode([]object{{"error": object{
		"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota.",
		"details": []object{
			{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": quota}}},
			{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
		},
	}}})}
}
