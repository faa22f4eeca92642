package plain

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// unitWord matches a unit of time that is spelt out. The group that matches is
// the start of the word, and is Go's name for the unit.
var unitWord = regexp.MustCompile(`(m)illi(s)ec(?:ond)?s?|(ms)ecs?|(s)ec(?:ond)?s?|(m)in(?:ute)?s?|(h)(?:ou)?rs?`)

// Duration reads a time as people type it: 500ms, 5 min or 1 minute 30 seconds.
func Duration(text string) (time.Duration, error) {
	short := unitWord.ReplaceAllString(strings.ToLower(text), "$1$2$3$4$5$6")
	d, err := time.ParseDuration(strings.Join(strings.Fields(short), ""))
	if err != nil {
		return 0, errors.New("write a time with its unit, which is ms, s, m or h, as in 3s or 1.5m")
	}
	return d, nil
}
