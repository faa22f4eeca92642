package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/internal/match"
)

func (s ExpectRequests) run(ctx context.Context, r *runner) error {
	made, err := r.awaitFully(ctx, r.opts.Timeout, func() bool { return slices.ContainsFunc(r.requests, s.matches) })
	if err != nil {
		return err
	}
	if !made {
		seen := "The game made none at all"
		if lines := distinct(each(r.requests, requestLine)); len(lines) > 0 {
			seen = "The game made " + some(lines, 10)
		}
		return r.blameAction("no request matched, so nothing was checked. %s. Correct the url, or move this after the step that sends one", seen).goOn()
	}
	matching := find.Filter(r.requests, s.matches)
	var wrong, unread []string
	for _, req := range matching {
		switch problem := s.problem(req, r.secrets.mask); {
		case problem == "":
		case req.BodyUnread && (s.Contains != "" || len(s.JSON) > 0):
			unread = append(unread, requestLine(req))
		default:
			wrong = append(wrong, requestLine(req)+" "+problem)
		}
	}
	switch {
	case len(wrong) > 0:
		return gameFailure("%d of %s did not carry the value: %s",
			len(wrong), plain.Count(len(matching), "matching request"), some(distinct(wrong), 3)).goOn()
	case len(unread) > 0:
		return testFailure("the body of %s is a Blob or too large, and could not be read. Narrow the url, or expect a query or a header",
			some(distinct(unread), 3)).goOn()
	case r.requestsCut:
		return testFailure("the game made more requests than are kept, so a wrong one may be missing. Move this step earlier").goOn()
	}
	return nil
}

func (s ExpectRequests) selection() string {
	text := strings.TrimSpace(strings.ToUpper(s.Method) + " requests")
	if s.URL != "" {
		text += " to " + quote(s.URL)
	}
	return text
}

func (s ExpectRequests) matches(req adapter.Request) bool {
	return (s.Method == "" || strings.EqualFold(s.Method, req.Method)) && matchesURL(s.URL, req.URL)
}

// matchesURL reports whether target holds the pattern, in which * stands for anything.
func matchesURL(pattern, target string) bool {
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

// problem says which value the request does not carry, if any.
func (s ExpectRequests) problem(req adapter.Request, mask func(string) string) string {
	target, err := url.Parse(req.URL)
	if err != nil {
		return "has a URL that cannot be read"
	}
	body := decodeJSON(req.Body)
	if s.Contains != "" && !slices.ContainsFunc(carried(req, target, body), func(text string) bool { return match.ContainsValue(text, match.Unquote(s.Contains)) }) {
		if req.Body == "" {
			return "lacks " + quote(s.Contains)
		}
		return fmt.Sprintf("lacks %s (its body is %s)", quote(s.Contains), plain.Clip(plain.Line(mask(req.Body)), 200))
	}
	query := target.Query()
	return cmp.Or(
		mismatch("query parameter", s.Query, func(name string) (string, bool) { return strings.Join(query[name], ","), query.Has(name) }),
		mismatch("header", s.Header, func(name string) (string, bool) {
			value, ok := req.Header[strings.ToLower(name)]
			return value, ok
		}),
		mismatch("JSON field", s.JSON, func(path string) (string, bool) { return field(body, path) }),
	)
}

func mismatch(kind string, want map[string]string, get func(name string) (string, bool)) string {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if value, ok := get(name); !ok {
			return fmt.Sprintf("has no %s %s", kind, quote(name))
		} else if !match.Equal(value, want[name]) {
			return fmt.Sprintf("has %s in the %s %s, not %s", quote(value), kind, quote(name), quote(want[name]))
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

func requestLine(req adapter.Request) string {
	target := req.URL
	if u, err := url.Parse(target); err == nil {
		target = u.RequestURI()
	}
	return plain.Clip(plain.Line(req.Method+" "+target), 120)
}

// distinct drops repeats, and keeps the order.
func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
