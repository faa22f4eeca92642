package backend

// ErrorKind says why there is no reply.
type ErrorKind string

// The kinds of error.
const (
	ErrorEmpty     ErrorKind = "empty"     // the reply had no text
	ErrorTruncated ErrorKind = "truncated" // the reply ran into its length limit
	ErrorRefused   ErrorKind = "refused"   // the model declined to answer

	ErrorAuth        ErrorKind = "auth"        // no key or sign-in, or a rejected one
	ErrorQuota       ErrorKind = "quota"       // the account's quota is spent
	ErrorNoImages    ErrorKind = "no-images"   // the model takes no pictures
	ErrorRejected    ErrorKind = "rejected"    // the server rejects the request, as for an unknown model
	ErrorUnavailable ErrorKind = "unavailable" // nothing answered in time, even after retries
)

// Unanswered reports whether only this one message went unanswered, so that
// the conversation can go on.
func (k ErrorKind) Unanswered() bool {
	return k == ErrorEmpty || k == ErrorTruncated || k == ErrorRefused
}

// Error is a backend's failure to answer. Its text never holds a key.
type Error struct {
	Kind ErrorKind
	// Text says what happened.
	Text string
	// Fix says what the owner can do about it, if anything.
	Fix string
}

func (e *Error) Error() string {
	if e.Fix == "" {
		return e.Text
	}
	return e.Text + ": " + e.Fix
}
