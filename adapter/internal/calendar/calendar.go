// Package calendar holds the date and time zone of a run that names none.
package calendar

import (
	"cmp"
	"time"
)

// OrDefault fills in whichever of the two is zero.
func OrDefault(date time.Time, zone string) (time.Time, string) {
	if date.IsZero() {
		date = time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)
	}
	return date, cmp.Or(zone, "UTC")
}
