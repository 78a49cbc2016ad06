package history_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/history"
	"github.com/jos-workstation/jos/tui/internal/uitest"
	"github.com/jos-workstation/jos/tui/internal/widget"
)

func TestASparklineHasTheLatestWholeRuns(t *testing.T) {
	var runs []kernel.Summary
	for _, seconds := range []time.Duration{7, 99, 99, 1, 4, 2} {
		runs = append(runs, kernel.Summary{Status: kernel.Done, Started: uitest.Now(), Ended: uitest.Now().Add(seconds * time.Second)})
	}
	runs[1].ReplayOf, runs[2].Status = "run_1", kernel.Cancelled
	look, ascii := uitest.Look(), uitest.Look()
	ascii.ASCII = true
	uitest.Frame(t, []string{
		history.Sparkline(look, runs, "", 30), history.Sparkline(ascii, runs, "", 30), history.Sparkline(look, runs[:3], "", 30), history.Sparkline(look, runs, "", 16),
	}, `
▃▅▂█ 1.0s-7.0s
.=_# 1.0s-7.0s

▂█ 1.0s-7.0s`)
}

func TestTwoRunsStepByStep(t *testing.T) {
	run := func(id, last string, receipts ...kernel.Receipt) kernel.State {
		state := uitest.Plan(t, uitest.Flow("ship", `"pack": {"run": ["true"]}, "test": {"run": ["true"]}, "`+last+`": {"run": ["true"]}`, `"steps": ["pack", "test", "`+last+`"]`))
		state.ID, state.Started = id, uitest.Now()
		for i, receipt := range receipts {
			if state.Steps[i].Receipt, state.Steps[i].Status = &receipt, kernel.StepOK; receipt.Code != 0 {
				state.Steps[i].Status = kernel.StepFailed
			}
		}
		return state
	}
	lines := history.Compare(uitest.Look(),
		run("run_000001", "mail", kernel.Receipt{DurationMS: 3000}, kernel.Receipt{DurationMS: 1000}, kernel.Receipt{DurationMS: 2000, Attempt: 1}),
		run("run_000002", "post", kernel.Receipt{DurationMS: 2500, Code: 1}, kernel.Receipt{DurationMS: 400}, kernel.Receipt{DurationMS: 2100, Attempt: 2, Code: 1}))
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, widget.Hang, "")
	}
	uitest.Frame(t, append(lines[:3], lines[4:]...), `
More than the time differs in 3 steps. The document was edited in between.

       run_…000001  run_…000002
ship   ✓ ok 3.0s    ✗ failed 2.5s  now failed, 0.5s faster
 pack  ✓ ok 1.0s    ✓ ok 0.4s      0.6s faster
 test  ✓ ok 2.0s    ✗ failed 2.1s  now failed, 2 attempts
 post               ○ pending      added
 mail  ○ pending                   removed`)
}
