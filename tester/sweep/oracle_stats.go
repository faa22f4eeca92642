package sweep

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// slack absorbs the rounding of sums of fractions.
const slack = 1e-6

func (j *judge) invariant() bool {
	var notNumbers []string
	for name, value := range j.now.Stats {
		if math.IsNaN(value) && !j.ignored(name) {
			notNumbers = append(notNumbers, name)
		}
	}
	slices.Sort(notNumbers)
	for _, name := range notNumbers {
		j.report(sighting{
			Kind: Invariant, Subject: template(quote(name)) + ":nan", title: quote(name) + " is NaN",
			hint: "It is computed from a missing value, or from zero divided by zero.",
		})
	}
	for _, r := range j.ranges {
		side, limit := r.breach(j.now.Stats)
		if side == "" || r.stat == j.unpaid {
			continue
		}
		if j.before != nil {
			if earlier, _ := r.breach(j.before.Stats); earlier == side {
				continue
			}
		}
		beyond := map[string]string{"min": "below its minimum", "max": "above its maximum"}[side]
		j.report(sighting{
			Kind: Invariant, Subject: r.stat + ":" + side,
			title: fmt.Sprintf("%s is %g, %s of %g", r.stat, j.now.Stats[r.stat], beyond, limit),
			hint:  "What changed it in the last step neither checks nor clamps it.",
		})
	}
	return len(j.now.Stats) > 0
}

// breach says which end of its range the stat is beyond, if any.
func (r statRange) breach(stats map[string]float64) (side string, limit float64) {
	value, ok := stats[r.stat]
	switch low, high := r.low.value(stats), r.high.value(stats); {
	case ok && value < low-slack:
		return "min", low
	case ok && value > high+slack:
		return "max", high
	}
	return "", 0
}

func (j *judge) unpaidPurchase() (ran bool) {
	// The debt that such a purchase leaves is no second finding.
	j.unpaid = ""
	if !j.inPlay() {
		return false
	}
	for _, p := range j.Purchases {
		owned, owns, knowsGoods := j.change(p.Gives)
		had, has, knowsFunds := j.change(p.Pays)
		if !knowsGoods || !knowsFunds || !j.tried(p.Action) {
			continue
		}
		ran = true
		if owns <= owned || !j.pressed(p.Action) || had >= p.Price-slack && had-has >= p.Price-slack {
			continue
		}
		j.unpaid = p.Pays
		j.report(sighting{
			Kind: UnpaidPurchase, Subject: p.Action,
			title: fmt.Sprintf("%s succeeds without the price of %g being paid: %s goes from %g to %g", p.Action, p.Price, p.Pays, had, has),
			hint:  "The sale does not check the funds first, or does not take them.",
		})
	}
	return ran
}

// hits returns whether the step's messages announce damage, and its sum.
func (j *judge) hits() (hit bool, amount float64) {
	message := j.messages(j.now)
	if j.damage == nil || message == "" {
		return false, 0
	}
	for _, match := range j.damage.FindAllStringSubmatch(message, -1) {
		n := math.NaN()
		if len(match) > 1 {
			if parsed, err := strconv.ParseFloat(match[1], 64); err == nil {
				n = parsed
			}
		}
		hit, amount = true, amount+n
	}
	return hit, amount
}

func (j *judge) harmlessDamage() bool {
	_, labelled := j.now.Labels[j.Message]
	if j.damage == nil || !j.inPlay() || !labelled && len(j.now.Events) == 0 {
		return false
	}
	was, is, known := j.change(j.Health.Stat)
	hit, amount := j.hits()
	if !known || !hit || j.now.ended || !j.now.sameLevel(j.before) {
		return known
	}
	most := was
	if j.heal != nil {
		if heals := len(j.heal.FindAllStringIndex(j.messages(j.now), -1)); heals > 0 && j.Health.Heals == 0 {
			return true
		} else if heals > 0 {
			most += float64(heals) * j.Health.Heals
		}
	}
	title := fmt.Sprintf("The game announces %g damage, and %s goes from %g to %g", amount, j.Health.Stat, was, is)
	harmless := is > max(0, most-amount)+slack
	if math.IsNaN(amount) {
		title = fmt.Sprintf("The game announces damage, and %s goes from %g to %g", j.Health.Stat, was, is)
		harmless = is >= most
	}
	if harmless {
		j.report(sighting{
			Kind: HarmlessDamage, Subject: j.Health.Stat, title: title,
			hint: "The damage is not applied, or a floor keeps the player alive.",
		})
	}
	return true
}

func (j *judge) wastedResource() (ran bool) {
	if !j.inPlay() {
		return false
	}
	for _, u := range j.Uses {
		had, has, knowsStock := j.change(u.Spends)
		was, is, knowsEffect := j.change(u.Restores)
		if !knowsStock || !knowsEffect || !j.tried(u.Action) {
			continue
		}
		ran = true
		if has >= had || !j.pressed(u.Action) || j.now.ended {
			continue
		}
		// A hit in the same turn can hide the effect, and in real time it may come later.
		hit, _ := j.hits()
		if full := was >= j.ceiling(u.Restores, j.before.Stats); full || j.turnBased() && !hit && is == was {
			j.report(sighting{
				Kind: WastedResource, Subject: u.Action,
				title: fmt.Sprintf("%s uses up %s (%g to %g) and does nothing for %s (%g to %g)", u.Action, u.Spends, had, has, u.Restores, was, is),
				hint:  "It is spent before anything checks that it would help.",
			})
		}
	}
	return ran
}
