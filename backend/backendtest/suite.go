package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/playwitness/playwitness/backend"
)

// Harness connects the suite to a backend. The suite plays the provider, and
// the harness translates, usually through a mock of the provider's API.
type Harness struct {
	// New returns a backend each of whose calls to its provider is answered by
	// p. It is called once for each rule. A backend whose player is not a
	// [backend.PlayerModel] ignores p, and is spared the rules that need it.
	New func(p Provider) backend.ModelBackend
	// Key is the backend's key, if it has one. The provider repeats it in its
	// errors, as real ones do.
	Key string
	// Without lists the faults that the provider cannot have.
	Without []Fault
}

// Provider answers one call. It may block, and may be called concurrently.
type Provider func(Call) Response

// Call is all that the model is given in one call, the history included.
type Call struct {
	// Text has the instructions and every message, in any layout.
	Text     string
	Pictures [][]byte
}

// Response is what the provider does. Text is what the model wrote, as far as
// it got, or else the message of the provider's error.
type Response struct {
	Text  string
	Usage backend.Usage
	Fault Fault
}

// Fault is a way for a call to go wrong.
type Fault string

// The faults.
const (
	FaultLength   Fault = "length"    // the model runs into its length limit
	FaultRefusal  Fault = "refusal"   // the model is stopped by a filter
	FaultCut      Fault = "cut"       // the response ends early, with no error
	FaultBusy     Fault = "busy"      // a rate limit
	FaultDown     Fault = "down"      // an error of the server's own
	FaultBadKey   Fault = "bad-key"   // the key is rejected
	FaultNoQuota  Fault = "no-quota"  // the account's quota is spent
	FaultNoImages Fault = "no-images" // the model takes no pictures
)

// Run fails the test for each rule that the backend breaks, and logs the rules
// that do not apply to it.
func Run(tb testing.TB, h Harness) {
	tb.Helper()
	for _, r := range rules() {
		switch err := r.try(tb.Context(), h); {
		case errors.Is(err, errNotChecked):
			tb.Logf("rule %q %v", r.name, err)
		case err != nil:
			tb.Errorf("rule %q is broken: %s. But %v", r.name, r.demand, err)
		}
	}
}

var errNotChecked = errors.New("was not checked")

// patience is how long a rule may take: long, for a loaded machine.
const patience = 2 * time.Minute

type rule struct {
	name, demand string
	// needsModel and fault say what the rule needs of the provider.
	needsModel bool
	fault      Fault
	check      func(*trial) error
}

// trial is one rule's backend, with a conversation started.
type trial struct {
	ctx     context.Context
	key     string
	backend backend.ModelBackend
	conv    backend.Conversation

	mu       sync.Mutex
	provider Provider
	calls    []Call
}

func (r rule) try(ctx context.Context, h Harness) (err error) {
	if slices.Contains(h.Without, r.fault) {
		return fmt.Errorf("%w: the provider cannot have the fault %q", errNotChecked, r.fault)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("it panicked: %v", v)
		}
	}()

	t := &trial{ctx: ctx, key: h.Key}
	t.script(Response{Text: answer})
	t.backend = h.New(t.serve)
	t.conv, err = t.start()
	if err != nil {
		return err
	}
	if kind := t.conv.Player().Kind; r.needsModel && kind != backend.PlayerModel {
		err = fmt.Errorf("%w: the player is a %s, not a model", errNotChecked, kind)
	} else {
		err = r.check(t)
	}
	if closing := t.conv.Close(); closing != nil {
		return fmt.Errorf("closing the conversation failed: %w", closing)
	}
	return err
}

// start ends Start's context at once, since the conversation must outlive it.
func (t *trial) start() (backend.Conversation, error) {
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	conv, err := t.backend.Start(ctx, backend.StartOptions{System: system})
	if err != nil {
		return nil, fmt.Errorf("the conversation did not start: %w", err)
	}
	return conv, nil
}

func (t *trial) serve(c Call) Response {
	t.mu.Lock()
	t.calls = append(t.calls, c)
	p := t.provider
	t.mu.Unlock()
	return p(c)
}

// play replaces the provider, and forgets the calls so far.
func (t *trial) play(p Provider) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.provider, t.calls = p, nil
}

// script plays the responses in order, and then repeats the last.
func (t *trial) script(responses ...Response) {
	t.play(func(Call) Response { return responses[min(t.callCount(), len(responses))-1] })
}

func (t *trial) callCount() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.calls)
}

// lastCall returns the zero Call if there was none.
func (t *trial) lastCall() Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.calls) == 0 {
		return Call{}
	}
	return t.calls[len(t.calls)-1]
}
