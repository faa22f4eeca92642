package web

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"strconv"
	"strings"

	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/internal/gamestate"
	"github.com/playwitness/playwitness/adapter/web/internal/chrome"
	"github.com/playwitness/playwitness/adapter/web/internal/site"
)

// senses is an adapter.Sense as the page's agent has it.
type senses struct {
	Scene     bool `json:"scene,omitempty"`
	Events    bool `json:"events,omitempty"`
	Entities  bool `json:"entities,omitempty"`
	Map       bool `json:"map,omitempty"`
	Stats     bool `json:"stats,omitempty"`
	Text      bool `json:"text,omitempty"`
	Page      bool `json:"page,omitempty"`
	Cost      bool `json:"cost,omitempty"`
	Alive     bool `json:"alive,omitempty"`
	Listening bool `json:"listening,omitempty"`
}

func (s *senses) fields() map[adapter.Sense]*bool {
	return map[adapter.Sense]*bool{
		adapter.SenseScene: &s.Scene, adapter.SenseEvents: &s.Events, adapter.SenseEntities: &s.Entities,
		adapter.SenseMap: &s.Map, adapter.SenseStats: &s.Stats, adapter.SenseText: &s.Text, adapter.SensePage: &s.Page,
		adapter.SenseCost: &s.Cost, adapter.SenseAlive: &s.Alive, adapter.SenseListening: &s.Listening,
	}
}

func wanted(set adapter.Sense) (s senses) {
	for sense, field := range s.fields() {
		*field = set.Has(sense)
	}
	return s
}

func (s senses) set() (set adapter.Sense) {
	for sense, field := range s.fields() {
		if *field {
			set |= sense
		}
	}
	return set
}

// world is what the game's hooks returned; see internal/agent/sense/shim.js.
type world struct {
	Scene    string
	Events   []string
	Entities []adapter.Entity
	Map      *struct {
		adapter.Map
		Cells string
		// Same stands for the map that was sent last.
		Same bool
	}
	// Stats and State are JSON, from stats() and render_game_to_text().
	Stats, State string
	// Truncated are the senses of which a limit left something out.
	Truncated senses
}

func (g *game) keepMap(w *world) {
	if w.Map == nil || w.Map.Same {
		return
	}
	grid := w.Map.Map
	grid.Solid = make([]bool, len(w.Map.Cells))
	for i := range grid.Solid {
		grid.Solid[i] = w.Map.Cells[i] == '1'
	}
	g.lastMap = &grid
}

func (g *game) observe(ctx context.Context, want adapter.Sense, seen report, obs *adapter.Observation) (err error) {
	w := seen.World
	obs.Scene, obs.Events, obs.Entities = w.Scene, w.Events, w.Entities
	obs.Truncated |= w.Truncated.set()
	if w.Map != nil {
		obs.Map = g.lastMap
	}
	if want.Has(adapter.SenseStats) {
		obs.Stats, obs.Labels = readStats(w.State, w.Stats)
	}
	if len(seen.Text) > 0 {
		obs.Text = seen.Text
	}
	if seen.TextTruncated {
		obs.Truncated |= adapter.SenseText
	}
	if seen.Page != nil && seen.Page.Truncated {
		obs.Truncated |= adapter.SensePage
	}
	if want.Has(adapter.SensePage) {
		obs.Page = g.page(seen.Page)
	}
	if err := g.observeMachine(ctx, want, seen, obs); err != nil {
		return err
	}
	if want.Has(adapter.SenseFiles) {
		obs.Files, err = g.files(ctx)
	}
	return err
}

// readStats names the values in some JSON texts, of which the later win. Text
// that is not a JSON object or array becomes the label "state".
func readStats(texts ...string) (map[string]float64, map[string]string) {
	stats, labels := map[string]float64{}, map[string]string{}
	for _, text := range texts {
		if text == "" {
			continue
		}
		var state any
		if json.Unmarshal([]byte(text), &state) != nil {
			state = clip(text)
		}
		switch state.(type) {
		case map[string]any, []any:
		default:
			state = map[string]any{"state": state}
		}
		numbers, words := gamestate.Flatten(state)
		maps.Copy(stats, numbers)
		maps.Copy(labels, words)
	}
	for name, label := range labels {
		if marked, ok := strings.CutPrefix(label, "\x00"); ok { // NaN or an infinity
			if value, err := strconv.ParseFloat(marked, 64); err == nil {
				stats[name] = value
				delete(labels, name)
			}
		}
	}
	return stats, labels
}

// files returns the digests of what the run has loaded, as it first loaded it.
func (g *game) files(ctx context.Context) (map[string]string, error) {
	for name, file := range g.network.takeLoaded() {
		if g.digests[name] == "" {
			g.digests[name] = g.digest(ctx, file)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return maps.Clone(g.digests), nil
}

// cacheBusting matches what a dev server adds to a file and changes by itself.
var cacheBusting = regexp.MustCompile(`[?&](t=\d{10,}|v=[0-9a-f]{8})\b|(?m)^//# sourceMappingURL=data:.*`)

// digest is empty for a file that has changed since, or that the browser has not kept.
func (g *game) digest(ctx context.Context, file loadedFile) string {
	if g.server != nil {
		return g.server.Digest(file.url, file.version)
	}
	if file.requestID == "" {
		return ""
	}
	response, err := chrome.Do(ctx, g.tab, cdpnetwork.GetResponseBody, cdpnetwork.GetResponseBodyParams{RequestID: file.requestID})
	if err != nil {
		return ""
	}
	body := response.Body
	if !response.Base64encoded { // it is text
		body = cacheBusting.ReplaceAll(body, nil)
	}
	digest, _ := site.Digest(bytes.NewReader(body)) // reading memory cannot fail
	return digest
}
