package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/action"
	"github.com/jos-workstation/jos/tui/internal/detail"
	"github.com/jos-workstation/jos/tui/internal/dialog"
	"github.com/jos-workstation/jos/tui/internal/documents"
	"github.com/jos-workstation/jos/tui/internal/flow"
	"github.com/jos-workstation/jos/tui/internal/history"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

func (m *model) viewActions() []action.Action {
	inDetail, ofRun := []string{detail.Name}, []string{documents.Name, flow.Name, detail.Name}
	hasRun := func() bool { return m.runOnScreen().ID != "" }
	found := func() bool { return m.detail.Matches() > 0 }
	noMatch := "Nothing is found; " + m.look.KeyOf("search", "/") + " searches"
	return []action.Action{{
		Name: "failure", Keys: []string{"F"}, When: func() bool { return hasRun() && m.flow.HasFailure() }, Otherwise: "Nothing on screen has failed",
		Help: "go to the first failure, then the next", Do: plain(m.goToFailure),
	}, {
		Name: "bars", Keys: []string{"b"}, Panes: ofRun, When: func() bool { return m.subject.Run != "" || hasRun() }, Otherwise: "Only a run has times to draw",
		Help: "the steps on a time axis, or the graph", Do: plain(m.flow.ToggleBars),
	}, {
		Name: "compare", Keys: []string{"="}, Panes: ofRun, When: m.comparable, Otherwise: "It takes two runs of a document to compare",
		Help: "compare with the run before, or mark one", Do: m.compare,
	}, {
		Name: "search", Keys: []string{"/"}, Panes: inDetail, Help: "in Detail: search the text", Do: plain(m.startFilter),
	}, {
		Name: "next match", Keys: []string{"n"}, Panes: inDetail, When: found, Otherwise: noMatch,
		Help: "to the next line found", Do: plain(func() { m.detail.FindNext(1) }),
	}, {
		Name: "previous match", Keys: []string{"N"}, Panes: inDetail, When: found, Otherwise: noMatch, Quiet: true,
		Help: "to the line found before", Do: plain(func() { m.detail.FindNext(-1) }),
	}, {
		Name: "wrap", Keys: []string{"w"}, Quiet: true, Help: "cut Detail's long lines, or wrap them", Do: plain(m.detail.ToggleWrap),
	}, {
		Name: "follow", Keys: []string{"W"}, When: m.detail.Grows, Otherwise: "Nothing in Detail is growing",
		Help: "follow the output's end, or pause", Do: plain(m.detail.ToggleFollow),
	}}
}

func (m *model) goToFailure() {
	m.flow.GoToFailure()
	if m.focus != m.detail {
		m.focusOn(m.flow)
	}
	m.detail.ShowOutput()
}

// selectedRun is known before its scene has come, which keys can be faster than.
func (m *model) selectedRun() kernel.Summary {
	if run := m.runOnScreen(); run.ID != "" || m.subject.Run == "" {
		return run
	}
	return m.documents.Run(m.subject.Run)
}

func (m *model) comparable() bool {
	run := m.selectedRun()
	if run.ID == "" {
		return false
	}
	_, ok := m.documents.Neighbour(run)
	return ok
}

// compare takes two presses in a list of runs, so that any two can be picked.
func (m *model) compare(string) tea.Cmd {
	run, other := m.selectedRun(), m.documents.Marked()
	if m.focus == m.documents && m.documents.Opened() && other.ID == "" {
		m.documents.Mark(run)
		return m.status.update(ui.Notice{Text: "Marked. Compare on another run, or again for the one before"})
	}
	if m.documents.Mark(kernel.Summary{}); other.ID == "" || other.ID == run.ID || other.Document != run.Document {
		other, _ = m.documents.Neighbour(run)
	}
	look := m.look
	return m.open(&dialog.Dialog{Look: look, Title: "Two runs, step by step", Load: func() dialog.Content {
		return dialog.Content{Lines: history.Read(look, [2]string{other.Dir, run.Dir})}
	}})
}
