package documents

import (
	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/themes"
	"github.com/jos-workstation/jos/tui/internal/history"
	"github.com/jos-workstation/jos/tui/internal/words"
)

// Marked is the run that waits to be compared. It has no ID if there is none.
func (p *Pane) Marked() kernel.Summary { return p.marked }

// Mark remembers a run until the list of runs is closed.
func (p *Pane) Mark(run kernel.Summary) { p.marked = run }

// Run is the listed run that has a folder. It has no ID if there is none.
func (p *Pane) Run(dir string) kernel.Summary {
	for i := range p.known {
		if p.known[i].Dir == dir {
			return p.known[i]
		}
	}
	return kernel.Summary{}
}

// Neighbour is the run of the same document before this one or, for the first, the one after.
func (p *Pane) Neighbour(run kernel.Summary) (neighbour kernel.Summary, ok bool) {
	for i := range p.known {
		other := &p.known[i]
		if other.Document != run.Document || other.ID == run.ID || other.ReplayOf != "" {
			continue
		}
		if neighbour, ok = *other, true; other.ID < run.ID {
			break
		}
	}
	return neighbour, ok
}

func (p *Pane) runName(run kernel.Summary, width int) string {
	const roomForTime = 36
	name := label(run) + words.Run(p.look, run.ID)
	if run.ID == p.marked.ID {
		name = p.look.Accent.Render("=" + name)
	}
	if took, whole := history.Took(run); whole && width >= roomForTime {
		name += "  " + themes.Duration(took)
	}
	return name
}
