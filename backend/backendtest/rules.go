package backendtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"time"

	"github.com/playwitness/playwitness/backend"
)

// Each text can be told apart in a call.
const (
	system   = "You test a game about herons."
	briefing = "The first message is about otters."
	followUp = "The second message is about voles."
	answer   = "A door, \"wide\" open → go.\nTAP: right"
	fragment = "TAP: le"
	// gameText has what would be a command, a file or a skill to a coding agent.
	gameText = `/clear @notes.txt $loot <b>"Süß" \n 得点`
)

func rules() []rule {
	return []rule{
		{name: "player", demand: "Player gives a known kind, a name and a backend", check: namesPlayer},
		{name: "answers", demand: "a conversation outlives Start's context, and answers a turn with or without a picture", check: answers},
		{name: "ended-context", demand: "Ask with a context that has ended returns the context's error", check: honoursEndedContext},
		{name: "close", demand: "closing again does nothing", check: closesTwice},
		{name: "free-start", demand: "Start makes no paid call", needsModel: true, check: startsFree},
		{name: "reply", demand: "a reply has the model's text unchanged, and counts no token twice", needsModel: true, check: passesReply},
		{name: "message", demand: "the model gets the instructions, the text as it is, and the pictures in order with their labels", needsModel: true, check: passesMessage},
		{name: "memory", demand: "the model gets what was said and shown before", needsModel: true, check: remembers},
		{name: "independent", demand: "conversations share nothing", needsModel: true, check: sharesNothing},
		{name: "cancel", demand: "Ask returns the context's error as soon as the context ends", needsModel: true, check: cancels},
		{name: "cut", demand: "a response that ends early is never an answer", needsModel: true, fault: FaultCut, check: distrustsCut},
		unansweredRule(backend.ErrorEmpty, Response{}),
		unansweredRule(backend.ErrorTruncated, Response{Text: fragment, Fault: FaultLength}),
		unansweredRule(backend.ErrorRefused, Response{Text: fragment, Fault: FaultRefusal}),
		retryRule(FaultBusy),
		retryRule(FaultDown),
		finalRule(backend.ErrorAuth, FaultBadKey),
		finalRule(backend.ErrorQuota, FaultNoQuota),
		finalRule(backend.ErrorNoImages, FaultNoImages),
	}
}

// turn returns a message with a picture for each shade of grey.
func turn(text string, shades ...byte) backend.Message {
	m := backend.Message{Kind: backend.AskTurn, Text: text, Turn: &backend.Turn{Picture: 1, Left: 9, Inputs: []string{"left", "right"}}}
	for _, shade := range shades {
		img := image.NewGray(image.Rect(0, 0, 64, 64))
		img.Pix = bytes.Repeat([]byte{shade}, len(img.Pix))
		var buf bytes.Buffer
		if err := png.Encode(&buf, img); err != nil {
			panic(err) // a valid image, written to memory
		}
		m.Pictures = append(m.Pictures, backend.Picture{Label: fmt.Sprintf("Picture %d", shade), PNG: buf.Bytes()})
	}
	return m
}

// ask requires an answer to each message.
func (t *trial) ask(messages ...backend.Message) error {
	for _, m := range messages {
		reply, err := t.conv.Ask(t.ctx, m)
		if err != nil {
			return fmt.Errorf("asking %q failed: %w", m.Text, err)
		}
		if strings.TrimSpace(reply.Text) == "" {
			return fmt.Errorf("asking %q gave neither text nor an error", m.Text)
		}
	}
	return nil
}

// modelHas requires that the last call held the message's pictures and no
// others, its text, and the other texts.
func (t *trial) modelHas(m backend.Message, texts ...string) error {
	call := t.lastCall()
	texts = append(texts, m.Text)
	var pictures [][]byte
	for _, p := range m.Pictures {
		texts, pictures = append(texts, p.Label), append(pictures, p.PNG)
	}
	for _, text := range texts {
		if !strings.Contains(call.Text, text) {
			return fmt.Errorf("the model was not given %q", text)
		}
	}
	if !slices.EqualFunc(call.Pictures, pictures, bytes.Equal) {
		return fmt.Errorf("the model's %d pictures were not the %d that were sent", len(call.Pictures), len(pictures))
	}
	return nil
}

// fails requires that asking m gives an error of the kind, and no text.
func (t *trial) fails(m backend.Message, kind backend.ErrorKind) (*backend.Error, error) {
	reply, err := t.conv.Ask(t.ctx, m)
	var failure *backend.Error
	switch {
	case err == nil || reply.Text != "":
		return nil, fmt.Errorf("it gave the reply %q", reply.Text)
	case !errors.As(err, &failure):
		return nil, fmt.Errorf("the error is no *backend.Error: %w", err)
	case failure.Kind != kind:
		return nil, fmt.Errorf("the error is of kind %q: %w", failure.Kind, err)
	case t.key != "" && strings.Contains(err.Error(), t.key):
		return nil, errors.New("the error holds the key")
	}
	return failure, nil
}

func namesPlayer(t *trial) error {
	p := t.conv.Player()
	known := []backend.PlayerKind{backend.PlayerModel, backend.PlayerScout, backend.PlayerCaller}
	if !slices.Contains(known, p.Kind) || p.Name == "" || p.Backend == "" {
		return fmt.Errorf("it gave %+v", p)
	}
	return nil
}

func answers(t *trial) error { return t.ask(turn(briefing, 1), turn(followUp)) }

func honoursEndedContext(t *trial) error {
	ctx, cancel := context.WithCancel(t.ctx)
	cancel()
	return wasCancelled(t.conv.Ask(ctx, turn(briefing, 1)))
}

func wasCancelled(reply backend.Reply, err error) error {
	if !errors.Is(err, context.Canceled) || reply.Text != "" {
		return fmt.Errorf("it gave the reply %q and the error %q", reply.Text, fmt.Sprint(err))
	}
	return nil
}

// closesTwice leaves the second Close to the trial.
func closesTwice(t *trial) error { return t.conv.Close() }

func startsFree(t *trial) error {
	if n := t.callCount(); n > 0 {
		return fmt.Errorf("it made %d", n)
	}
	return nil
}

func passesReply(t *trial) error {
	// The second round shows a count that is a running total.
	for _, usage := range []backend.Usage{{Input: 100, Cached: 20, Output: 7}, {Input: 30, Cached: 120, Output: 9}} {
		t.script(Response{Text: answer, Usage: usage})
		reply, err := t.conv.Ask(t.ctx, turn(briefing))
		switch {
		case err != nil:
			return fmt.Errorf("asking failed: %w", err)
		case reply.Text != answer:
			return fmt.Errorf("%q became %q", answer, reply.Text)
		case reply.Usage != usage && reply.Usage != backend.Usage{}:
			return fmt.Errorf("the usage %+v became %+v", usage, reply.Usage)
		}
	}
	return nil
}

func passesMessage(t *trial) error {
	m := turn(gameText, 1, 2, 3)
	if err := t.ask(m); err != nil {
		return err
	}
	return t.modelHas(m, system)
}

func remembers(t *trial) error {
	if err := t.ask(turn(briefing, 1), turn(followUp, 2)); err != nil {
		return err
	}
	return t.modelHas(turn(followUp, 1, 2), briefing, answer)
}

func sharesNothing(t *trial) error {
	other, err := t.start()
	if err != nil {
		return err
	}
	_, err = other.Ask(t.ctx, turn(briefing, 1))
	if err := errors.Join(err, other.Close(), t.ask(turn(followUp))); err != nil {
		return err
	}
	if call := t.lastCall(); strings.Contains(call.Text, briefing) || len(call.Pictures) > 0 {
		return errors.New("the model was given another conversation's message")
	}
	return nil
}

func cancels(t *trial) error {
	const soon = 20 * time.Second
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	hold, release := context.WithTimeout(t.ctx, soon)
	defer release()
	t.play(func(Call) Response {
		cancel()
		<-hold.Done()
		return Response{Text: answer}
	})
	reply, err := t.conv.Ask(ctx, turn(briefing, 1))
	if hold.Err() != nil {
		return errors.New("it waited for the provider")
	}
	return wasCancelled(reply, err)
}

func distrustsCut(t *trial) error {
	t.script(Response{Text: fragment, Fault: FaultCut}, Response{Text: answer})
	if reply, _ := t.conv.Ask(t.ctx, turn(briefing, 1)); reply.Text != "" && reply.Text != answer {
		return fmt.Errorf("it gave the reply %q", reply.Text)
	}
	return nil
}

func unansweredRule(kind backend.ErrorKind, r Response) rule {
	check := func(t *trial) error {
		t.script(r)
		if _, err := t.fails(turn(briefing, 1), kind); err != nil {
			return err
		}
		t.script(Response{Text: answer})
		if err := t.ask(turn(followUp)); err != nil {
			return err
		}
		return t.modelHas(turn(briefing, 1), followUp)
	}
	demand := fmt.Sprintf("a reply that is %s is an error of that kind, and the conversation goes on with the message still in it", kind)
	return rule{name: string(kind), demand: demand, needsModel: true, fault: r.Fault, check: check}
}

func retryRule(fault Fault) rule {
	check := func(t *trial) error {
		t.script(Response{Text: "Try again shortly.", Fault: fault}, Response{Text: answer})
		m := turn(briefing, 1)
		if err := t.ask(m); err != nil {
			return err
		}
		return t.modelHas(m)
	}
	demand := fmt.Sprintf("a call that finds the provider %s is tried again, with the message in it once", fault)
	return rule{name: string(fault), demand: demand, needsModel: true, fault: fault, check: check}
}

func finalRule(kind backend.ErrorKind, fault Fault) rule {
	check := func(t *trial) error {
		t.script(Response{Text: "Not with the key " + t.key + ".", Fault: fault})
		failure, err := t.fails(turn(briefing, 1), kind)
		switch {
		case err != nil:
			return err
		case failure.Fix == "":
			return errors.New("the error names no fix")
		case kind != backend.ErrorNoImages && t.callCount() > 2:
			// A client may probe what a server objects to in a request, and a second
			// call may be under way before a program can be stopped.
			return fmt.Errorf("it made %d calls", t.callCount())
		}
		return nil
	}
	demand := fmt.Sprintf("the fault %q is at once an error of kind %q, which names the fix and not the key", fault, kind)
	return rule{name: string(fault), demand: demand, needsModel: true, fault: fault, check: check}
}
