package detail_test

import (
	"strings"
	"testing"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/detail"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func printing(output feed.Output) feed.Scene {
	state := kernel.State{Steps: []kernel.Step{{Status: kernel.StepRunning, Receipt: &kernel.Receipt{Isolation: "sandbox"}}}}
	state.ID, state.Name, state.Status = "run_1", "build", kernel.Running
	return feed.Scene{Subject: ui.Subject{Run: "/runs/1"}, State: state, Output: output}
}

func shows(t *testing.T, pane *detail.Pane, height int, want string) {
	t.Helper()
	uitest.Frame(t, append(pane.View(22, height), pane.Remark(80)), want)
}

func TestSearchGoesToEachMatchEvenPastTheEdge(t *testing.T) {
	pane := detail.New(uitest.Look())
	pane.Update(printing(feed.Output{Stdout: "İ Error one\na\nb\nc\n" + strings.Repeat("long ", 12) + "\x1b[31merr\x1b[mor two\nd\ne\nf\n"}))
	pane.View(22, 3)
	pane.SetFilter("ERROR")
	shows(t, pane, 3, `
 build  sandboxed
▸İ Error one
 a
1 of 2, paused`)
	pane.ToggleWrap()
	pane.FindNext(1)
	shows(t, pane, 3, `
 long long long long
▸error two
 d
2 of 2, unwrapped, paused`)
	pane.SetFilter("nothing")
	pane.ToggleFollow()
	shows(t, pane, 4, `
 long long long long…
 d
 e
 f
not found, unwrapped, following`)
}

func TestPausedOutputStandsStill(t *testing.T) {
	pane := detail.New(uitest.Look())
	pane.Update(printing(feed.Output{Stdout: "1\n2\n3\n"}))
	pane.View(22, 2)
	pane.ToggleFollow()
	pane.Update(printing(feed.Output{Stdout: "7\n8\n9\n", Omitted: 12}))
	shows(t, pane, 2, "\n 2\n 3\npaused")
	pane.Move(1)
	shows(t, pane, 2, "\n 8\n 9\nfollowing")
}

func TestStderrLeavesStdoutInViewUntilAFailure(t *testing.T) {
	pane, scene := detail.New(uitest.Look()), printing(feed.Output{Stdout: "a\nb\n", Stderr: "1\n2\n3\n4\n5\n"})
	pane.Update(scene)
	uitest.Frame(t, pane.View(50, 4), `
 b
 stderr ends, after 3 lines above:
 4
 5`)
	scene.State.Steps[0].Status = kernel.StepFailed
	pane.Update(scene)
	uitest.Frame(t, pane.View(50, 4), "\n 2\n 3\n 4\n 5")
}
