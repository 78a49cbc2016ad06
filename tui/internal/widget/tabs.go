package widget

import (
	"fmt"
	"strings"

	"github.com/jos-workstation/jos/themes"
)

// Tabs is names of which one is current. That one is in brackets, which show without colour.
type Tabs struct {
	Names   []string
	Current int
	// brief is set while only the current name is drawn.
	brief bool
}

// Turn goes some tabs to the right, or left, and round.
func (t *Tabs) Turn(by int) { t.Current = (t.Current + by + len(t.Names)) % len(t.Names) }

// Click picks the tab that is drawn at a column, or the next if only one is drawn.
func (t *Tabs) Click(column int) {
	if t.brief {
		if column >= 0 && column < len(t.Names[t.Current]+"[] 1/4") {
			t.Turn(1)
		}
		return
	}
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

// View draws the names in a row or, if that is too wide, the current one and its place.
func (t *Tabs) View(theme *themes.Theme, width int) string {
	if t.brief = len(strings.Join(t.Names, " ")+"[]") > width; t.brief {
		return theme.Accent.Render("["+t.Names[t.Current]+"]") + theme.Muted.Render(fmt.Sprintf(" %d/%d", t.Current+1, len(t.Names)))
	}
	names := make([]string, len(t.Names))
	for i, name := range t.Names {
		if names[i] = theme.Muted.Render(name); i == t.Current {
			names[i] = theme.Accent.Render("[" + name + "]")
		}
	}
	return strings.Join(names, " ")
}
