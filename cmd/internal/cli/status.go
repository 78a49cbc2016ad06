package cli

import (
	"fmt"
	"strings"

	"github.com/jos-workstation/jos/cmd/internal/report"
	"github.com/jos-workstation/jos/kernel"
)

type statusCommand struct {
	Short bool `short:"s" help:"One line, for a prompt or tmux."`
}

func (c *statusCommand) run(in *invocation) error {
	var status struct {
		Running int `json:"running"`
		// Waiting counts gates, of which a run can have several.
		Waiting int              `json:"waiting"`
		Runs    []kernel.Summary `json:"runs"`
	}
	var rows [][]string
	for _, run := range in.seat.Runs.Active() {
		summary := run.Summary()
		status.Runs = append(status.Runs, summary)
		if summary.Status == kernel.Running {
			status.Running++
			rows = append(rows, []string{in.Status("running"), summary.ID, in.Path(summary.Document)})
		}
		for _, gate := range run.Gates() {
			status.Waiting++
			rows = append(rows, []string{in.Status("waiting"), gate.ID, in.Path(summary.Document) + ", after " + report.Text(gate.Step)})
		}
	}
	if in.WantsJSON {
		return in.JSON(status)
	}
	var counts []string
	for i, count := range []int{status.Running, status.Waiting} {
		if word := []string{"running", "waiting"}[i]; count > 0 {
			glyph, style := in.Theme().Status(word)
			counts = append(counts, style.Render(fmt.Sprintf("%s %d %s", glyph, count, word)))
		}
	}
	if counts == nil {
		counts = []string{"idle"}
	}
	in.Line(strings.Join(counts, "  "))
	if !c.Short {
		in.Table(rows)
	}
	return nil
}
