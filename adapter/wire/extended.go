package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image/png"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/calendar"
	"github.com/playwitness/playwitness/keys"
)

// maxTicks bounds the ticks in one request, so that the timeout tells a game
// that hangs from one that is slow over a long step.
const maxTicks = 30

// extendedRun is a run in the extended protocol.
type extendedRun struct {
	*conn
	caps adapter.Capabilities
	held adapter.Held
	// batch is how many ticks the next request may have.
	batch int
}

func openExtended(ctx context.Context, c *conn, opts adapter.OpenOptions, actions map[string]keys.Key) (adapter.Game, error) {
	args := resetArgs(opts)
	saved, err := readSaved(opts.Saved)
	if err != nil {
		return nil, err
	}
	if saved.Game != "" {
		args["saved"] = saved.Game
	}
	var d declaration
	if err := c.must(ctx, "reset", args, &d, adapter.FaultLoad); err != nil {
		return nil, err
	}
	caps, err := d.capabilities()
	if err != nil {
		return nil, violation("reset", err)
	}
	if err := cmp.Or(bind(&caps, actions), bind(&caps, opts.Keys)); err != nil {
		return nil, err
	}
	if caps.RealTime {
		c.timeout += maxTicks * caps.Tick
	}
	r := &extendedRun{conn: c, caps: caps, batch: maxTicks}
	r.held.Track(saved.Held...)
	return r, nil
}

// resetArgs returns the options as reset carries them. Those that are zero are left out.
func resetArgs(opts adapter.OpenOptions) fields {
	date, zone := calendar.OrDefault(opts.Date, opts.TimeZone)
	args := fields{"seed": opts.Seed, "time": date.Unix(), "timeZone": zone}
	if opts.Viewport != (adapter.Size{}) {
		args["width"], args["height"] = opts.Viewport.Width, opts.Viewport.Height
	}
	if opts.Machine != (adapter.Machine{}) {
		args["machine"] = opts.Machine
	}
	if !opts.Storage.IsZero() {
		args["storage"] = opts.Storage
	}
	return args
}

func (r *extendedRun) Capabilities() adapter.Capabilities { return r.caps }

func (r *extendedRun) Step(ctx context.Context, s adapter.Step) (adapter.Observation, error) {
	before := r.standing()
	refusals := make([]string, len(s.Inputs))
	sent := []fields{}
	var origins []*string // for each of sent, its input's entry in refusals
	for i, in := range s.Inputs {
		refusals[i] = r.held.Refusal(r.caps, in)
		if refusals[i] != "" {
			continue
		}
		// An action or an axis that has keys is sent as those keys, so that an
		// engine only has to fake its keyboard.
		for _, event := range r.held.Translate(r.caps, in) {
			sent, origins = append(sent, encodeInput(event)), append(origins, &refusals[i])
		}
	}
	obs, err := r.play(ctx, s, sent, origins)
	// What the game refused has not happened, so the inputs are tracked again
	// without it. A press that it refused is then sent the next time too.
	r.held = adapter.Held{}
	r.held.Track(before...)
	for i, in := range s.Inputs {
		if refusals[i] == "" {
			r.held.Track(in)
		} else {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: in, Reason: refusals[i]})
		}
	}
	err = cmp.Or(err, r.save(&obs))
	return obs, err
}

// play makes the requests of one step. The first carries the inputs, and the last
// asks for the senses. Each asks for the costs of its own frames.
func (r *extendedRun) play(ctx context.Context, s adapter.Step, inputs []fields, refusals []*string) (adapter.Observation, error) {
	var obs adapter.Observation
	left := max(s.Ticks, 0)
	for {
		ticks := min(left, r.batch)
		left -= ticks
		want := s.Senses & r.caps.Senses
		if left > 0 {
			want &= adapter.SenseCost
		}
		start := time.Now()
		err := r.advance(ctx, inputs, refusals, ticks, want, &obs)
		r.pace(ticks, time.Since(start))
		if err != nil || left == 0 {
			return obs, err
		}
		inputs, refusals = []fields{}, nil
	}
}

// pace sizes the next request from the last one, so that a slow game answers well
// within the timeout.
func (r *extendedRun) pace(ticks int, took time.Duration) {
	if ticks > 0 {
		perTick := max(took/time.Duration(ticks), 1)
		r.batch = int(min(max(r.timeout/4/perTick, 1), maxTicks))
	}
}

// advance makes one request, and adds its reply to obs.
func (r *extendedRun) advance(ctx context.Context, inputs []fields, refusals []*string, ticks int, want adapter.Sense, obs *adapter.Observation) error {
	senses := []string{}
	for _, s := range senseNames {
		if want.Has(s.sense) {
			senses = append(senses, s.name)
		}
	}
	var p progress
	if err := r.call(ctx, "advance", fields{"inputs": inputs, "ticks": ticks, "senses": senses}, &p); err != nil {
		return err
	}
	var unknown error
	for _, in := range p.Incidents {
		known, err := in.port()
		unknown = cmp.Or(unknown, err)
		if err == nil {
			obs.Incidents = append(obs.Incidents, known)
		}
	}
	if p.raised() {
		obs.Incidents = append(obs.Incidents, p.incident())
	}
	if err := p.err("advance", adapter.FaultGone); err != nil {
		return err
	}
	if err := cmp.Or(unknown, p.refuse(refusals), p.sense(want, obs), p.senseMachine(want, obs)); err != nil {
		return violation("advance", err)
	}
	return nil
}

func (r *extendedRun) Picture(ctx context.Context) ([]byte, error) {
	if !r.caps.Pictures {
		return nil, errors.ErrUnsupported
	}
	var picture struct {
		status
		PNG string `json:"png"`
	}
	if err := r.must(ctx, "picture", nil, &picture, adapter.FaultGone); err != nil {
		return nil, err
	}
	data, err := base64.StdEncoding.DecodeString(picture.PNG)
	if err == nil {
		_, err = png.DecodeConfig(bytes.NewReader(data))
	}
	if err != nil {
		return nil, violation("picture", fmt.Errorf(`"png" is not a PNG file in base64: %w`, err))
	}
	return data, nil
}
