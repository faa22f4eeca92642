package sweep

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"

	"github.com/playwitness/playwitness/adapter"
)

// failure identifies what is wrong. Its parts are stored, and hashed into a
// finding's ID, so they hold the game's own words and none of ours.
type failure struct {
	Kind Kind `json:"kind"`
	// Subject is what is wrong, in terms that outlast an edit to the game.
	Subject string `json:"subject"`
	// Place tells apart failures of one subject. An edit may move it.
	Place string `json:"place,omitempty"`
}

// sighting is an oracle's word that something is wrong. It is not a finding
// until it has been replayed.
type sighting struct {
	Kind           Kind
	Subject, Place string

	severity    Severity
	title, hint string
	// sound counts the steps of the tape after which all was still well, and
	// before is the game as it was then.
	sound  int
	before *view
	// atBoot is set if it was there before any step.
	atBoot bool
	// doubt, if set, is why the game may not be to blame.
	doubt string
	// guessed is set for a hang that the adapter did not declare.
	guessed bool
}

// class is what limits count by, so that slight failures never crowd out grave ones.
type class struct {
	kind     Kind
	severity Severity
}

func (s sighting) class() class { return class{s.Kind, s.severity} }

func (s sighting) id() failure { return failure{s.Kind, s.Subject, s.Place} }

func (f failure) String() string {
	return fmt.Sprintf("%08x-%04x", uint32(mix(hash(string(f.Kind), f.Subject))>>32), uint16(mix(hash(f.Place))>>48))
}

// breaks reports whether anything seen after s may be a mere consequence of it.
func (s sighting) breaks() bool {
	return s.Kind == Crash || s.Kind == Hang || s.Kind == LoadFailure && s.severity == Critical
}

// oracle is one kind of check.
type oracle struct {
	kind Kind
	// needs is the reason given when the check never ran.
	needs string
	// check looks at the judge's latest transition, and reports whether it had
	// what it needs. It is nil for a check that takes replays or pictures.
	check func(*judge) bool
}

// oracles lists every check, in the order in which they look and are reported.
func oracles() []oracle {
	const mapped = "a map and the avatar's position"
	return []oracle{
		{Crash, "a game that opens", (*judge).crash},
		{LoadFailure, "a game that opens", (*judge).loadFailure},
		{Hang, "a game that opens", (*judge).hang},
		{Unwinnable, mapped + ", a goal on the map, and the profile's won", (*judge).unwinnable},
		{SoftLock, "a game that responds to input and can be replayed", nil},
		{BlankScreen, "pictures, and a game that can be replayed", nil},
		{BrokenText, "text on screen, or the profile's message", (*judge).brokenText},
		{Clip, mapped, (*judge).clip},
		{Teleport, "the avatar's position and the profile's speed", (*judge).teleport},
		{FreeUnlock, mapped + ", a lock on the map, and the profile's keys", (*judge).freeUnlock},
		{UnpaidPurchase, "the profile's purchases, with stats and an action that the game has", (*judge).unpaidPurchase},
		{Invariant, "stats", (*judge).invariant},
		{HarmlessDamage, "the profile's health, and events or the label that it names as message", (*judge).harmlessDamage},
		{WastedResource, "the profile's uses, with stats and an action that the game has", (*judge).wastedResource},
		{SealedRegion, mapped, (*judge).sealedRegion},
		{DeadInput, "inputs that the game or its owner declares, in a game that responds and can be replayed", nil},
	}
}

// judge applies the oracles to each transition of one run from boot.
type judge struct {
	*rules
	oracles []oracle
	// ran says which of them have had what they need.
	ran       []bool
	sightings []sighting

	// before is nil at boot and during setup, where there is no transition.
	before, now *view
	// prior is the game before the tape's last step.
	prior   *view
	fault   *adapter.Fault
	stalled bool
	// played counts the steps of the tape, and tick their ticks.
	played, tick int
	// releasedAt holds the tick up to which each action was last down.
	releasedAt map[string]int

	// What single oracles remember.
	missingScript string
	garbled       map[string]onset
	wellFormed    map[string]bool
	showedCode    bool
	inWall        onset
	wall          image.Point
	lastOpen      *view
	onGoal        onset
	keySpentAt    int
	unpaid        string
	surveyed      []string
}

// onset is when a condition began to hold. The zero value means that it doesn't.
type onset struct {
	holds       bool
	tick, sound int
	before      *view
}

func newJudge(r *rules) *judge {
	all := oracles()
	return &judge{rules: r, oracles: all, ran: make([]bool, len(all)), releasedAt: map[string]int{}, keySpentAt: -1}
}

// stillDown stands in releasedAt for an action that has not been let go.
const stillDown = -1

// observe judges the observation after a step of the tape, or after the zero
// step. The error is that step's, and is returned unless it is the game's fault.
func (j *judge) observe(s adapter.Step, obs adapter.Observation, err error) error {
	fault, isFault := errors.AsType[*adapter.Fault](err)
	if err != nil && !isFault {
		return err
	}
	j.before, j.now, j.fault = j.now, j.read(obs, j.now), fault
	if len(s.Inputs) == 0 && s.Ticks == 0 {
		j.before = nil
	} else {
		j.played, j.prior = j.played+1, j.before
	}
	if j.stalled = errors.Is(err, errStalled); j.played == 0 {
		j.prior = j.now
	}
	for _, in := range s.Inputs {
		if in.Kind == adapter.InputAction && in.Down {
			j.releasedAt[in.Name] = stillDown
		} else if in.Kind == adapter.InputAction {
			j.releasedAt[in.Name] = j.tick + 1
		}
	}
	j.tick += s.Ticks
	for i, o := range j.oracles {
		if o.check != nil && o.check(j) {
			j.ran[i] = true
		}
	}
	return nil
}

// report keeps a sighting, unless this run has already had it.
func (j *judge) report(s sighting) { j.reportSince(j.onset(true), s) }

func (j *judge) onset(holds bool) onset { return onset{holds, j.tick, max(0, j.played-1), j.prior} }

func (j *judge) reportSince(began onset, s sighting) {
	s.sound, s.before, s.atBoot = began.sound, began.before, j.played == 0
	if s.severity == "" {
		s.severity = s.Kind.severity()
	}
	like := 0
	for _, t := range j.sightings {
		if t.id() == s.id() {
			return
		}
		if t.class() == s.class() {
			like++
		}
	}
	if like < maxSightings {
		j.sightings = append(j.sightings, s)
	}
}

// maxSightings bounds, for each class, what is kept of a game that fails anew
// on every step. It is above maxFailures, so that a run notices its overflow.
const maxSightings = 2 * maxFailures

// lasted updates o, and reports whether its condition has now held for so many
// steps of a real-time game. In a turn-based one, every state is at rest.
func (j *judge) lasted(o *onset, holds bool, steps int) bool {
	if holds != o.holds {
		*o = j.onset(holds)
	}
	return holds && j.tick-o.tick >= j.pace(0, steps)*j.stepTicks()
}

// failed reports whether the game can go no further.
func (j *judge) failed() bool { return j.fault != nil }

// lacks returns what the kind's check needs, if this run has not had that.
func (j *judge) lacks(kind Kind) string {
	i := slices.IndexFunc(j.oracles, func(o oracle) bool { return o.kind == kind })
	able := j.ran[i]
	switch kind {
	case BlankScreen:
		able = j.caps.Pictures
	case BrokenText: // a screen with no text has none that is broken
		able = j.caps.Senses.Has(adapter.SenseText) || j.ran[i] || len(j.now.Labels) > 0
	case SoftLock, DeadInput:
		able = true
	}
	if able {
		return ""
	}
	return j.oracles[i].needs
}

// inPlay reports whether there is a transition, and the game was not over at its start.
func (j *judge) inPlay() bool { return j.before != nil && !j.failed() && !j.before.ended }

// tried reports whether the action has been down at all.
func (j *judge) tried(action string) bool { _, ok := j.releasedAt[action]; return ok }

// pressed reports whether the action was down in this step, or just before it.
func (j *judge) pressed(action string) bool {
	at, ok := j.releasedAt[action]
	return ok && (at == stillDown || j.tick-at <= j.pace(0, 2)*j.stepTicks())
}

// change returns a stat before and after the transition, if both views have it.
func (j *judge) change(stat string) (before, after float64, ok bool) {
	before, had := j.before.Stats[stat]
	after, has := j.now.Stats[stat]
	return before, after, had && has
}

var numbers = regexp.MustCompile(`-?\d+(?:[.,]\d+)*`)

// template returns text without its numbers, which vary from run to run.
func template(text string) string { return numbers.ReplaceAllLiteralString(text, "#") }
