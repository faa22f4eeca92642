package openai_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/backendtest"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/backend/openai"
	"github.com/playwitness/playwitness/internal/mockapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connect(url string) backend.ModelBackend {
	return openai.New(openai.Options{BaseURL: url + "/v1", APIKey: mockapi.Key, Model: "m"})
}

func ask(t *testing.T, b backend.ModelBackend) (backend.Reply, error) {
	t.Helper()
	return chattest.Converse(t, b).Ask(t.Context(), backend.Message{Text: "Go."})
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, chattest.Harness(t, connect))
}

func TestLongSession(t *testing.T) {
	t.Parallel()
	chattest.LongSession(t, 130, 16, 16, connect)
}

func TestBaseURLAsPeopleTypeIt(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	for _, ending := range []string{"/v1", "/v1/", "/v1//", "", "/", "/v1/chat/completions", "/v1 \r\n"} {
		reply, err := ask(t, openai.New(openai.Options{BaseURL: s.URL + ending, Model: "m"}))
		require.NoError(t, err, ending)
		assert.Equal(t, "WAIT", reply.Text)
	}
}

func TestRequestHoldsOnlyWhatEveryServerTakes(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	_, err := ask(t, openai.New(openai.Options{BaseURL: s.URL + "/v1", Model: "gpt-5"}))
	require.NoError(t, err)
	assert.JSONEq(t, `{"model": "gpt-5", "stream": false, "messages": [{"role": "system", "content": "You test a game."}, {"role": "user", "content": "Go."}]}`, s.Requests()[0].Body)
	assert.NotContains(t, s.Requests()[0].Header, "Authorization")
}

func TestKeyFromAFileWithALineEnding(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Say("WAIT")))
	_, err := ask(t, openai.New(openai.Options{BaseURL: s.URL + "/v1", Model: "m", APIKey: mockapi.Key + "\r\n"}))
	require.NoError(t, err)
	assert.Equal(t, mockapi.Key, s.Requests()[0].Key)
}

func TestStartRefuses(t *testing.T) {
	for want, opts := range map[string]openai.Options{
		"OPENAI_API_KEY":           {},
		"a character that no key":  {BaseURL: "http://127.0.0.1", APIKey: "hunter2\nhunter2"},
		"http:// or https://":      {BaseURL: "localhost:11434"},
		"give any key as the API ": {BaseURL: "http://me:hunter2@127.0.0.1/v1"},
	} {
		_, err := openai.New(opts).Start(t.Context(), backend.StartOptions{})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestModelWhenNoneIsNamed(t *testing.T) {
	at := func(models ...string) backend.ModelBackend {
		return openai.New(openai.Options{BaseURL: mockapi.Serve(t, nil, models...).URL})
	}
	assert.Equal(t, "llava", chattest.Converse(t, at("nomic-embed-text", "llava")).Player().Name)
	assert.Equal(t, "default", chattest.Converse(t, at()).Player().Name)

	_, err := at("llava", "phi").Start(t.Context(), backend.StartOptions{})
	assert.Regexp(t, `2 models \(llava, phi\).*--model`, err)
}

func TestBodiesOfOtherServers(t *testing.T) {
	t.Parallel()
	choice := func(fields string) string { return `{"choices": [{` + fields + `}]}` }
	for name, tc := range map[string]struct {
		body string
		kind backend.ErrorKind
	}{
		"the least there can be": {body: choice(`"message": {"content": "WAIT"}`)},
		"nulls":                  {body: `{"error": null, "usage": null, "choices": [{"finish_reason": null, "message": {"content": "WAIT"}}]}`},
		"a time with a fraction": {body: `{"id": 7, "created": 1798200506.5, "choices": [{"message": {"content": "WAIT"}}]}`},
		"content in parts":       {body: choice(`"message": {"content": [{"type": "text", "text": "WA"}, {"type": "text", "text": "IT"}]}`)},
		"thinking":               {body: choice(`"message": {"content": "<think>TAP: left?</think>\nWAIT"}`)},
		"thinking without end":   {choice(`"message": {"content": "<think>TAP: left"}`), backend.ErrorTruncated},
		"no content":             {choice(`"message": {"content": null}`), backend.ErrorEmpty},
		"no choice":              {`{"choices": []}`, backend.ErrorEmpty},
		"a refusal":              {choice(`"finish_reason": "stop", "message": {"refusal": "No."}`), backend.ErrorRefused},
		"an error in a reply":    {choice(`"finish_reason": "error", "message": {"content": "TAP: le"}`), backend.ErrorUnavailable},
		"another word for done":  {body: choice(`"finish_reason": "eos_token", "message": {"content": "WAIT"}`)},
		"another word for cut":   {choice(`"finish_reason": "model_length", "message": {"content": "TAP: le"}`), backend.ErrorTruncated},
		"a filter with a reason": {choice(`"finish_reason": "content_filter: OTHER", "message": {"content": "TAP: le"}`), backend.ErrorRefused},
		"an unknown ending":      {choice(`"finish_reason": "out_of_memory", "message": {"content": "TAP: le"}`), backend.ErrorUnavailable},
		"an error in a choice":   {choice(`"error": {"code": 502, "message": "Gone"}, "message": {"content": "TAP: le"}`), backend.ErrorUnavailable},
		"an error under 200":     {`{"error": {"code": 402, "message": "Out of funds"}}`, backend.ErrorQuota},
		"half a body":            {`{"choices": [{"message": {"content": "TAP: left"}}`, backend.ErrorUnavailable},
		"another API":            {`{"choices": "WAIT"}`, backend.ErrorRejected},
		"a web page":             {"<!doctype html>", backend.ErrorRejected},
		"an endless body":        {strings.Repeat(" ", 17<<20), backend.ErrorRejected},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := mockapi.Serve(t, mockapi.Script(mockapi.Response{Status: http.StatusOK, Body: tc.body}))
			opts := openai.Options{BaseURL: s.URL + "/v1", Model: "m"}
			if tc.kind == backend.ErrorUnavailable {
				opts.Timeout = 2 * time.Second // instead of every retry
			}
			reply, err := ask(t, openai.New(opts))
			if tc.kind != "" {
				chattest.Failure(t, err, tc.kind)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, backend.Reply{Text: "WAIT"}, reply)
		})
	}
}

func TestAServerThatIsNotThere(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	_, err := ask(t, connect(s.URL))
	assert.Regexp(t, "^could not reach 127.0.0.1", chattest.Failure(t, err, backend.ErrorUnavailable).Text)

	_, err = openai.New(openai.Options{BaseURL: s.URL}).Start(t.Context(), backend.StartOptions{})
	chattest.Failure(t, err, backend.ErrorUnavailable)
}

func TestAServerThatHangs(t *testing.T) {
	s := mockapi.Serve(t, mockapi.Script(mockapi.Response{Hang: true}))
	_, err := ask(t, openai.New(openai.Options{BaseURL: s.URL, Model: "m", Timeout: 50 * time.Millisecond}))
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorUnavailable).Text, "did not answer within 50ms")
}

func TestADroppedConnectionIsRetried(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, `{"choices": [{"message": {"content": "TAP: left"}}]}`)
			return
		}
		fmt.Fprint(w, `{"choices": [{"message": {"content": "WAIT"}}]}`)
	}))
	defer s.Close()
	reply, err := ask(t, connect(s.URL))
	require.NoError(t, err)
	assert.Equal(t, "WAIT", reply.Text)
}
