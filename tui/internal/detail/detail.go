// Package detail is the pane that shows the selected step in full.
package detail

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/themes/termtext"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/widget"
)

// Name is the pane's.
const Name = "Detail"

const (
	outputTab = iota
	criteriaTab
	ledgerTab
	documentTab
)

// Pane is a [ui.Pane].
type Pane struct {
	look  ui.Look
	tabs  widget.Tabs
	text  widget.Text
	scene feed.Scene
	page  page
}

// page tells other text, which is read from its start, from more of the same.
type page struct {
	document, run string
	tab, step     int
}

// New makes the pane.
func New(look ui.Look) *Pane {
	return &Pane{look: look, tabs: widget.Tabs{Names: []string{"Output", "Criteria", "Ledger", "Document"}}}
}

// Name is [Name].
func (p *Pane) Name() string { return Name }

// Title is the tabs.
func (p *Pane) Title() string { return p.tabs.View(p.look.Theme) }

// Remark says where there is more to scroll to.
func (p *Pane) Remark() string { return p.text.More() }

// Rows is how many lines there are.
func (p *Pane) Rows() int { return len(p.text.Lines()) }

// Update takes in the scene.
func (p *Pane) Update(msg tea.Msg) {
	if scene, ok := msg.(feed.Scene); ok {
		p.scene = scene
		p.write()
	}
}

func (p *Pane) write() {
	now, follow := page{document: p.scene.Subject.Document, tab: p.tabs.Current}, false
	switch now.tab {
	case outputTab:
		now.run, now.step, follow = p.scene.State.ID, p.scene.Step, p.scene.State.ID != ""
		p.text.Set(p.output())
	case criteriaTab:
		now.run, now.step = p.scene.State.ID, p.scene.Step
		p.text.Set(p.criteria())
	case ledgerTab:
		now.run, follow = p.scene.Subject.Run, true
		p.text.Set(p.ledger())
	case documentTab:
		p.text.Set(p.document())
	}
	if now != p.page {
		p.page = now
		p.text.Rewind(follow)
	}
}

// Turn changes the tab.
func (p *Pane) Turn(by int) {
	p.tabs.Turn(by)
	p.write()
}

// ShowOutput goes to the first tab.
func (p *Pane) ShowOutput() { p.Turn(outputTab - p.tabs.Current) }

// ShowsLedger reports whether the scene needs its ledger.
func (p *Pane) ShowsLedger() bool { return p.tabs.Current == ledgerTab }

// Move scrolls.
func (p *Pane) Move(by int) { p.text.Move(by) }

// Click picks a tab.
func (p *Pane) Click(column, row int) {
	if row < 0 {
		p.tabs.Click(column)
		p.write()
	}
}

// Copy is the text of the tab.
func (p *Pane) Copy() (text, what string) {
	if p.tabs.Current == documentTab {
		return p.scene.Source, "the document"
	}
	var plain strings.Builder
	for _, line := range p.text.Lines() {
		plain.WriteString(termtext.Plain(line) + "\n")
	}
	return plain.String(), "the " + strings.ToLower(p.tabs.Names[p.tabs.Current])
}

// View draws the rows in view.
func (p *Pane) View(width, height int) []string {
	if p.scene.Subject == (ui.Subject{}) {
		return widget.Note(p.look.Theme, "The selected step's output, criteria and ledger are shown here.", width)
	}
	return widget.Indent(p.text.View(width-2, height))
}
