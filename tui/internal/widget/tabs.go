package widget

import (
	"strings"

	"github.com/jos-workstation/jos/themes"
)

// Tabs is names of which one is current. That one is in brackets, which show without colour.
type Tabs struct {
	Names   []string
	Current int
}

// Turn goes some tabs to the right, or left, and round.
func (t *Tabs) Turn(by int) { t.Current = (t.Current + by + len(t.Names)) % len(t.Names) }

// Click picks the tab that is drawn at a column.
func (t *Tabs) Click(column int) {
	for i, name := range t.Names {
		width := len(name) + 1
		if i == t.Current {
			width += len("[]")
		}
		if column >= 0 && column < width {
			t.Current = i
			return
		}
		column -= width
	}
}

// View draws the names in a row.
func (t *Tabs) View(theme *themes.Theme) string {
	names := make([]string, len(t.Names))
	for i, name := range t.Names {
		if names[i] = theme.Muted.Render(name); i == t.Current {
			names[i] = theme.Accent.Render("[" + name + "]")
		}
	}
	return strings.Join(names, " ")
}
