package dialog

import (
	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/widget"
)

// Entry is a safe row of a [Menu], and the safe lines that tell of it while it is selected.
type Entry struct {
	Row   string
	About []string
}

// Menu is a [ui.Dialog] in which one key acts on the selected entry. Set its fields before opening it.
type Menu struct {
	Look  ui.Look
	Title string
	// Load gets the entries off the screen's goroutine, or else lines that say why there are none.
	Load func() (entries []widget.Item[Entry], otherwise []string)
	// Choice is given the id of the selected entry.
	Choice Choice

	list  widget.List[Entry]
	about widget.Text
}

type listedMsg struct {
	menu      *Menu
	entries   []widget.Item[Entry]
	otherwise []string
}

// Init starts loading.
func (m *Menu) Init() tea.Cmd {
	return func() tea.Msg {
		entries, otherwise := m.Load()
		return listedMsg{m, entries, otherwise}
	}
}

// Update takes keys and the entries.
func (m *Menu) Update(msg tea.Msg) (cmd tea.Cmd, open bool) {
	const page = 10
	switch msg := msg.(type) {
	case listedMsg:
		if msg.menu == m {
			m.list.Set(msg.entries)
			m.about.Set(msg.otherwise)
			m.move(0)
		}
	case tea.KeyPressMsg:
		switch key := msg.String(); {
		case key == "esc" || key == "q" || key == "ctrl+c":
			return nil, false
		case key == m.Choice.Key && m.list.Len() > 0:
			return m.Choice.Do(m.list.ID()), false
		default:
			m.move(ui.KeyRows(key, page))
		}
	}
	return nil, true
}

func (m *Menu) move(by int) {
	m.list.Move(by)
	if entry, ok := m.list.Selected(); ok {
		m.about.Set(entry.About)
	}
}

// Hints is the choice, and the way out.
func (m *Menu) Hints() []ui.Hint {
	out := ui.Hint{Key: "esc", Label: "close"}
	if m.list.Len() == 0 {
		return []ui.Hint{out}
	}
	return []ui.Hint{m.Choice.Hint, {Key: "j/k", Label: "move"}, out}
}

// View draws the entries, and under them what there is to tell.
func (m *Menu) View(width, height int) ([]string, *tea.Cursor) {
	var rows []string
	if m.list.Len() > 0 {
		rows = append(m.list.View(m.Look.Theme, width-4, height/2, func(entry Entry, _ int) string { return entry.Row }), "")
	}
	rows = widget.Indent(append(rows, m.about.View(width-4, max(height-2-len(rows), 0))...))
	box := widget.Box{Title: " " + m.Look.Title.Render(m.Title), Focused: true}
	return box.View(m.Look.Theme, rows, width, min(len(rows)+2, height)), nil
}
