package platformer

import (
	"fmt"
	"slices"
)

// An Edit changes one line of the game.
type Edit struct {
	// Name is short and unique, and can name a folder.
	Name string
	// Description is a sentence that says what changed.
	Description string
	// Finishable is set if the edited game can still be won. The package's
	// tests show which it is, by a search over the game's rules.
	Finishable bool

	change change
}

// Edits returns 30 edits that leave the game finishable, and then 15 that do not.
func Edits() []Edit {
	return slices.Concat(tunings(), movedPlatforms(), menuEdits(), breakages())
}

// tunings takes each number of the physics to both ends of 15%, and to a point
// on the way to each end.
func tunings() []Edit {
	var edits []Edit
	for _, setting := range []struct {
		name, subject string
		value         int
		percents      []int
	}{
		{"speed", "The running speed", 240, []int{-15, -4, 8, 15}},
		{"jump", "The jump's take-off speed", 660, []int{-15, -5, 10, 15}},
		{"gravity", "Gravity", 1800, []int{-15, -9, 6, 15}},
	} {
		for _, percent := range setting.percents {
			way, size := "higher", percent
			if percent < 0 {
				way, size = "lower", -percent
			}
			edits = append(edits, Edit{
				Name:        fmt.Sprintf("%s-%d-%s", setting.name, size, way),
				Description: fmt.Sprintf("%s is %d%% %s.", setting.subject, size, way),
				Finishable:  true,
				change:      set(setting.name, setting.value, float64(setting.value*(100+percent))/100),
			})
		}
	}
	return edits
}

// movedPlatforms moves a platform of each level in each of the four directions.
// Every one of them is a platform that the walkthrough stands on.
func movedPlatforms() []Edit {
	move := func(name, description, from, to string) Edit {
		return Edit{name, description, true, change{"levels.js", from, to}}
	}
	return []Edit{
		move("level-1-left", "In level 1, the first ground is a tile further left.", "x: 0, y: 15, w: 9", "x: -1, y: 15, w: 9"),
		move("level-1-right", "In level 1, the ground with the spikes is a tile further right.", "x: 12, y: 15", "x: 13, y: 15"),
		move("level-1-up", "In level 1, the key's plank is a tile higher.", "x: 15, y: 13", "x: 15, y: 12"),
		move("level-1-down", "In level 1, the door's ground is half a tile lower.", "x: 26, y: 13", "x: 26, y: 13.5"),
		move("level-2-left", "In level 2, the key's plank is a tile further left.", "x: 10, y: 8, w: 4", "x: 9, y: 8, w: 4"),
		move("level-2-right", "In level 2, the ground with the spikes is half a tile further right.", "x: 8, y: 15", "x: 8.5, y: 15"),
		move("level-2-up", "In level 2, the middle plank is a tile higher.", "x: 16, y: 10", "x: 16, y: 9"),
		move("level-2-down", "In level 2, the third ground is a tile lower.", "x: 21, y: 14", "x: 21, y: 15"),
		move("level-3-left", "In level 3, the last plank before the door's is half a tile further left.", "x: 10, y: 8, w: 2", "x: 9.5, y: 8, w: 2"),
		move("level-3-right", "In level 3, the second pillar is a tile further right.", "x: 14, y: 15", "x: 15, y: 15"),
		move("level-3-up", "In level 3, the third pillar is half a tile higher.", "x: 19, y: 14", "x: 19, y: 13.5"),
		move("level-3-down", "In level 3, the plank to the left of the key's is a tile lower.", "x: 22, y: 9", "x: 22, y: 10"),
	}
}

func menuEdits() []Edit {
	const button = "{ x: 480, y: 290 }"
	return []Edit{
		{"intro-2.5s", "The intro lasts 2.5 seconds, up from 2.", true, set("intro", 2, 2.5)},
		{"intro-3.5s", "The intro lasts 3.5 seconds, up from 2.", true, set("intro", 2, 3.5)},
		{"intro-6s", "The intro lasts 6 seconds, up from 2.", true, set("intro", 2, 6)},
		{"button-lower", "The Start button is 60 pixels lower.", true, set("button", button, "{ x: 480, y: 350 }")},
		{"button-left", "The Start button is 200 pixels further left.", true, set("button", button, "{ x: 280, y: 290 }")},
		{"button-corner", "The Start button is in the top right corner.", true, set("button", button, "{ x: 820, y: 50 }")},
	}
}

func breakages() []Edit {
	level := func(name, description, from, to string) Edit {
		return Edit{name, description, false, change{"levels.js", from, to}}
	}
	rule := func(name, description, from, to string) Edit {
		return Edit{name, description, false, change{"rules.js", from, to}}
	}
	return []Edit{
		level("level-1-high-key", "In level 1, the key is out of reach.", "x: 15, y: 13", "x: 15, y: 8"),
		level("level-1-wide-gap", "In level 1, the pit is too wide to jump.", "x: 0, y: 15, w: 9", "x: 0, y: 15, w: 4"),
		level("level-1-high-door", "In level 1, the door's ground is too high to climb.", "x: 26, y: 13", "x: 26, y: 9"),
		level("level-2-high-key", "In level 2, the key is out of reach.", "x: 10, y: 8, w: 4", "x: 10, y: 4, w: 4"),
		level("level-2-no-plank", "In level 2, the middle plank is gone.", "{ x: 16, y: 10, w: 4, plank: true },", ""),
		level("level-2-spikes", "In level 2, spikes cover the second ground.", "spikes: [4, 5] ", "spikes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] "),
		level("level-3-no-pillar", "In level 3, the second pillar is gone.", "{ x: 14, y: 15, w: 2 },", ""),
		level("level-3-high-door", "In level 3, the door is out of reach.", "x: 2, y: 7", "x: 2, y: 2"),
		level("level-3-wide-gap", "In level 3, the last gap is too wide to jump.", "x: 2, y: 7, w: 5", "x: 0, y: 7, w: 2"),
		rule("door-stuck", "No door ever opens.", "hero.hasKey && atDoor(room, hero)", "hero.hasKeys && atDoor(room, hero)"),
		rule("key-stuck", "The key cannot be picked up.", "near(hero, room.key, 24, 36)", "near(hero, room.key, 24, 0)"),
		rule("no-ending", "The last door leads back to level 1, and never to the ending.", `else this.begin("won");`, "else this.enter(1);"),
		{"jump-far-too-low", "The jump's take-off speed is a third lower.", false, set("jump", 660, 440)},
		{"gravity-doubled", "Gravity is twice as strong.", false, set("gravity", 1800, 3600)},
		{"speed-halved", "The running speed is halved.", false, set("speed", 240, 120)},
	}
}

// set changes a value in settings.js.
func set(name string, from, to any) change {
	return change{"settings.js", fmt.Sprintf("%s: %v,", name, from), fmt.Sprintf("%s: %v,", name, to)}
}
