package mockapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Anthropic's limits, which are the tighter ones.
const (
	maxImages = 100
	maxBytes  = 32_000_000
)

// keptBody is the largest body that is recorded.
const keptBody = 1 << 20

// Request is a request for a reply, in the same terms for every API.
type Request struct {
	Header http.Header
	// Key is the API key or bearer token.
	Key      string
	Model    string
	System   string
	Messages []Message
	// Tools names the tools on offer.
	Tools []string
	// Body is the request as it came, unless it is larger than 1 MiB.
	Body string
	Size int
	// Context is the context size that a request to Ollama asks for.
	Context int

	stream bool
	// whole is set if Ollama may not drop old messages.
	whole bool
}

// Message is a message of the user or the assistant, or a tool's result.
type Message struct {
	Role   string
	Text   string
	Images [][]byte
}

// Last returns the newest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Text returns all the text that the model is given.
func (r Request) Text() string {
	texts := []string{r.System}
	for _, m := range r.Messages {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}

// Images returns all the pictures that the model is given.
func (r Request) Images() [][]byte {
	var images [][]byte
	for _, m := range r.Messages {
		images = append(images, m.Images...)
	}
	return images
}

// tokens is the size of the prompt, roughly as a provider would count it.
func (r Request) tokens() int { return len(r.Text())/4 + 700*len(r.Images()) + len(r.Messages) }

// wireRequest has the fields of every API.
type wireRequest struct {
	Model           string
	Stream          bool
	System          content
	Instructions    string
	Messages, Input []wireMessage
	Tools           []wireTool
	Truncate        *bool
	Options         struct {
		Context int `json:"num_ctx"`
	}
}

type wireMessage struct {
	Role            string
	Content, Output content
	Images          [][]byte
	Tools           []wireTool
}

type wireTool struct{ Name, Type string }

type block struct {
	Type, Text string
	Content    content
	Source     struct{ Data string }
	ImageURL   imageURL `json:"image_url"`
}

// content is a list of blocks, or a string that stands for one of text.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

// imageURL is a data URL, bare or in an object.
type imageURL struct{ URL string }

func (u *imageURL) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &u.URL)
	}
	return json.Unmarshal(data, (*struct{ URL string })(u))
}

// record parses and keeps a request. The error says why a provider would reject it.
func (s *Server) record(r *http.Request, body []byte) (Request, error) {
	var wire wireRequest
	err := json.Unmarshal(body, &wire)
	req := Request{
		Header:  r.Header,
		Key:     cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")),
		Model:   wire.Model,
		System:  wire.Instructions,
		Size:    len(body),
		Context: wire.Options.Context,
		stream:  wire.Stream,
		whole:   wire.Truncate != nil && !*wire.Truncate,
	}
	if len(body) <= keptBody {
		req.Body = string(body)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	head := []wireMessage{{Role: "system", Content: wire.System, Tools: wire.Tools}}
	for _, m := range slices.Concat(head, wire.Messages, wire.Input) {
		err = errors.Join(err, s.add(&req, m))
	}
	s.requests = append(s.requests, req)
	return req, errors.Join(err, req.check())
}

func (s *Server) add(req *Request, m wireMessage) error {
	for _, tool := range m.Tools {
		req.Tools = append(req.Tools, cmp.Or(tool.Name, tool.Type))
	}
	msg := Message{Role: m.Role, Images: m.Images}
	if len(m.Images) > 0 { // Ollama takes these without any text
		req.Messages = append(req.Messages, msg)
		return nil
	}
	err := s.fill(&msg, slices.Concat(m.Content, m.Output))
	switch m.Role {
	case "system", "developer":
		req.System = joinLines(req.System, msg.Text)
		return err
	case "user", "assistant":
		if len(m.Content) == 0 {
			return errors.New("a message has no content")
		}
	}
	req.Messages = append(req.Messages, msg)
	return err
}

func (s *Server) fill(msg *Message, blocks content) (err error) {
	for _, b := range blocks {
		if b.Type == "text" && strings.TrimSpace(b.Text) == "" {
			return errors.New("a text block is blank")
		}
		msg.Text = joinLines(msg.Text, b.Text)
		_, inURL, _ := strings.Cut(b.ImageURL.URL, ";base64,")
		if data := cmp.Or(b.Source.Data, inURL); data != "" {
			if s.images[data] == nil {
				s.images[data], err = base64.StdEncoding.DecodeString(data)
				if err != nil {
					return err
				}
			}
			msg.Images = append(msg.Images, s.images[data])
		}
		if err := s.fill(msg, b.Content); err != nil {
			return err
		}
	}
	return nil
}

func (r Request) check() error {
	switch {
	case len(r.Messages) == 0:
		return errors.New("there is no message")
	case len(r.Images()) > maxImages:
		return fmt.Errorf("%d pictures are more than the mock allows", len(r.Images()))
	case r.Size > maxBytes:
		return fmt.Errorf("%d bytes are more than the mock allows", r.Size)
	}
	return nil
}

func joinLines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}
