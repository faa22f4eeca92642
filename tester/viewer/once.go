package viewer

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
)

// keptPresses is how many forms are remembered, so that sending one again does nothing.
const keptPresses = 100

// press is one sending of a form that starts something.
type press struct {
	form [sha256.Size]byte
	done chan struct{}
	// led is the address that it led to, or empty if it was refused. It is set before done closes.
	led string
}

// Once returns a value that tells this showing of a form from any other.
func (*visit) Once() string { return rand.Text() }

// once makes a double click count as one. When a page sends the very same form
// again, the handler does not run, and the browser is led where the first led.
// A form that was refused may be sent again.
func (v *Viewer) once(handle handler) handler {
	return func(visit *visit) error {
		if visit.form.Get("once") == "" {
			return handle(visit)
		}
		mine := &press{form: sha256.Sum256([]byte(visit.r.URL.Path + "?" + visit.form.Encode())), done: make(chan struct{})}
		defer close(mine.done)
		var earlier []*press
		v.update(func() {
			earlier = slices.DeleteFunc(slices.Clone(v.presses), func(p *press) bool { return p.form != mine.form })
			v.presses = append(v.presses[max(0, len(v.presses)+1-keptPresses):], mine)
		})
		for _, p := range earlier {
			if <-p.done; p.led != "" {
				mine.led = p.led
				redirect(visit.w, p.led)
				return nil
			}
		}
		err := handle(visit)
		mine.led = visit.w.Header().Get("Location")
		return err
	}
}
