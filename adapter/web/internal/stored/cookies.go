// Package stored reads and writes a game's cookies, as the values of Set-Cookie
// headers. The page's agent does the rest of its storage.
package stored

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
)

// SetCookies gives a tab cookies for the page at address. They last for the run,
// and belong to that page's host, since a game's host may differ between builds.
func SetCookies(ctx context.Context, t *chrome.Tab, address string, headers []string) error {
	for i, header := range headers {
		cookie, err := parse(header)
		if err == nil {
			cookie.URL = address
			_, err = chrome.Do(ctx, t, network.SetCookies, network.SetCookiesParams{Cookies: []*network.CookieParam{cookie}})
		}
		if err != nil {
			return fmt.Errorf("cookie %d: %w", i+1, err) // its text may be a secret
		}
	}
	return nil
}

func parse(header string) (*network.CookieParam, error) {
	// Games put JSON in cookies. A browser takes that, and net/http does not, so it gets only the attributes.
	pair, attributes, _ := strings.Cut(header, ";")
	name, value, ok := strings.Cut(pair, "=")
	if !ok {
		return nil, errors.New("write it as name=value")
	}
	c, err := http.ParseSetCookie("name=value;" + attributes)
	if err != nil {
		return nil, err
	}
	return &network.CookieParam{
		Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), Path: cmp.Or(c.Path, "/"), Secure: c.Secure, HTTPOnly: c.HttpOnly,
	}, nil
}

// Cookies returns, in order, the cookies that the page at address would be sent.
// They have no expiry, which the browser counts in real time.
func Cookies(ctx context.Context, t *chrome.Tab, address string) (headers []string, err error) {
	got, err := chrome.Do(ctx, t, network.GetCookies, network.GetCookiesParams{URLs: []string{address}})
	for _, c := range got.Cookies {
		header := fmt.Sprintf("%s=%s; Path=%s", c.Name, c.Value, c.Path)
		if c.HTTPOnly {
			header += "; HttpOnly"
		}
		if c.Secure {
			header += "; Secure"
		}
		headers = append(headers, header)
	}
	slices.Sort(headers)
	return headers, err
}
