package openai

import (
	"errors"
	"io"
	"net/http"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/playwitness/playwitness/backend/internal/chat"
)

// isRoutedClaude reports whether a model is Claude under the name that routers
// such as OpenRouter give it. Unlike most models, it caches only when asked to.
func isRoutedClaude(model string) bool {
	return strings.HasPrefix(strings.TrimPrefix(strings.ToLower(model), "~"), "anthropic/")
}

// askForCaching adds the cache_control field to each request, since the SDK has
// no place for it.
type askForCaching struct{ next sdk.HTTPDoer }

func (c askForCaching) Do(req *http.Request) (*http.Response, error) {
	if req.Body == nil {
		return c.next.Do(req)
	}
	data, err := io.ReadAll(req.Body)
	if err := errors.Join(err, req.Body.Close()); err != nil {
		return nil, err
	}
	body := strings.Replace(string(data), "{", `{"cache_control":{"type":"ephemeral"},`, 1)
	asking, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	asking.Header = req.Header
	return c.next.Do(asking)
}

// refusesCaching reports whether err comes from a router that does not know the field.
func refusesCaching(err error) bool {
	f, ok := errors.AsType[*chat.Failure](err)
	return ok && strings.Contains(f.Message, "cache_control")
}
