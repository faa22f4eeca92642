package launch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	pollInterval = 50 * time.Millisecond
	dialTimeout  = time.Second
)

func freePort() (int, error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// checkFree fails if something already listens at target, since that would be
// tested in place of the game.
func checkFree(ctx context.Context, target *url.URL) error {
	if err := knock(ctx, target); err != nil {
		return ctx.Err()
	}
	return &Error{
		Kind: ErrorPortTaken,
		Text: fmt.Sprintf("the port of %s is already taken by another server: stop it, or use ${port} in the start command and the URL", target.Redacted()),
	}
}

// knock connects to the target's port and hangs up.
func knock(ctx context.Context, target *url.URL) error {
	address := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), target.Scheme))
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// await polls the URL until it answers, the start command exits or time is up.
func (s *Server) await(ctx context.Context, target *url.URL, timeout time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		unready := ask(limited, target)
		if err := cmp.Or(ctx.Err(), s.Err()); err != nil || unready == nil {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-limited.Done():
			return cmp.Or[error](ctx.Err(), s.start.failure(ErrorTimeout,
				"%s did not answer within %v of `%s` (%v): check that the command serves that URL",
				s.URL, timeout, s.start.line, unready))
		}
	}
}

// ask returns nil once a server is up. What it serves is for the adapter to judge.
func ask(ctx context.Context, target *url.URL) error {
	if target.Scheme == "tcp" {
		return knock(ctx, target)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	// A bare transport uses no proxy and follows no redirect.
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil
	}
	if err != nil {
		return err
	}
	switch resp.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		err = errors.New(resp.Status)
	}
	return errors.Join(err, resp.Body.Close())
}
