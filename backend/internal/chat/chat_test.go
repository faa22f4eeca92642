package chat

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/internal/chat/chattest"
	"github.com/playwitness/playwitness/internal/mockapi"
)

// driverFunc is a driver that only sends.
type driverFunc func(context.Context, Request) (backend.Reply, error)

func (f driverFunc) Send(ctx context.Context, r Request) (backend.Reply, error) { return f(ctx, r) }
func (driverFunc) Model() string                                                { return "m" }
func (driverFunc) Close() error                                                 { return nil }

// failing asks once of a driver that always returns f, and gives the times of the attempts.
func failing(t *testing.T, cfg Config, f error) (at []time.Duration, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err = New(driverFunc(func(context.Context, Request) (backend.Reply, error) {
			at = append(at, time.Since(start))
			return backend.Reply{}, f
		}), cfg).Ask(t.Context(), backend.Message{Text: "Go."})
	})
	return at, err
}

func TestBackoffDoublesAndEnds(t *testing.T) {
	at, err := failing(t, Config{Peer: "host"}, &Failure{Status: 503})
	assert.EqualError(t, err, "host gave no answer (HTTP 503, Service Unavailable, after 6 tries): try again later")
	require.Len(t, at, 6)
	for i, want := range []float64{0.5, 1, 2, 4, 8} {
		assert.InEpsilon(t, want, (at[i+1] - at[i]).Seconds(), 0.21)
	}
}

func TestRetryAfterIsHonouredWithinTheDeadline(t *testing.T) {
	const s = time.Second
	at, err := failing(t, Config{Timeout: 100 * s}, &Failure{Status: 429, RetryAfter: 40 * s})
	assert.Equal(t, []time.Duration{0, 40 * s, 80 * s}, at)
	assert.Contains(t, chattest.Failure(t, err, backend.ErrorUnavailable).Text, "HTTP 429")

	for _, f := range []*Failure{{Status: 429, RetryAfter: 61 * s}, {Status: 503, Retried: true}} {
		at, _ = failing(t, Config{}, f)
		assert.Len(t, at, 1)
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		_, err := New(driverFunc(func(context.Context, Request) (backend.Reply, error) {
			return backend.Reply{}, &Failure{Status: 429, RetryAfter: time.Minute}
		}), Config{}).Ask(ctx, backend.Message{Text: "Go."})
		assert.Error(t, err)
		assert.LessOrEqual(t, time.Since(start), time.Second)
	})
}

func TestRetryAfterForms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, want := range map[string]time.Duration{
			"2": 2 * time.Second, "0.5": 500 * time.Millisecond, "": 0, "soon": 0, "-1": 0, "NaN": 0, "1e99": 365 * 24 * time.Hour,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			assert.Equal(t, want, retryAfter(http.Header{"Retry-After": {value}}), value)
		}
		assert.Equal(t, 20*time.Millisecond, retryAfter(http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"20"}}))
	})
}

func TestWhatProvidersSay(t *testing.T) {
	says := func(message string) string { return `{"error": {"message": "` + message + `"}}` }
	for _, tc := range []struct {
		status int
		body   string
		want   cause
	}{
		{401, "", badKey},
		{403, "<html>Forbidden</html>", badKey},
		{400, `[{"error": {"code": 400, "message": "API key not valid."}}]`, badKey},
		{429, `{"error": {"message": "No.", "code": "insufficient_quota"}}`, noQuota},
		{429, says("You exceeded your current quota, please check your plan."), noQuota},
		{400, says("Your credit balance is too low"), noQuota},
		{402, "", noQuota},
		{429, says("You exceeded your current quota. Please retry in 21.5s."), passing},
		{429, says("Rate limit reached. Add a payment method at https://example.com/account/billing"), passing},
		{429, says("You hit your rate limit."), passing},
		{529, `{"type": "error", "error": {"type": "overloaded_error"}}`, passing},
		{502, "<html>Bad Gateway</html>", passing},
		{500, says("image input is not supported - hint: you may need to provide the mmproj"), noImages},
		{500, `{"error": "this model is missing data required for image input"}`, noImages},
		{400, says("Invalid content type. image_url is only supported by certain models."), noImages},
		{400, `{"object": "error", "message": "phi is not a multimodal model"}`, noImages},
		{400, says("Model does not support images."), noImages},
		{404, says("No endpoints found that support image input"), noImages},
		{400, says("At most 0 image(s) may be provided in one prompt."), noImages},
		{400, says("At most 4 image(s) may be provided in one prompt."), tooLarge},
		{400, says("This model supports at most 10 images"), tooLarge},
		{400, says("prompt is too long: 210000 tokens > 200000 maximum"), tooLarge},
		{400, `{"error": {"message": "No.", "code": "context_length_exceeded"}}`, tooLarge},
		{413, "", tooLarge},
		{404, says("model 'x' not found"), notFound},
		{400, says("Unknown field"), rejected},
	} {
		err := inspect(&url.URL{}, &http.Response{StatusCode: tc.status}, []byte(tc.body), false)
		assert.Equal(t, tc.want, causeOf(err), "%d %s", tc.status, tc.body)
	}
}

func TestErrorsAreShortPlainAndWithoutKeys(t *testing.T) {
	cfg := Config{Keys: []string{"", "my-own-secret-key"}}
	for _, message := range []string{
		"bad key my-own-secret-key\x1b[2J\nerror: forged",
		strings.Repeat("x", maxQuote-22) + "my-own-secret-key",
		"a stored key: sk-ant-my-own-0123456789abcdef, and a token: eyJmy-own-0123.abcdefghij.klm",
		strings.Repeat("long ", 10_000),
	} {
		_, err := failing(t, cfg, &Failure{Status: 401, Message: message})
		assert.NotRegexp(t, "my-own|\x1b|\n", err.Error())
		assert.Less(t, len(err.Error()), 600)
	}
}

func TestOnlyARealKeyIsRemovedFromAReply(t *testing.T) {
	conv := New(driverFunc(func(context.Context, Request) (backend.Reply, error) {
		return backend.Reply{Text: "I test my-own-secret-key"}, nil
	}), Config{Keys: []string{"test", "my-own-secret-key"}})
	reply, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
	require.NoError(t, err)
	assert.Equal(t, "I test [key]", reply.Text)
}

func TestWarningWhenPromptTokensStopGrowing(t *testing.T) {
	for name, tc := range map[string]struct{ counts, warnedAt []int }{
		"growing":       {counts: []int{900, 1800, 2700, 3600}},
		"never counted": {counts: []int{0, 0, 0, 0}},
		"one dip":       {counts: []int{900, 3600, 2700, 3600}},
		"flat":          {[]int{900, 4096, 4096, 4096, 4096, 4096}, []int{3}},
		"wavering":      {[]int{3000, 3900, 3700, 4000, 3800, 3600}, []int{4}},
	} {
		var count int
		conv := New(driverFunc(func(context.Context, Request) (backend.Reply, error) {
			return backend.Reply{Text: "WAIT", Usage: backend.Usage{Input: count % 1000, Cached: count / 1000 * 1000}}, nil
		}), Config{})
		var warnedAt []int
		for i := range tc.counts {
			count = tc.counts[i]
			reply, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
			require.NoError(t, err)
			if len(reply.Warnings) > 0 {
				assert.Contains(t, reply.Warnings[0], "dropping the briefing")
				warnedAt = append(warnedAt, i)
			}
		}
		assert.Equal(t, tc.warnedAt, warnedAt, name)
	}
}

func TestBilledRetriesAreNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		conv := New(driverFunc(func(_ context.Context, r Request) (backend.Reply, error) {
			reply := backend.Reply{Text: "WAIT", Usage: backend.Usage{Input: 1000 + 10*len(r.Past)}}
			if tries++; tries%3 == 0 {
				return reply, &Failure{Status: 503}
			}
			return reply, nil
		}), Config{})
		for range 8 {
			reply, err := conv.Ask(t.Context(), backend.Message{Text: "Go."})
			require.NoError(t, err)
			assert.Empty(t, reply.Warnings)
		}
	})
}

func TestAServersOwnLimitOnPicturesIsLearned(t *testing.T) {
	for _, limit := range []int{1, 4} {
		var refused int
		var warnings []string
		conv := New(driverFunc(func(_ context.Context, r Request) (backend.Reply, error) {
			n := len(images(r.Retold()))
			if n > limit {
				refused++
				return backend.Reply{}, &Failure{Status: 400, Message: "Too many images."}
			}
			return backend.Reply{Text: "WAIT", Usage: backend.Usage{Input: 700*n + 10*len(r.Past)}}, nil
		}), Config{})
		for n := range 20 {
			reply, err := conv.Ask(t.Context(), chattest.Turn(t, n, 4, 4))
			require.NoError(t, err)
			warnings = append(warnings, reply.Warnings...)
		}
		assert.Equal(t, 1, refused)
		require.Len(t, warnings, 1, "fewer prompt tokens are our own doing here")
		assert.Contains(t, warnings[0], "no longer saw the oldest pictures")
	}
}

func TestTooLargeWithNothingToSpare(t *testing.T) {
	at, err := failing(t, Config{}, &Failure{Status: 413})
	assert.Len(t, at, 1)
	chattest.Failure(t, err, backend.ErrorRejected)
}

func TestMessagesThatCannotBeSent(t *testing.T) {
	whole := chattest.Turn(t, 1, 64, 64).Pictures[0].PNG
	for want, m := range map[string]backend.Message{
		"neither text nor a picture": {Text: " \n"},
		"Picture 3 cannot be sent":   {Text: "Go.", Pictures: []backend.Picture{{Label: "Picture 3", PNG: bytes.Clone(whole[:len(whole)/2])}}},
	} {
		_, err := New(driverFunc(nil), Config{}).Ask(t.Context(), m)
		assert.ErrorContains(t, err, want)
	}
}

func TestGeminiSaysInTheBodyHowLongToWait(t *testing.T) {
	read := func(r mockapi.Response) error {
		return inspect(&url.URL{}, &http.Response{StatusCode: r.Status}, []byte(r.Body), false)
	}
	at, err := failing(t, Config{Timeout: time.Minute}, read(mockapi.GeminiLimit("GenerateRequestsPerMinutePerProjectPerModel", "38s")))
	assert.Equal(t, []time.Duration{0, 38 * time.Second}, at)
	chattest.Failure(t, err, backend.ErrorUnavailable)

	at, err = failing(t, Config{}, read(mockapi.GeminiLimit("GenerateRequestsPerDayPerProjectPerModel", "3s")))
	assert.Len(t, at, 1)
	chattest.Failure(t, err, backend.ErrorQuota)
}

func TestARefusedMessageDoesNotSpoilTheLaterOnes(t *testing.T) {
	for name, tc := range map[string]struct {
		next     backend.Message
		refusals int
	}{
		"a new picture":    {chattest.Turn(t, 3, 4, 4), 1},
		"another question": {backend.Message{Kind: backend.AskSaw, Text: "What did you see?"}, 1},
		"a follow-up":      {backend.Message{Kind: backend.AskTurn, Text: "The screen is the same."}, 2},
	} {
		var last Request
		conv := New(driverFunc(func(_ context.Context, r Request) (backend.Reply, error) {
			last = r
			if slices.Contains(r.Retold(), Part{Text: "This is turn 2."}) {
				return backend.Reply{}, Unanswered(backend.ErrorRefused)
			}
			return backend.Reply{Text: "WAIT"}, nil
		}), Config{})
		var warnings []string
		refusals, startedOver := 0, false
		for _, m := range []backend.Message{chattest.Turn(t, 1, 4, 4), chattest.Turn(t, 2, 4, 4), tc.next, tc.next, tc.next} {
			reply, err := conv.Ask(t.Context(), m)
			if err != nil {
				refusals++
			}
			warnings, startedOver = append(warnings, reply.Warnings...), startedOver || last.StartOver
		}
		assert.Equal(t, tc.refusals, refusals, name)
		assert.True(t, startedOver, "%s: a CLI has to forget it too", name)
		assert.Contains(t, last.Retold(), Part{Text: "This is turn 1."}, name)
		assert.Contains(t, last.Retold(), Part{Text: withdrawn}, name)
		assert.Len(t, warnings, 1, name)
	}
}

func TestAHugeResponseIsNotWorkedThrough(t *testing.T) {
	for name, tc := range map[string]struct {
		response mockapi.Response
		want     string
	}{
		"an error":           {mockapi.Response{Status: 400, Body: strings.Repeat("not ", 12_000_000)}, "HTTP 400, not not"},
		"an error under 200": {mockapi.Response{Status: 200, Body: `{"error": "` + strings.Repeat("not ", 1_000_000) + `invalid api key"}`}, "gave no answer"},
		"many values":        {mockapi.Response{Status: 200, Body: `{"choices": [` + strings.Repeat("{},", 1_000_000) + `{}]}`}, "more than 200000 values"},
	} {
		s := mockapi.Serve(t, mockapi.Script(tc.response))
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/messages", strings.NewReader(`{"messages": [{"role": "user", "content": "Go."}]}`))
		require.NoError(t, err)
		_, err = NewClient().Do(req) //nolint:bodyclose // there is none beside an error
		if f, ok := errors.AsType[*Failure](err); ok && f.Status != 0 {
			assert.LessOrEqual(t, len(f.Message), maxErrorBody, name)
		}
		assert.ErrorContains(t, Config{}.Explain(t.Context(), err), tc.want, name)
	}
	_, err := New(driverFunc(func(context.Context, Request) (backend.Reply, error) {
		return backend.Reply{Text: strings.Repeat("a", maxReply+1)}, nil
	}), Config{}).Ask(t.Context(), backend.Message{Text: "Go."})
	chattest.Failure(t, err, backend.ErrorTruncated)
}
