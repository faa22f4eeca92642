package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"math"
	"time"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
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
	if opts.Date.IsZero() {
		opts.Date = time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)
	}
	args := fields{"seed": opts.Seed, "time": opts.Date.Unix(), "timeZone": cmp.Or(opts.TimeZone, "UTC")}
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
	bind(&caps, actions)
	bind(&caps, opts.Keys)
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
	for _, incident := range p.Incidents {
		incident.Kind = cmp.Or(incident.Kind, adapter.IncidentError)
		obs.Incidents = append(obs.Incidents, incident)
	}
	if p.raised() {
		obs.Incidents = append(obs.Incidents, p.incident())
	}
	if err := p.err("advance", adapter.FaultGone); err != nil {
		return err
	}
	for _, u := range p.Undelivered {
		if !u.Index.within(0, number(len(inputs)-1)) {
			return violation("advance", fmt.Errorf(`"undelivered" has the index %v, for %s counted from 0`, u.Index, plain.Count(len(inputs), "input")))
		}
		*refusals[int(u.Index)] = cmp.Or(brief(u.Reason), "the game refused it")
	}
	if err := p.sense(want, obs); err != nil {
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

// progress is the reply to advance.
type progress struct {
	status
	Undelivered []struct {
		Index  number `json:"index"`
		Reason string `json:"reason"`
	} `json:"undelivered"`
	Incidents []adapter.Incident `json:"incidents"`
	Draws     number             `json:"draws"`

	Scene    string            `json:"scene"`
	Events   []string          `json:"events"`
	Entities []entity          `json:"entities"`
	Map      *grid             `json:"map"`
	State    json.RawMessage   `json:"state"`
	Text     []string          `json:"text"`
	Files    map[string]string `json:"files"`
}

// sense fills in what was wanted, whatever else the game has sent.
func (p *progress) sense(want adapter.Sense, obs *adapter.Observation) (err error) {
	if p.Draws.within(0, math.MaxInt32) {
		obs.Draws = int(p.Draws)
	}
	if want.Has(adapter.SenseScene) {
		obs.Scene = p.Scene
	}
	if want.Has(adapter.SenseEvents) {
		obs.Events = p.Events
	}
	if want.Has(adapter.SenseText) {
		obs.Text = p.Text
	}
	if want.Has(adapter.SenseFiles) {
		obs.Files = p.Files
	}
	if want.Has(adapter.SenseEntities) {
		for _, e := range p.Entities {
			obs.Entities = append(obs.Entities, e.port())
		}
	}
	if want.Has(adapter.SenseMap) && p.Map != nil {
		if obs.Map, err = p.Map.port(); err != nil {
			return err
		}
	}
	if want.Has(adapter.SenseStats) {
		return readState(p.State, &obs.World)
	}
	return nil
}

type entity struct {
	ID    string   `json:"id"`
	Name  string   `json:"name"`
	Tags  []string `json:"tags"`
	X     number   `json:"x"`
	Y     number   `json:"y"`
	Alive *bool    `json:"alive"`
}

func (e entity) port() adapter.Entity {
	return adapter.Entity{ID: e.ID, Name: e.Name, Tags: e.Tags, X: float64(e.X), Y: float64(e.Y), Alive: e.Alive == nil || *e.Alive}
}

type grid struct {
	OriginX  number   `json:"originX"`
	OriginY  number   `json:"originY"`
	CellSize number   `json:"cellSize"`
	Cols     number   `json:"cols"`
	Rows     number   `json:"rows"`
	Solid    []bool   `json:"solid"`
	Tiles    []string `json:"tiles"`
}

func (g *grid) port() (*adapter.Map, error) {
	m, err := tileMap(g.Tiles, g.Cols, g.Rows)
	if err != nil {
		return nil, err
	}
	const far = math.MaxFloat64
	switch {
	case !g.CellSize.within(0, far) || !g.OriginX.within(-far, far) || !g.OriginY.within(-far, far):
		return nil, errors.New(`the map needs a finite origin and a positive "cellSize"`)
	case (len(g.Solid) > 0 || m.Tiles == nil) && len(g.Solid) != m.Cols*m.Rows:
		return nil, fmt.Errorf(`the map is %dx%d cells, and "solid" has %d`, m.Cols, m.Rows, len(g.Solid))
	case m.Cols*m.Rows == 0:
		return nil, nil // a scene with no map
	}
	m.OriginX, m.OriginY, m.CellSize = float64(g.OriginX), float64(g.OriginY), float64(cmp.Or(g.CellSize, 1))
	if len(g.Solid) > 0 {
		m.Solid = g.Solid
	}
	return m, nil
}
