package oracle

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/playwitness/playwitness/tester/internal/kept"
	"github.com/playwitness/playwitness/tester/sweep/internal/world"
)

// slack absorbs the rounding of sums of fractions.
const slack = 1e-6

func (w *Watcher) invariant() Reach {
	var notNumbers []string
	for name, value := range w.now.Stats {
		if math.IsNaN(value) && !kept.IgnoredText(w.rules.Ignore, name) {
			notNumbers = append(notNumbers, name)
		}
	}
	slices.Sort(notNumbers)
	for _, name := range notNumbers {
		w.report(Failure{
			Kind: Invariant, Subject: world.Template(world.Quote(name)) + ":nan", Title: world.Quote(name) + " is NaN",
			Hint: "It is computed from a missing value, or from zero divided by zero.",
		})
	}
	for _, r := range w.rules.Ranges {
		side, limit := breach(r, w.now.Stats)
		if side == "" || r.Stat == w.unpaid {
			continue
		}
		if w.before != nil {
			// A stat that stays out of range is reported only when it gets there.
			if earlier, _ := breach(r, w.before.Stats); earlier == side {
				continue
			}
		}
		beyond := map[string]string{"min": "below its minimum", "max": "above its maximum"}[side]
		w.report(Failure{
			Kind: Invariant, Subject: r.Stat + ":" + side,
			Title: fmt.Sprintf("%s is %g, %s of %g", r.Stat, w.now.Stats[r.Stat], beyond, limit),
			Hint:  "What changed it in the last step neither checks nor clamps it.",
		})
	}
	if len(w.now.Stats) == 0 {
		return Unable
	}
	return Exercised
}

// breach says which end of its range the stat is beyond, if any.
func breach(r world.Range, stats map[string]float64) (side string, limit float64) {
	value, ok := stats[r.Stat]
	switch low, high := r.Min.Value(stats), r.Max.Value(stats); {
	case ok && value < low-slack:
		return "min", low
	case ok && value > high+slack:
		return "max", high
	}
	return "", 0
}

func (w *Watcher) unpaidPurchase() (reached Reach) {
	// The stat is remembered for this one step, so that the invariant oracle does
	// not report the debt as a second failure.
	w.unpaid = ""
	if !w.inPlay() {
		return Unable
	}
	for _, p := range w.rules.Purchases {
		owned, owns, knowsGoods := w.change(p.Gives)
		had, has, knowsFunds := w.change(p.Pays)
		if !knowsGoods || !knowsFunds || !w.tried(p.Action) {
			continue
		}
		bought := owns > owned && w.pressed(p.Action)
		reached = max(reached, reach(bought))
		if !bought || had >= p.Price-slack && had-has >= p.Price-slack {
			continue
		}
		w.unpaid = p.Pays
		w.report(Failure{
			Kind: UnpaidPurchase, Subject: p.Action,
			Title: fmt.Sprintf("%s succeeds without the price of %g being paid: %s goes from %g to %g", p.Action, p.Price, p.Pays, had, has),
			Hint:  "The sale does not check the funds first, or does not take them.",
		})
	}
	return reached
}

// damage is what a step's messages announce.
type damage struct {
	messages string
	hit      bool
	// amount is the sum of the hits, or NaN if the messages do not say.
	amount float64
}

// hits returns the damage that the latest step announces. A game repeats its
// messages a lot, so the last answer is remembered.
func (w *Watcher) hits() (hit bool, amount float64) {
	messages, pattern, d := w.rules.Messages(w.now), w.rules.Health.Damage, &w.damage
	if pattern == nil || messages == "" {
		return false, 0
	}
	if messages != d.messages {
		*d = damage{messages: messages}
		for _, match := range pattern.FindAllStringSubmatch(messages, -1) {
			d.hit, d.amount = true, d.amount+amountOf(match)
		}
	}
	return d.hit, d.amount
}

// amountOf returns the number in a match's first group, or NaN.
func amountOf(match []string) float64 {
	if len(match) > 1 {
		if n, err := strconv.ParseFloat(match[1], 64); err == nil {
			return n
		}
	}
	return math.NaN()
}

func (w *Watcher) harmlessDamage() Reach {
	_, labelled := w.now.Labels[w.rules.Message]
	if w.rules.Health.Damage == nil || !w.inPlay() || !labelled && len(w.now.Events) == 0 {
		return Unable
	}
	was, is, known := w.change(w.rules.Health.Stat)
	if !known {
		return Unable
	}
	hit, amount := w.hits()
	if !hit || w.now.Ended || !w.now.SameLevel(w.before) {
		return Able
	}
	most := was // the most health that the player can have had before the hit
	if w.rules.Health.Heal != nil {
		if heals := len(w.rules.Health.Heal.FindAllStringIndex(w.rules.Messages(w.now), -1)); heals > 0 && w.rules.Health.Heals == 0 {
			return Able // a healing of any amount may hide the hit
		} else if heals > 0 {
			most += float64(heals) * w.rules.Health.Heals
		}
	}
	title := fmt.Sprintf("The game announces %g damage, and %s goes from %g to %g", amount, w.rules.Health.Stat, was, is)
	harmless := is > max(0, most-amount)+slack
	if math.IsNaN(amount) {
		title = fmt.Sprintf("The game announces damage, and %s goes from %g to %g", w.rules.Health.Stat, was, is)
		harmless = is >= most
	}
	if harmless {
		w.report(Failure{
			Kind: HarmlessDamage, Subject: w.rules.Health.Stat, Title: title,
			Hint: "The damage is not applied, or a floor keeps the player alive.",
		})
	}
	return Exercised
}

func (w *Watcher) wastedResource() (reached Reach) {
	if !w.inPlay() {
		return Unable
	}
	for _, u := range w.rules.Uses {
		had, has, knowsStock := w.change(u.Spends)
		was, is, knowsEffect := w.change(u.Restores)
		if !knowsStock || !knowsEffect || !w.tried(u.Action) {
			continue
		}
		used := has < had && w.pressed(u.Action) && !w.now.Ended
		reached = max(reached, reach(used))
		if !used {
			continue
		}
		// A hit in the same turn can hide the effect, and in real time it may come later.
		hit, _ := w.hits()
		if full := was >= w.rules.Ceiling(u.Restores, w.before.Stats); full || w.rules.TurnBased() && !hit && is == was {
			w.report(Failure{
				Kind: WastedResource, Subject: u.Action,
				Title: fmt.Sprintf("%s uses up %s (%g to %g) and does nothing for %s (%g to %g)", u.Action, u.Spends, had, has, u.Restores, was, is),
				Hint:  "It is spent before anything checks that it would help.",
			})
		}
	}
	return reached
}
