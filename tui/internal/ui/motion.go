package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
)

// far is more rows than anything has.
const far = 1 << 30

// KeyRows is how many rows down a key moves, or up, or 0 if it is no motion.
func KeyRows(key string, page int) int {
	page = max(page-1, 1)
	switch key {
	case "j", "down":
		return 1
	case "k", "up":
		return -1
	case "pgdown", "ctrl+d":
		return page
	case "pgup", "ctrl+u":
		return -page
	case "end", "G":
		return far
	case "home":
		return -far
	}
	return 0
}

// WheelRows is how many rows of text a turn of the wheel scrolls.
func WheelRows(wheel tea.MouseWheelMsg) int {
	const rows = 3
	switch wheel.Button {
	case tea.MouseWheelDown:
		return rows
	case tea.MouseWheelUp:
		return -rows
	}
	return 0
}

// Hints draws keys and their labels in a row.
func (l Look) Hints(hints []Hint) string {
	drawn := make([]string, len(hints))
	for i, hint := range hints {
		drawn[i] = l.Key.Render(hint.Key) + " " + hint.Label
	}
	return strings.Join(drawn, "  ")
}
