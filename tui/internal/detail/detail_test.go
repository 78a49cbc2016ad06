package detail_test

import (
	"testing"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/kernel/ledger"
	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/detail"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func TestTabsOfAStepAtItsGate(t *testing.T) {
	state := uitest.Plan(t, uitest.Flow("release", `"plan": {"run": ["make", "plan"]}`, `"steps": ["plan"]`))
	state.ID = "run_1"
	pane := detail.New(uitest.Look())
	pane.Update(feed.Scene{
		Subject: ui.Subject{Run: "/runs/1"}, State: state, Step: 1, Source: "{\n}\n",
		Output:   feed.Output{Stdout: "\x1b]0;title\a\x1b[31m3 packages\n", Stderr: "slow\n"},
		Evidence: &seat.Evidence{Next: []kernel.Upcoming{{Step: "publish", Command: "up\u202eload"}}, Drift: []string{"a.go changed"}},
		Ledger: &feed.Ledger{
			Entries: []feed.Entry{{Seq: 1, At: uitest.Now(), Kind: "admit", Hash: "sha256:abcdef01"}}, Err: &ledger.Break{Seq: 2, Detail: "it was changed"},
		},
	})
	for _, want := range []string{`
 plan
 $ make plan
 3 packages
 stderr:
 slow

 Approving lets this run next:
   publish  $ up\u202eload
 ▲ Things have changed since the run stopped:
   a.go changed`, `
 plan
 Done when it exits with 0.`, `
 ✓   1 12:00:00 abcdef admit
 ✗   2 is the first bad entry
 ✗ The chain breaks: entry 2: it was changed`, `
 1 {
 2 }`} {
		uitest.Frame(t, pane.View(50, 20), want)
		pane.Turn(1)
	}
}

func TestAnInvalidDocumentShowsItsProblems(t *testing.T) {
	pane := detail.New(uitest.Look())
	problem := kernel.Problem{File: "/shop/a.jos", Line: 3, Column: 7, Pointer: "/meta", Message: "unknown member", Hint: "remove it"}
	pane.Update(feed.Scene{Subject: ui.Subject{Document: problem.File}, Err: &kernel.Error{Problems: []kernel.Problem{problem}}})
	uitest.Frame(t, pane.View(50, 20), `
 ✗ a.jos:3:7  /meta
   unknown member
   remove it`)
}
