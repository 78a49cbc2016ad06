package detail

import (
	"strings"

	"github.com/jos-workstation/jos/tui/internal/words"
)

func (p *Pane) request() []string {
	evidence := p.scene.Evidence
	if evidence == nil {
		return words.Error(p.look, p.scene.Unread)
	}
	outcome := evidence.Status
	if evidence.By != "" {
		outcome = strings.TrimSuffix(outcome+" by "+evidence.By+": "+evidence.Reason, ": ")
	}
	return words.Sections(words.Request(p.look, *evidence), []string{words.Status(p.look, evidence.Status, outcome)})
}
