package chat

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
)

// Parsing cannot be interrupted at a deadline, so these bound what is parsed.
const (
	maxResponse  = 16 << 20 // bytes, far above the longest reply
	maxErrorBody = 64 << 10 // bytes; the rest of an error is not read
	maxValues    = 200_000  // JSON values, far above the longest list of models
)

// ParseBaseURL reads a server's address as people type it, and returns it
// without a trailing slash and without the endings given.
func ParseBaseURL(raw string, endings ...string) (*url.URL, error) {
	// The errors don't repeat the URL, since it may hold a secret.
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the base URL is not an http:// or https:// address, such as http://localhost:11434/v1")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the base URL has a user, a query or a fragment: end it after the path, and give any key as the API key")
	}
	u.Host = strings.ToLower(u.Host)
	u.Path = strings.TrimRight(u.Path, "/")
	for _, ending := range endings {
		u.Path = strings.TrimSuffix(u.Path, ending)
	}
	return u, nil
}

// CleanKey removes the white space that files and shells leave around a key,
// and refuses what cannot be one. The error names the key by its variable.
func CleanKey(key, variable string) (string, error) {
	key = strings.TrimSpace(key)
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", &backend.Error{Kind: backend.ErrorAuth, Text: "the API key holds a space or a character that no key has", Fix: "check " + variable}
	}
	return key, nil
}

// Client is the HTTP client under the SDKs. It returns only a whole JSON body
// that is no error, so failures mean the same under every SDK. It follows no
// redirect, which could take the key to another server.
type Client struct {
	transport *http.Transport
	reached   bool
}

// NewClient returns a client with connections of its own, for one conversation.
func NewClient() *Client {
	return &Client{transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}}
}

// Close closes the connections.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

// Do sends a request and reads the response.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	res, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, c.unreached(req, err)
	}
	c.reached = true
	limit := int64(maxResponse + 1)
	if res.StatusCode >= http.StatusMultipleChoices {
		limit = maxErrorBody
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, limit))
	if err := errors.Join(err, res.Body.Close()); err != nil && res.StatusCode == http.StatusOK {
		return nil, fmt.Errorf("the response was cut: %w", err)
	}
	if err := inspect(req.URL, res, bytes.TrimSpace(body), len(body) > maxResponse); err != nil {
		return nil, err
	}
	res.Header.Set("Content-Type", "application/json")
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, nil
}

// unreached turns a failure to connect into an error that is not retried. A
// server that has never answered is more likely at a wrong address than about to
// start. One that has answered before is worth another try.
func (c *Client) unreached(req *http.Request, err error) error {
	if c.reached || req.Context().Err() != nil || !failedToConnect(err) {
		return err
	}
	return &backend.Error{
		Kind: backend.ErrorUnavailable,
		Text: fmt.Sprintf("could not reach %s (%v)", req.URL.Host, err),
		Fix:  "check the network, and that the server is running at that address",
	}
}

func failedToConnect(err error) bool {
	var op *net.OpError
	var certificate *tls.CertificateVerificationError
	var notTLS tls.RecordHeaderError
	return errors.As(err, &op) && op.Op == "dial" || errors.As(err, &certificate) || errors.As(err, &notTLS)
}

// inspect returns the error that a response stands for, or nil if it is one to parse.
func inspect(at *url.URL, res *http.Response, body []byte, oversize bool) error {
	notAnAPI := func(what string) error {
		return &backend.Error{Kind: backend.ErrorRejected, Text: fmt.Sprintf("%s answered with %s", at, what), Fix: "check --base-url"}
	}
	switch {
	case res.StatusCode >= http.StatusBadRequest:
		f, _ := readFailure(body)
		f.Status, f.RetryAfter = res.StatusCode, cmp.Or(retryAfter(res.Header), f.RetryAfter)
		return f
	case res.StatusCode >= http.StatusMultipleChoices:
		return notAnAPI("a redirect to " + res.Header.Get("Location"))
	case oversize:
		return notAnAPI(fmt.Sprintf("more than %d MiB", maxResponse>>20))
	case bytes.Count(body, []byte(",")) > maxValues:
		return notAnAPI(fmt.Sprintf("more than %d values", maxValues))
	}
	switch f, isError := readFailure(body); {
	case isError && strings.HasPrefix(f.Message, "Unexpected endpoint"):
		f.Status = http.StatusNotFound // which LM Studio sends as 200
		return f
	case isError:
		return f
	case len(body) > 0 && body[0] != '{':
		return notAnAPI("something other than a JSON object")
	case !json.Valid(body):
		return errors.New("the response was cut")
	}
	return nil
}

// ReadFailure reads the body of a provider's error response.
func ReadFailure(body string) *Failure {
	f, _ := readFailure([]byte(body[:min(len(body), maxErrorBody)]))
	return f
}

// readFailure reads an error from the body's "error" member, and reports whether
// there is one. If there is none, the whole body is the message.
func readFailure(body []byte) (f *Failure, isError bool) {
	var envelope struct {
		Error   any
		Choices []struct{ Error any } // where a router puts its provider's
	}
	inner := bytes.Trim(body, "[] \r\n") // Gemini wraps the object in a list
	if err := json.Unmarshal(inner, &envelope); err == nil {
		if envelope.Error == nil && len(envelope.Choices) > 0 {
			envelope.Error = envelope.Choices[0].Error
		}
		switch e := envelope.Error.(type) {
		case string:
			return &Failure{Message: e}, e != ""
		case map[string]any:
			message, _ := e["message"].(string)
			code, _ := e["code"].(string)
			kind, _ := e["type"].(string)
			status, _ := e["code"].(float64)
			f := &Failure{Status: int(status), Code: strings.TrimSpace(kind + " " + code), Message: cmp.Or(message, string(body))}
			f.readGeminiLimit(excerpt(string(body)))
			return f, len(e) > 0
		}
	}
	if bytes.HasPrefix(body, []byte("<")) {
		return &Failure{}, false // a proxy's page, which says no more than its status
	}
	return &Failure{Message: string(body)}, false
}

var (
	geminiDelay = regexp.MustCompile(`(?:"retryDelay":\s*"|[Rr]etry in )([\d.]+m?s)\b`)
	geminiDaily = regexp.MustCompile(`"quotaId":\s*"[^"]*PerDay`)
)

// readGeminiLimit reads what Gemini says of a rate limit in the body, where
// other providers use a header. It gives the delay twice, once rounded down. It
// may give a short one for a day's quota too, which no short wait will mend.
func (f *Failure) readGeminiLimit(body string) {
	if geminiDaily.MatchString(body) {
		f.limit = dailyLimit
		return
	}
	for _, m := range geminiDelay.FindAllStringSubmatch(body, -1) {
		if delay, err := time.ParseDuration(m[1]); err == nil {
			f.limit, f.RetryAfter = shortLimit, max(f.RetryAfter, delay)
		}
	}
}

// retryAfter reads the header in its three forms: milliseconds, seconds, a date.
func retryAfter(h http.Header) time.Duration {
	const year = 365 * 24 * 60 * 60 // keeps any number within a Duration
	seconds, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64)
	seconds /= 1000
	if err != nil {
		seconds, err = strconv.ParseFloat(h.Get("Retry-After"), 64)
	}
	if err == nil && seconds > 0 {
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}
