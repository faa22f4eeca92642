package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image/png"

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
	controls
}

func openExtended(ctx context.Context, c *conn, opts adapter.OpenOptions, actions map[string]keys.Key) (adapter.Game, error) {
	opts.Date, opts.TimeZone = calendar.OrDefault(opts.Date, opts.TimeZone)
	args := fields{"seed": opts.Seed, "time": opts.Date.Unix(), "timeZone": opts.TimeZone}
	if opts.Viewport != (adapter.Size{}) {
		args["width"], args["height"] = opts.Viewport.Width, opts.Viewport.Height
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
	return &extendedRun{conn: c, controls: controls{caps: caps, pushed: map[string]keys.Key{}}}, nil
}

func (r *extendedRun) Capabilities() adapter.Capabilities { return r.caps }

func (r *extendedRun) Step(ctx context.Context, s adapter.Step) (obs adapter.Observation, err error) {
	refusals := make([]string, len(s.Inputs))
	sent := []fields{}
	var origins []*string // for each of sent, its input's entry in refusals
	for i, in := range s.Inputs {
		var edges []fields
		edges, refusals[i] = r.translate(in)
		for _, edge := range edges {
			sent, origins = append(sent, edge), append(origins, &refusals[i])
		}
	}
	for left := max(s.Ticks, 0); ; sent, origins = []fields{}, nil {
		ticks := min(left, maxTicks)
		var want adapter.Sense
		if left -= ticks; left == 0 {
			want = s.Senses & r.caps.Senses
		}
		if err = r.advance(ctx, sent, origins, ticks, want, &obs); err != nil || left == 0 {
			break
		}
	}
	for i, refusal := range refusals {
		if refusal != "" {
			obs.Undelivered = append(obs.Undelivered, adapter.Undelivered{Input: s.Inputs[i], Reason: refusal})
		}
	}
	return obs, err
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
		if unknown = cmp.Or(unknown, err); err == nil {
			obs.Incidents = append(obs.Incidents, known)
		}
	}
	if p.raised() {
		obs.Incidents = append(obs.Incidents, p.incident())
	}
	if err := p.err("advance", adapter.FaultGone); err != nil {
		return err
	}
	if err := cmp.Or(unknown, p.refuse(refusals), p.sense(want, obs)); err != nil {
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
