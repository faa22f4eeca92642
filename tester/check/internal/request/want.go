// Package request keeps the requests that a game makes, and tells whether one
// carries the values that a checklist expects.
package request

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/internal/match"
)

// Want has the same fields as check.ExpectRequests, which documents them.
type Want struct {
	URL, Method, Contains string
	Query, Header, JSON   map[string]string
}

// Matches reports whether the request is one of those that w is about.
func (w Want) Matches(req adapter.Request) bool {
	return (w.Method == "" || strings.EqualFold(w.Method, req.Method)) && MatchesURL(w.URL, req.URL)
}

// MatchesURL reports whether target holds the pattern, in which * stands for anything.
func MatchesURL(pattern, target string) bool {
	return slices.ContainsFunc([]string{target, unescaped(target)}, func(rest string) bool {
		for piece := range strings.SplitSeq(match.Unquote(pattern), "*") {
			_, after, found := strings.Cut(rest, piece)
			if !found {
				return false
			}
			rest = after
		}
		return true
	})
}

// Problem says which value the request does not carry, if any. It passes
// a body that it quotes through mask.
func (w Want) Problem(req adapter.Request, mask func(string) string) string {
	target, err := url.Parse(req.URL)
	if err != nil {
		return "has a URL that cannot be read"
	}
	body := decodeJSON(req.Body)
	if w.Contains != "" && !slices.ContainsFunc(carried(req, target, body), func(text string) bool { return match.ContainsValue(text, match.Unquote(w.Contains)) }) {
		if req.Body == "" {
			return "lacks " + plain.Quote(w.Contains)
		}
		return fmt.Sprintf("lacks %s (its body is %s)", plain.Quote(w.Contains), plain.Clip(plain.Line(mask(req.Body)), 200))
	}
	query := target.Query()
	return cmp.Or(
		mismatch("query parameter", w.Query, func(name string) (string, bool) { return strings.Join(query[name], ","), query.Has(name) }),
		mismatch("header", w.Header, func(name string) (string, bool) {
			value, ok := req.Header[strings.ToLower(name)]
			return value, ok
		}),
		mismatch("JSON field", w.JSON, func(path string) (string, bool) { return field(body, path) }),
	)
}

func mismatch(kind string, want map[string]string, get func(name string) (string, bool)) string {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if value, ok := get(name); !ok {
			return fmt.Sprintf("has no %s %s", kind, plain.Quote(name))
		} else if !match.Equal(value, want[name]) {
			return fmt.Sprintf("has %s in the %s %s, not %s", plain.Quote(value), kind, plain.Quote(name), plain.Quote(want[name]))
		}
	}
	return ""
}

// carried returns what the game put in a request. The host and the browser's own
// headers are left out, or every request from a page at /egypt/ would carry "egypt".
func carried(req adapter.Request, target *url.URL, body any) []string {
	texts := []string{target.RequestURI(), unescaped(target.RequestURI()), req.Body, unescaped(req.Body)}
	if body != nil {
		texts = append(texts, fmt.Sprint(body))
	}
	for name, value := range req.Header {
		own := []string{"referer", "origin", "host", "user-agent", "accept", "accept-language", "accept-encoding", "content-length"}
		if !slices.Contains(own, name) && !strings.HasPrefix(name, "sec-") && !strings.HasPrefix(name, ":") {
			texts = append(texts, value)
		}
	}
	return texts
}

func unescaped(s string) string {
	if text, err := url.QueryUnescape(s); err == nil {
		return text
	}
	return s
}

// decodeJSON returns nil for a body that is not JSON.
func decodeJSON(body string) any {
	var value any
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil
	}
	return value
}

// field returns the value at a path such as "bets.0.theme", as text.
func field(value any, path string) (string, bool) {
	for name := range strings.SplitSeq(path, ".") {
		switch holder := value.(type) {
		case map[string]any:
			member, ok := holder[name]
			if !ok {
				return "", false
			}
			value = member
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(holder) {
				return "", false
			}
			value = holder[i]
		default:
			return "", false
		}
	}
	if value == nil {
		return "null", true
	}
	return fmt.Sprint(value), true
}

// Line names a request in a report.
func Line(req adapter.Request) string {
	target := req.URL
	if u, err := url.Parse(target); err == nil {
		target = u.RequestURI()
	}
	return plain.Clip(plain.Line(req.Method+" "+target), 120)
}
