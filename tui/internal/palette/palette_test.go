package palette

import (
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func TestAClickSelectsARowAndASecondChoosesIt(t *testing.T) {
	var chosen string
	p := &Palette{Look: uitest.Look()}
	for _, name := range []string{"first", "second"} {
		p.Entries = append(p.Entries, Entry{Name: name, Do: func() tea.Cmd {
			chosen = name
			return nil
		}})
	}
	p.Init()
	const prompt, second, blank = 1, 4, 9
	for i, y := range []int{prompt, blank, second, second} {
		p.View(80, 22)
		if _, open := p.Update(tea.MouseClickMsg{X: 5, Y: y, Button: tea.MouseLeft}); open != (i < 3) {
			t.Fatalf("after click %d it is open: %v", i, open)
		}
	}
	if chosen != "second" {
		t.Errorf("%q was chosen", chosen)
	}
}
