package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/playwitness/playwitness/adapter/internal/calendar"
)

// Limits on a refresh rate, in frames a second.
const minRefreshRate, maxRefreshRate = 10, 1000

// Device is the kind of machine that a game is played on.
type Device string

// The devices. The zero value is a desktop, unless the adapter has another default.
const (
	DeviceDesktop Device = "desktop"
	DevicePhone   Device = "phone" // a touch screen, a coarse pointer and a phone's viewport
)

// Machine is what the player plays on. An adapter shows in its [Capabilities]
// that it has provided each part, and [Record] refuses a run that lacks one.
type Machine struct {
	// Device shows as [Capabilities.Device].
	Device Device `json:"device,omitempty"`
	// Gamepad plugs in a standard gamepad. The run then takes [InputPad].
	Gamepad bool `json:"gamepad,omitempty"`
	// RefreshRate is the screen's frames a second. A tick stays one frame, so at
	// 144 [Capabilities.Tick] is 1/144 s. Zero leaves it to the adapter.
	RefreshRate int `json:"refreshRate,omitempty"`
}

// Validate returns an error if there can be no such machine.
func (m Machine) Validate() error {
	switch {
	case m.Device != "" && m.Device != DeviceDesktop && m.Device != DevicePhone:
		return fmt.Errorf("there is no device %q: give %s or %s", m.Device, DeviceDesktop, DevicePhone)
	case m.RefreshRate != 0 && (m.RefreshRate < minRefreshRate || m.RefreshRate > maxRefreshRate):
		return fmt.Errorf("the refresh rate is %d: give %d to %d frames a second", m.RefreshRate, minRefreshRate, maxRefreshRate)
	}
	return nil
}

// Storage is what a game keeps from one visit to the next. It may be shared
// between runs and tapes, so nobody modifies it.
type Storage struct {
	// Local holds text by name: a page's localStorage, or an engine's save files.
	Local map[string]string `json:"local,omitempty"`
	// Cookies are each written as the value of a Set-Cookie header.
	Cookies []string `json:"cookies,omitempty"`
	// Databases is a page's IndexedDB, in a form that only the adapter reads.
	Databases json.RawMessage `json:"databases,omitempty"`
}

// IsZero reports whether nothing is stored.
func (s Storage) IsZero() bool { return len(s.Local)+len(s.Cookies)+len(s.Databases) == 0 }

// Settle returns opts with the defaults filled in: a fixed date, UTC and the
// adapter's Machine. Options that are [OpenOptions.Settled] keep their machine.
// [Record] calls it, so that a tape still replays when the defaults change.
func (t Traits) Settle(opts OpenOptions) OpenOptions {
	opts.Date, opts.TimeZone = calendar.OrDefault(opts.Date, opts.TimeZone)
	m := &opts.Machine
	if !opts.Settled {
		m.Device = cmp.Or(m.Device, t.Machine.Device)
		m.Gamepad = m.Gamepad || t.Machine.Gamepad
		m.RefreshRate = cmp.Or(m.RefreshRate, t.Machine.RefreshRate)
	}
	if m.Device == DeviceDesktop {
		m.Device = "" // so that the tape is one that every release reads
	}
	opts.Settled = true
	return opts
}

// provides returns an error if a run lacks something that it was opened with.
// Playing on would pass a desktop off as a phone.
func (c Capabilities) provides(opts OpenOptions) error {
	var lack string
	switch m := opts.Machine; {
	case m.Device != "" && c.Device != m.Device:
		lack = "run it on a " + string(m.Device)
	case m.Gamepad && !c.Takes(InputPad):
		lack = "plug in a gamepad"
	case m.RefreshRate != 0 && (c.Tick-time.Second/time.Duration(m.RefreshRate)).Abs() > time.Microsecond:
		lack = fmt.Sprintf("run it at %d frames a second", m.RefreshRate)
	case !opts.Storage.IsZero() && !c.Senses.Has(SenseStorage):
		lack = "fill its storage"
	default:
		return nil
	}
	return fmt.Errorf("%w: this game's adapter cannot %s", errors.ErrUnsupported, lack)
}
