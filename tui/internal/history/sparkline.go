// Package history holds a document's runs against each other: all by how long
// they took, and two step by step.
package history

import (
	"slices"
	"strings"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/themes"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// Took is how long a run took from start to end. That of a replay, or of a part of a run, says nothing of the document.
func Took(run kernel.Summary) (took time.Duration, whole bool) {
	ended := (run.Status == kernel.Done || run.Status == kernel.Failed) && !run.Ended.IsZero()
	return max(run.Ended.Sub(run.Started), 0), ended && run.ReplayOf == "" && run.ResumeOf == ""
}

// Sparkline draws the durations of as many runs as fit, oldest on the left, and names the
// least and the most. runs is newest first. It is "" unless two of them went from start to end.
func Sparkline(look ui.Look, runs []kernel.Summary, selected string, width int) string {
	const rangeWidth = len(" 10m00s-10m00s")
	levels := []rune("▁▂▃▄▅▆▇█")
	if look.ASCII {
		levels = []rune("_.-=+*#")
	}
	var shown []kernel.Summary
	var times []time.Duration
	for i := 0; i < len(runs) && len(shown) < width-rangeWidth; i++ {
		if took, whole := Took(runs[i]); whole {
			shown, times = append(shown, runs[i]), append(times, took)
		}
	}
	if len(shown) < 2 {
		return ""
	}
	least, most := slices.Min(times), slices.Max(times)
	var line strings.Builder
	for i, run := range slices.Backward(shown) {
		_, style := look.Status(string(run.Status))
		if run.ID == selected {
			style = look.Accent
		}
		line.WriteString(style.Render(string(levels[times[i]*time.Duration(len(levels)-1)/max(most, 1)])))
	}
	return line.String() + " " + look.Muted.Render(themes.Duration(least)+"-"+themes.Duration(most))
}
