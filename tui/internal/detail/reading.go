package detail

import (
	"fmt"
	"strings"

	"github.com/jos-workstation/jos/kernel"
)

// Filter is the text that is searched for. No line is hidden for lack of it.
func (p *Pane) Filter() string { return p.sought }

// SetFilter searches for text.
func (p *Pane) SetFilter(text string) {
	p.sought = text
	p.text.Find(text)
}

// Matches is how many lines the search has found.
func (p *Pane) Matches() int {
	_, count := p.text.Found()
	return count
}

// FindNext goes to the next of them, or to the one before.
func (p *Pane) FindNext(by int) { p.text.FindNext(by) }

// ToggleWrap cuts long lines at the edge, or wraps them again.
func (p *Pane) ToggleWrap() {
	if p.text.Cuts() {
		p.text.Cut("")
	} else {
		p.text.Cut(p.look.Glyphs.Ellipsis)
	}
}

// Grows reports whether there may be more to come at the end of the text.
func (p *Pane) Grows() bool {
	return p.held || p.scene.State.Status == kernel.Running && (p.tab() == outputTab || p.tab() == ledgerTab)
}

// ToggleFollow keeps the end in view, or lets the text stand.
func (p *Pane) ToggleFollow() {
	p.text.Follow = !p.text.Follow
	p.write()
}

// Move scrolls. Reaching the end follows it again.
func (p *Pane) Move(by int) {
	if p.text.Move(by); p.text.Follow && p.held {
		p.write()
	}
}

// Remark says how the search stands, how the text is shown, and where there is more of it.
func (p *Pane) Remark(int) string {
	var remarks []string
	switch current, count := p.text.Found(); {
	case count > 0:
		remarks = append(remarks, fmt.Sprintf("%d of %d", current, count))
	case p.sought != "":
		remarks = append(remarks, "not found")
	}
	if p.text.Cuts() {
		remarks = append(remarks, "unwrapped")
	}
	switch more := p.text.More(); {
	case p.Grows() && p.text.Follow:
		remarks = append(remarks, "following")
	case p.Grows():
		remarks = append(remarks, "paused")
	case more != "" && p.sought == "":
		remarks = append(remarks, more)
	}
	return strings.Join(remarks, ", ")
}
