package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/dialog"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/widget"
	"github.com/jos-workstation/jos/tui/internal/words"
)

func (m *model) move(key string) tea.Cmd {
	m.focus.Move(ui.KeyRows(key, m.places()[m.number(m.focus)].Dy()-borders))
	return nil
}

func (m *model) scrollDetail(key string) tea.Cmd {
	const rows = 3
	m.detail.Move(rows * ui.KeyRows(strings.ToLower(key), 0))
	return nil
}

func (m *model) cyclePanes(by int) {
	next := (m.number(m.focus) + by) % len(m.panes)
	if m.needless(m.panes[next].Pane) {
		next = (next + by) % len(m.panes)
	}
	m.focusOn(m.panes[next].Pane)
}

func (m *model) goIn() {
	if m.focus == m.documents {
		m.focusOn(m.flow)
	} else {
		m.focusOn(m.detail)
	}
}

// wayBack is what esc would do, or nil.
func (m *model) wayBack() func() {
	switch list, _ := m.focus.(ui.Filtered); {
	case list != nil && list.Filter() != "":
		return func() { list.SetFilter("") }
	case m.zoomed:
		return func() { m.zoomed = false }
	case m.focus == m.detail && (m.subject.IsRecord() || m.needless(m.flow)):
		return func() { m.focusOn(m.source) }
	case m.focus == m.detail:
		return func() { m.focusOn(m.flow) }
	case m.focus == m.flow:
		return func() {
			m.focus = m.source
			m.flow.Follow()
			m.detail.ShowRecord()
		}
	case m.focus != m.documents:
		return func() { m.focusOn(m.documents) }
	case m.documents.Opened():
		return m.documents.Close
	}
	return nil
}

func (m *model) turn(by int) {
	if pane, ok := m.focus.(ui.Tabbed); ok {
		pane.Turn(by)
	} else {
		m.detail.Turn(by)
	}
}

func (m *model) startFilter() {
	m.filter = &widget.Editor{}
	m.filter.Insert(m.focus.(ui.Filtered).Filter())
}

func (m *model) copy(string) tea.Cmd {
	text, what := m.focus.Copy()
	if text == "" {
		return m.status.update(ui.Notice{Text: "There is nothing to copy"})
	}
	return tea.Batch(tea.SetClipboard(text), m.status.update(ui.Notice{Text: "Copied " + what}))
}

func (m *model) help(string) tea.Cmd {
	legend := []string{m.look.Title.Render("Glyphs")}
	for _, statuses := range [][]string{{"pending", "running", "waiting", "ok", "failed"}, {"continued", "skipped", "cancelled", "interrupted", "resumed"}} {
		var line string
		for _, status := range statuses {
			line += words.Status(m.look, status, status) + strings.Repeat(" ", len("interrupted ")-len(status))
		}
		legend = append(legend, line)
	}
	search := dialog.Choice{Hint: ui.Hint{Key: "/", Label: "search these, and the actions with no key"}, Do: m.openPalette}
	lines := append(m.actions.Help(m.look.Theme, m.focus.Name()), legend...)
	return m.open(&dialog.Dialog{Look: m.look, Title: "Keys", Content: dialog.Content{Lines: lines, Choices: []dialog.Choice{search}}})
}

func (m *model) quit(string) tea.Cmd {
	leave := func(string) tea.Cmd {
		tasks := m.work
		m.leaving = true
		return func() tea.Msg {
			_, _ = tasks.Leave() // Run is told the same
			return tea.QuitMsg{}
		}
	}
	if question, needed := m.work.Quit(append([]kernel.Summary{m.runOnScreen()}, m.status.runs...), leave); needed {
		return m.open(question)
	}
	return tea.Quit
}
