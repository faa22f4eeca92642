package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/internal/plain"
)

const (
	// A key shorter than minKey cannot be told from other text, so it is never
	// removed. One shorter than minSecret is a placeholder such as "test". It is
	// removed from errors, but not from replies, where it may be an ordinary word.
	minKey    = 4
	minSecret = 12
	redacted  = "[key]"
	// maxQuote bounds, in characters, what an error repeats of a provider's words.
	maxQuote = 500
	// maxExcerpt bounds, in bytes, how much of those words is searched.
	maxExcerpt = 8 << 10
)

// Failure is an error as a provider reported it.
type Failure struct {
	// Status is the HTTP status, or zero.
	Status int
	// Code is the provider's name for the error, if it has one.
	Code    string
	Message string
	// RetryAfter is how long the provider asked us to wait.
	RetryAfter time.Duration
	// Retried says that the driver's peer has made the retries already.
	Retried bool

	limit rateLimit
}

// rateLimit is the kind of limit that an error's body names, if it names one.
type rateLimit int

const (
	shortLimit rateLimit = iota + 1
	dailyLimit
)

func (f *Failure) Error() string {
	text := cmp.Or(f.Message, f.Code, http.StatusText(f.Status), "no reason given")
	if f.Status != 0 {
		text = fmt.Sprintf("HTTP %d, %s", f.Status, text)
	}
	if f.RetryAfter > maxRetryAfter {
		text += fmt.Sprintf("; it asks to wait %s", f.RetryAfter.Round(time.Second))
	}
	return text
}

// Unanswered returns the error for a reply that is empty, truncated or refused.
func Unanswered(kind backend.ErrorKind) *backend.Error {
	return &backend.Error{Kind: kind, Text: map[backend.ErrorKind]string{
		backend.ErrorEmpty:     "the model's reply was empty",
		backend.ErrorTruncated: "the model's reply ran into its length limit",
		backend.ErrorRefused:   "the model declined to answer",
	}[kind]}
}

// cause is what an error means for the next step.
type cause int

const (
	settled cause = iota // no error, or one that is already explained
	passing              // worth another try
	timedOut
	badKey
	noQuota
	noImages
	tooLarge
	notFound
	rejected
)

// Providers agree on no status for these: a model without vision is a 400, a
// 404 or a 500, and a spent quota a 400, a 402 or the same 429 as a rate limit.
var (
	saysNoImages = regexp.MustCompile(`(?i)` +
		`(not|n't|cannot|that) (\w+ )?(support|accept|take)s? (\w+ )?(image|vision|multi-?modal)|` +
		`(images?|image_url|vision|multi-?modal)\W? (\w+ ){0,3}(not|only) (supported|enabled)|` +
		`not an? (multi-?modal|vision)|required for image input|unknown variant .image_url|at most 0 image`)
	saysNoQuota = regexp.MustCompile(`(?i)insufficient.(quota|credit|balance)|credit balance|billing_|current quota|(usage|spend|session|weekly).?limit`)
	saysLater   = regexp.MustCompile(`(?i)retry in \d`) // Gemini calls its rate limit a quota
	saysBadKey  = regexp.MustCompile(`(?i)authentication_|^ ?unauthorized|api.key.(not.valid|invalid)|invalid.api.key`)
	saysLarge   = regexp.MustCompile(`(?i)context.?(length|size|window)|prompt is too long|request.too.large|` +
		`at most \d+ image|too many (images|media)|too much media|(maximum|max) (\w+ ){0,3}images`)
)

// Retryable reports whether a short wait may mend err.
func Retryable(err error) bool {
	var f *Failure
	return causeOf(err) == passing && (!errors.As(err, &f) || f.RetryAfter <= maxRetryAfter)
}

func causeOf(err error) cause {
	var f *Failure
	var explained *backend.Error
	switch {
	case err == nil, errors.As(err, &explained):
		return settled
	case errors.Is(err, context.DeadlineExceeded):
		return timedOut
	case errors.As(err, &f):
		return f.cause()
	}
	return passing
}

func (f *Failure) cause() cause {
	said := excerpt(f.Code) + " " + excerpt(f.Message)
	later := f.limit == shortLimit || saysLater.MatchString(said)
	switch {
	case f.Status == http.StatusUnauthorized, saysBadKey.MatchString(said):
		return badKey
	case saysNoImages.MatchString(said):
		return noImages
	case f.Status == http.StatusPaymentRequired, f.limit == dailyLimit, saysNoQuota.MatchString(said) && !later:
		return noQuota
	case f.Status == http.StatusRequestEntityTooLarge, saysLarge.MatchString(said):
		return tooLarge
	}
	switch f.Status {
	case http.StatusForbidden:
		return badKey
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return notFound
	case 0, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return passing
	}
	if f.Status >= http.StatusInternalServerError {
		return passing
	}
	return rejected
}

// Explain turns what a driver returned into a *backend.Error that names the
// fix and holds no key. If the caller's context has ended, it returns that.
func (c Config) Explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var explained *backend.Error
	if errors.As(err, &explained) {
		return &backend.Error{Kind: explained.Kind, Text: c.quote(explained.Text), Fix: c.quote(explained.Fix)}
	}
	explain := func(kind backend.ErrorKind, what, fix string) error {
		return &backend.Error{Kind: kind, Text: fmt.Sprintf("%s %s (%s)", c.Peer, what, c.quote(err.Error())), Fix: fix}
	}
	switch causeOf(err) {
	case timedOut:
		text := fmt.Sprintf("%s did not answer within %s", c.Peer, cmp.Or(c.Timeout, DefaultTimeout))
		return &backend.Error{Kind: backend.ErrorUnavailable, Text: text, Fix: "try again later, or allow a slow model more time"}
	case badKey:
		return explain(backend.ErrorAuth, "refused access", c.AuthFix)
	case noQuota:
		return explain(backend.ErrorQuota, "says that the quota is spent", "add credit, wait for the limit to reset, or choose another backend")
	case noImages:
		return explain(backend.ErrorNoImages, "says that the model takes no pictures", "name a vision model with --model")
	case tooLarge:
		return explain(backend.ErrorRejected, "finds the conversation too large", "give the model a larger context, or play fewer turns")
	case notFound:
		return explain(backend.ErrorRejected, "has no such model or endpoint", "check --model, and --base-url if there is one")
	case rejected:
		return explain(backend.ErrorRejected, "rejected the request", "check --model, and --base-url if there is one")
	default:
		return explain(backend.ErrorUnavailable, "gave no answer", "try again later")
	}
}

// keyShaped matches the keys and tokens that a CLI has stored, which we never
// see unless a server repeats them.
var keyShaped = regexp.MustCompile(`\b(sk-[\w-]{16,}|eyJ[\w-]{8,}\.[\w.-]{8,})`)

// quote makes a provider's words short, plain and free of keys. It removes the
// keys before it shortens the text, or half of a key could remain.
func (c Config) quote(s string) string {
	s = plain.Line(excerpt(c.redact(s, minKey)))
	// Removing control characters may have joined the two halves of a key.
	s = keyShaped.ReplaceAllLiteralString(c.redact(s, minKey), redacted)
	return plain.Clip(s, maxQuote)
}

// excerpt returns the start of a provider's words. The patterns above take
// seconds for each megabyte, and no deadline interrupts them.
func excerpt(s string) string { return s[:min(len(s), maxExcerpt)] }

// redact removes the keys that have at least the given length.
func (c Config) redact(s string, shortest int) string {
	for _, key := range c.Keys {
		if len(key) >= shortest {
			s = strings.ReplaceAll(s, key, redacted)
		}
	}
	return s
}
