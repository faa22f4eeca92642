// Package mockapi is a model provider on loopback, for tests.
//
// One [Server] speaks OpenAI's chat completions, Anthropic's messages and the
// responses API that Codex uses, chosen by the request's path. Like the real
// ones, it rejects blank messages, too many pictures and too large a request.
// [ServeOllama], [ServeLMStudio] and [GeminiLimit] add the habits of those servers.
package mockapi

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Key is a key for tests. No provider's keys look like it, so it is removed
// from an error only by a backend that knows it.
const Key = "dummy-0123456789abcdef"

// Usage counts a call's tokens. Input leaves out those that were cached.
type Usage struct{ Input, Cached, Output int }

// Stop says why the model stopped writing.
type Stop int

// The reasons to stop.
const (
	Finished Stop = iota
	Length        // it ran into the limit on a reply's length
	Refusal
)

// Response is what the server does with one request.
type Response struct {
	Text string
	Stop Stop
	// Thinking precedes the text, in the two APIs that have a place for it.
	Thinking string
	// Tool is a tool to call in place of any text, with Arguments as JSON.
	Tool, Arguments string
	// Usage is what to report. It defaults to a count that grows with the request.
	Usage *Usage

	// Status, if set, is sent with Body in place of a reply.
	Status int
	Body   string
	Header http.Header
	// Cut ends the response after the text and before the reason to stop.
	Cut bool
	// Hang sends nothing until the client goes away.
	Hang bool
}

// Say is a whole reply.
func Say(text string) Response { return Response{Text: text} }

// Fail is an error in the shape that both providers use.
func Fail(status int, code, message string) Response {
	body := object{"type": "error", "error": object{"type": code, "code": code, "message": message}}
	return Response{Status: status, Body: encode(body)}
}

// RetryAfter returns r with that header.
func (r Response) RetryAfter(value string) Response {
	r.Header = http.Header{"Retry-After": {value}}
	return r
}

// Handler answers a request for a reply. It may be called concurrently.
type Handler func(Request) Response

// Script gives the responses in order, and then repeats the last.
func Script(responses ...Response) Handler {
	var mu sync.Mutex
	return func(Request) Response {
		mu.Lock()
		defer mu.Unlock()
		next := responses[0]
		if len(responses) > 1 {
			responses = responses[1:]
		}
		return next
	}
}

// Server is a running mock. Its base URL is URL for Anthropic's clients, and
// URL + "/v1" for OpenAI's.
type Server struct {
	URL string

	http    *httptest.Server
	mux     *http.ServeMux
	handler Handler
	models  []string

	mu       sync.Mutex
	requests []Request
	images   map[string][]byte // by their base64, since every request repeats them
}

// Start starts a server. It lists the given models, and without any it has no
// such endpoint.
func Start(h Handler, models ...string) *Server {
	mux := http.NewServeMux()
	s := &Server{mux: mux, handler: h, models: models, images: map[string][]byte{}}
	mux.Handle("POST /v1/chat/completions", s.endpoint(writeChat))
	mux.Handle("POST /v1/messages", s.endpoint(writeMessage))
	mux.Handle("POST /v1/responses", s.endpoint(writeResponse))
	mux.HandleFunc("GET /v1/responses", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUpgradeRequired) // Codex then gives up on a WebSocket
	})
	if len(models) > 0 {
		mux.HandleFunc("GET /v1/models", s.listModels)
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Serve starts a server for the length of a test.
func Serve(tb testing.TB, h Handler, models ...string) *Server {
	tb.Helper()
	s := Start(h, models...)
	tb.Cleanup(s.Close)
	return s
}

// Requests returns the requests for a reply so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Close drops the connections and stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

func (s *Server) listModels(w http.ResponseWriter, _ *http.Request) {
	var list []object
	for _, id := range s.models {
		list = append(list, object{"id": id, "object": "model"})
	}
	writeJSON(w, object{"object": "list", "data": list}, false)
}

// A writer sends a reply in the form of one API.
type writer func(http.ResponseWriter, Request, Response)

func (s *Server) endpoint(write writer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// An error means that the client has gone.
		if body, err := io.ReadAll(r.Body); err == nil {
			s.respond(w, r, body, write)
		}
	}
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, body []byte, write writer) {
	req, res := s.answer(r, body)
	maps.Copy(w.Header(), res.Header)
	switch {
	case res.Hang:
		<-r.Context().Done()
	case res.Status != 0:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(res.Status)
		fmt.Fprint(w, res.Body)
	default:
		write(w, req, res)
	}
}

func (s *Server) answer(r *http.Request, body []byte) (Request, Response) {
	req, err := s.record(r, body)
	if err != nil {
		return req, Fail(http.StatusBadRequest, "invalid_request_error", err.Error())
	}
	res := s.handler(req)
	if res.Usage == nil {
		res.Usage = &Usage{Input: req.tokens(), Output: len(res.Text)/4 + 1}
	}
	return req, res
}

type object = map[string]any

func encode(v any) string {
	var b strings.Builder
	if err := json.NewEncoder(&b).Encode(v); err != nil {
		panic(err) // only literals of this package are encoded
	}
	return strings.TrimSpace(b.String())
}
