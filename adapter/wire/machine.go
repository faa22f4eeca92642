package wire

import (
	"fmt"
	"math"
	"time"

	"github.com/playwitness/playwitness/adapter"
)

// maxCount bounds a count in a reply. Above it, a JSON number is no longer exact.
const maxCount = 1 << 53

// machineSenses are the members of a reply to advance that are about what the
// game runs on, and not about its world.
type machineSenses struct {
	Sounds []struct {
		Name string `json:"name"`
		Tick number `json:"tick"`
	} `json:"sounds"`
	Costs []number `json:"costs"` // in milliseconds
	Alive struct {
		Loops     number `json:"loops"`
		Timers    number `json:"timers"`
		Listeners number `json:"listeners"`
		Elements  number `json:"elements"`
		HeapBytes number `json:"heapBytes"`
	} `json:"alive"`
	Storage   adapter.Storage     `json:"storage"`
	Listening []adapter.InputKind `json:"listening"`
}

// senseMachine copies the wanted senses into obs. Costs are added to those of
// the step's earlier requests.
func (m *machineSenses) senseMachine(want adapter.Sense, obs *adapter.Observation) (err error) {
	upTo := func(limit number, member string, n number) number {
		if n.within(0, limit) {
			return n
		}
		err = fmt.Errorf("%q has the number %v, outside 0 to %.0f", member, n, limit)
		return 0
	}
	count := func(member string, n number) int { return int(upTo(math.MaxInt32, member, n)) }
	if want.Has(adapter.SenseSounds) {
		for _, s := range m.Sounds {
			obs.Sounds = append(obs.Sounds, adapter.Sound{Name: s.Name, Tick: count("sounds", s.Tick)})
		}
	}
	if want.Has(adapter.SenseCost) {
		for _, millis := range m.Costs {
			obs.FrameCosts = append(obs.FrameCosts, time.Duration(upTo(math.MaxInt32, "costs", millis)*number(time.Millisecond)))
		}
	}
	if a := m.Alive; want.Has(adapter.SenseAlive) {
		obs.Alive = adapter.Alive{
			Loops: count("alive", a.Loops), Timers: count("alive", a.Timers), Listeners: count("alive", a.Listeners),
			Elements: count("alive", a.Elements), HeapBytes: int64(upTo(maxCount, "alive", a.HeapBytes)),
		}
	}
	if want.Has(adapter.SenseStorage) {
		obs.Storage = m.Storage
	}
	if want.Has(adapter.SenseListening) {
		obs.Listening = m.Listening
	}
	return err
}
