package themes

import (
	"fmt"
	"time"
)

const (
	tenth = 100 * time.Millisecond
	day   = 24 * time.Hour
)

// Duration writes how long something took: 4ms, 0.3s, 12.4s, 2m05s, 1h02m.
// It rounds down, and takes a negative duration for zero.
func Duration(d time.Duration) string {
	switch {
	case d < tenth:
		return fmt.Sprintf("%dms", max(d, 0)/time.Millisecond)
	case d < time.Minute:
		return fmt.Sprintf("%d.%ds", d/time.Second, d%time.Second/tenth)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
}

// Age writes how long ago something happened, in its largest unit: 4s, 12m, 3h,
// 2d. It rounds down, and takes a negative duration for zero.
func Age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/day)
	}
}
