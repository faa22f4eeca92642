package kept

import "fmt"

// Renderer is what drew a picture: [adapter.Capabilities]'s Renderer and Rendering.
type Renderer struct{ Name, Digest string }

// Mismatch says why pictures that r drew cannot be compared with today's. It is
// empty if they can. It completes the words "the picture was drawn".
func (r Renderer) Mismatch(now Renderer) string {
	digested := r.Digest != "" && now.Digest != ""
	switch {
	case digested && r.Digest == now.Digest:
		return ""
	case r.Name != now.Name:
		return fmt.Sprintf("by another renderer (%q, and now %q)", r.Name, now.Name)
	case digested:
		return fmt.Sprintf("by a renderer that now draws differently, as it does with other fonts (%q)", now.Name)
	}
	return ""
}
