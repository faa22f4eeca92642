package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/internal/plain"
)

// progress is the reply to advance.
type progress struct {
	status
	Undelivered []struct {
		Index  *number `json:"index"`
		Reason string  `json:"reason"`
	} `json:"undelivered"`
	Incidents []incident `json:"incidents"`
	Draws     number     `json:"draws"`
	Truncated []string   `json:"truncated"`

	Scene    string            `json:"scene"`
	Events   []string          `json:"events"`
	Entities []entity          `json:"entities"`
	Map      *grid             `json:"map"`
	State    *json.RawMessage  `json:"state"`
	Text     []string          `json:"text"`
	Files    map[string]string `json:"files"`
	Saved    string            `json:"saved"`

	machineSenses
}

// refuse gives each input that did not arrive the game's reason.
func (p *progress) refuse(refusals []*string) error {
	for _, u := range p.Undelivered {
		switch {
		case u.Index == nil:
			return errors.New(`each of "undelivered" needs the "index" of its input`)
		case !u.Index.within(0, number(len(refusals)-1)):
			return fmt.Errorf(`"undelivered" has the index %v, for %s counted from 0`, *u.Index, plain.Count(len(refusals), "input"))
		}
		*refusals[int(*u.Index)] = cmp.Or(brief(u.Reason), "the game refused it")
	}
	return nil
}

// sense copies the wanted senses into obs, and ignores any others that the game sent.
func (p *progress) sense(want adapter.Sense, obs *adapter.Observation) (err error) {
	if p.Draws.within(0, math.MaxInt32) {
		obs.Draws = int(p.Draws)
	}
	obs.Truncated |= want & sensesNamed(p.Truncated)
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
	if want.Has(adapter.SenseSave) && p.Saved != "" {
		obs.Saved = []byte(p.Saved)
	}
	if want.Has(adapter.SenseEntities) {
		for _, e := range p.Entities {
			obs.Entities = append(obs.Entities, e.port())
		}
	}
	if want.Has(adapter.SenseMap) && p.Map != nil {
		obs.Map, err = p.Map.port()
		if err != nil {
			return err
		}
	}
	if want.Has(adapter.SenseStats) {
		return readState(p.State, &obs.World)
	}
	return nil
}

type incident struct {
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Source   string `json:"source"`
	Stack    string `json:"stack"`
	Resource string `json:"resource"`
	Hinders  bool   `json:"hinders"`
}

// port returns the incident as package adapter has it. An unknown kind is an
// error, because nothing would look at it and the run would seem clean.
func (in incident) port() (adapter.Incident, error) {
	byAdapter := []adapter.IncidentKind{adapter.IncidentBlocked, adapter.IncidentEmulated, adapter.IncidentUncontrolled, adapter.IncidentOverflow}
	kinds := append([]adapter.IncidentKind{
		adapter.IncidentError, adapter.IncidentConsole, adapter.IncidentFailedLoad, adapter.IncidentDialog, adapter.IncidentServerWrite,
	}, byAdapter...)
	kind := cmp.Or(adapter.IncidentKind(strings.ToLower(in.Kind)), adapter.IncidentError)
	if !slices.Contains(kinds, kind) {
		return adapter.Incident{}, fmt.Errorf("%s is no kind of incident: the kinds are %s", excerpt([]byte(in.Kind)), plain.List(kinds))
	}
	resource := adapter.Resource(strings.ToLower(brief(in.Resource)))
	hinders := in.Hinders && slices.Contains(byAdapter, kind)
	return adapter.Incident{Kind: kind, Text: in.Text, Source: in.Source, Stack: in.Stack, Resource: resource, Hinders: hinders}, nil
}

type entity struct {
	ID    string     `json:"id"`
	Name  string     `json:"name"`
	Tags  []string   `json:"tags"`
	X     coordinate `json:"x"`
	Y     coordinate `json:"y"`
	Alive *bool      `json:"alive"`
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
