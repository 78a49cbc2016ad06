package flow_test

import (
	"testing"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/flow"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func TestAGateHoldsBackEveryLaterStep(t *testing.T) {
	state := uitest.Plan(t, uitest.Flow("release",
		`"fetch": {"run": ["true"]}, "lint": {"needs": ["fetch"], "run": ["true"]},
		"test": {"needs": ["fetch"], "run": ["true"], "guardrails": {"limit": {"retries": 2}}},
		"plan": {"needs": ["lint", "test"], "run": ["true"]}, "docs": {"needs": [], "run": ["true"]}`,
		`"steps": ["fetch", "lint", "test", "plan", "docs"], "gates": {"plan": {"kind": "human"}}`))
	steps := state.Steps
	state.ID, steps[0].Status, steps[1].Status = "run_1", kernel.StepRunning, kernel.StepOK
	steps[2].Status, steps[2].Reason = kernel.StepFailed, "exit 1"
	steps[3].Status, steps[3].Attempt = kernel.StepRunning, 2
	pane := flow.New(uitest.Look())
	pane.Update(feed.Scene{State: state, Step: 3, Tails: map[int]string{3: "10%\r\x1b[2J90%"}})
	uitest.Frame(t, pane.View(60, 20), `
  ● release       running    0s
    ✓   fetch     ok
    ├─╮
    ✗ │ lint      failed         exit 1
▸   │ ● test      running    0s  attempt 2/3  90%
    ├─╯
    ○   plan      pending
    ○   approve?  pending
    ○   docs      pending`)

	if pane.Step() != feed.AnyStep {
		t.Errorf("untouched, it asks for step %d", pane.Step())
	}
	pane.Move(1)
	if pane.Update(feed.Scene{State: state, Step: 1}); pane.Step() != 4 {
		t.Errorf("moved by hand, it asks for step %d", pane.Step())
	}
}

func TestANestedFlowFolds(t *testing.T) {
	pane := flow.New(uitest.Look())
	region := uitest.Flow("region", `"pack": {"run": ["true"]}, "send": {"run": ["true"]}`, `"steps": ["pack", "send"]`)
	pane.Update(feed.Scene{State: uitest.Plan(t, uitest.Flow("ship", `"tell": {"run": ["true"]}, "east": `+region, `"steps": ["east", "tell"]`))})
	pane.Move(1)
	uitest.Frame(t, pane.View(40, 20), `
  ○ ship      pending
▸   ○ east ▿  pending
    │ ○ pack  pending
    │ ○ send  pending
    ○ tell    pending`)
	pane.Fold()
	uitest.Frame(t, pane.View(40, 20), `
  ○ ship      pending
▸   ○ east ▹  pending
    ○ tell    pending`)
}

func TestRowsTellWhatAReplayFoundAndWhatDidNotRun(t *testing.T) {
	state := uitest.Plan(t, uitest.Flow("ship", `"pack": {"run": ["true"]}, "ask": {"run": ["true"]}, "date": {"run": ["date"]}`, `"steps": ["pack", "ask", "date"]`))
	state.ID, state.ReplayOf = "run_2", "run_1"
	for i, receipt := range []kernel.Receipt{{}, {CacheHit: true}, {Unreplayable: "it is external"}, {}} {
		state.Steps[i].Status, state.Steps[i].Receipt = kernel.StepOK, &receipt
	}
	pane := flow.New(uitest.Look())
	pane.Update(feed.Scene{State: state, Replayed: &kernel.Replayed{Steps: []kernel.Comparison{
		{Step: "pack", Result: "same"}, {Step: "ask", Result: "unreplayable"}, {Step: "date", Result: "diverged"},
	}}})
	uitest.Frame(t, append(pane.View(60, 20), pane.Remark(80)), `
▸ ✓ ship    ok
    ✓ pack  ok             from a crystal  ✓ same
    ✓ ask   ok             passed over: it is external
    ✓ date  ok             ✗ diverged
1 diverged, 1 unreplayable, 1 same`)
}

func TestRowsSayWhyAStepWaitsOrWasSkipped(t *testing.T) {
	state := uitest.Plan(t, uitest.Flow("ship", `"lint": {"run": ["true"]}, "fix": {"needs": ["lint"], "run": ["true"]}, "pack": {"needs": [], "run": ["true"]},
		"sign": {"run": ["true"]}, "send": {"run": ["make", "send"]}`, `"steps": ["lint", "fix", "pack", "sign", "send"]`))
	steps := state.Steps
	state.ID, state.Status, steps[0].Status, steps[3].Status = "run_1", kernel.Running, kernel.StepRunning, kernel.StepRunning
	steps[1].Status, steps[1].Reason, steps[1].Receipt = kernel.StepFailed, "exit 1", &kernel.Receipt{Isolation: "sandbox"}
	steps[2].Status, steps[2].Reason = kernel.StepSkipped, "needs lint"
	pane := flow.New(uitest.Look())
	pane.Update(feed.Scene{State: state})
	uitest.Frame(t, pane.View(80, 20), `
▸ ● ship      running    0s
    ✗   lint  failed         sandboxed  exit 1
    »   fix   skipped        needs lint, which failed
      ● pack  running    0s
      ○ sign  pending        waits for pack
      ○ send  pending        make send`)
	if pane.View(80, 3); pane.Remark(80) != "1 failed, 1 running, 1 skipped, 2 pending" {
		t.Errorf("with rows out of view, the remark is %q", pane.Remark(80))
	}
}

func TestFailuresAreVisitedInOrderOfTimeThoughHidden(t *testing.T) {
	region := uitest.Flow("region", `"pack": {"run": ["true"]}`, `"steps": ["pack"]`)
	state := uitest.Plan(t, uitest.Flow("ship", `"lint": {"run": ["true"]}, "east": `+region, `"steps": ["lint", "east"]`))
	for i, ended := range []string{"4", "3", "2", "1"} {
		state.Steps[i].Status, state.Steps[i].Receipt = kernel.StepFailed, &kernel.Receipt{TS: ended}
	}
	pane := flow.New(uitest.Look())
	pane.Update(feed.Scene{State: state, Step: 2})
	pane.Fold()
	pane.SetFilter("east")
	for _, want := range []int{3, 1, 3} {
		if pane.GoToFailure(); pane.Step() != want {
			t.Errorf("it went to step %d, want %d", pane.Step(), want)
		}
	}
}
