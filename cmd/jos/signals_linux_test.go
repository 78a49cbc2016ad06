package main

import (
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// idle keeps a shell alive, and free to run its traps.
const idle = "echo $$ > group; while :; do sleep 60 & wait; done"

// wantCancelled checks that the last run is sealed, and says nowhere that it is done.
func (d *desk) wantCancelled() {
	d.Helper()
	d.wantAnswer("cancelled", "/0/status", "runs")
	d.jos(0, "ledger", "verify", "last")
	ledger, err := filepath.Rel(d.dir, filepath.Join(d.ask("/0/dir", "runs"), "ledger.jsonl"))
	d.check(err)
	entries := strings.Split(strings.TrimSpace(d.read(ledger)), "\n")
	d.wantMatch(entries[len(entries)-1], `"ok":false.*"kind":"end"`)
}

func TestASignalEndsTheRunOnlyAfterItsSteps(t *testing.T) {
	t.Parallel()
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sent.String(), func(t *testing.T) {
			if sent == syscall.SIGHUP && signal.Ignored(sent) {
				t.Skip("under nohup, jos ignores a hangup too")
			}
			d := newDesk(t)
			release := d.latch("tidy")
			d.flow(shell("work", "trap 'echo > heard; cat tidy; echo tidied >> ran; exit 0' TERM; "+idle), noted("next"))
			run := d.start("run", "flow.jos")
			group := d.group()
			run.signal(sent)
			d.awaitFile("heard")
			release()
			d.wantMatch(run.exits(130), "cancelled")
			d.wantEmpty(group)
			d.wantRan("tidied")
			d.wantCancelled()
		})
	}
}

func TestASecondInterruptKillsTheSteps(t *testing.T) {
	d := newDesk(t)
	// The step would end by itself well inside the grace that one interrupt gives it.
	d.flow(shell("stubborn", "trap 'echo > heard; sleep 4; echo outlived >> ran; exit' TERM; "+idle))
	run := d.start("run", "flow.jos")
	group := d.group()
	run.signal(syscall.SIGINT)
	d.awaitFile("heard")
	run.signal(syscall.SIGINT)
	run.exits(130)
	d.wantEmpty(group)
	d.wantRan("")
	d.wantCancelled()
}

func TestNoRetryStartsAfterAnInterrupt(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("flaky", "echo attempt >> ran; trap 'exit 1' TERM; "+idle).limit(`"retries": 3`), noted("next"))
	run := d.start("run", "flow.jos")
	d.group()
	run.signal(syscall.SIGINT)
	run.exits(130)
	d.wantRan("attempt")
}

func TestACancelledRunIsNotDoneThoughItsLastStepExitsZero(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("polite", "trap 'exit 0' TERM; "+idle))
	run := d.start("run", "flow.jos", "--json")
	d.group()
	watch := d.start("watch", "last")
	watch.prints("polite")
	d.jos(0, "cancel", "last")
	d.wantMatch(run.exits(130), `\A\{"ok":false,"code":130`)
	watch.exits(130)
	d.wantCancelled()
}

// deafChild starts a child that ignores SIGTERM, under a leader that obeys it.
const deafChild = "(trap '' TERM; echo $$ > group; exec sleep 60) & wait"

func TestCancelLeavesTheStepsGroupEmpty(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("work", deafChild))
	run := d.start("run", "flow.jos")
	group := d.group()
	d.jos(0, "cancel", "last")
	d.wantEmpty(group)
	run.exits(130)
}

func TestATimeoutLeavesTheStepsGroupEmpty(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("work", deafChild).limit(`"seconds": 2`))
	d.jos(124, "run", "flow.jos")
	d.wantEmpty(d.group())
}

func TestAStepThatEndsLeavesNoChild(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("work", "trap '' TERM; sleep 60 & echo $$ > group"))
	d.jos(0, "run", "flow.jos")
	d.wantEmpty(d.group())
}

func TestKillingJosLeavesNoStepProcess(t *testing.T) {
	d := newDesk(t)
	d.flow(shell("work", "echo up; "+deafChild))
	run := d.start("run", "flow.jos")
	group := d.group()
	run.prints("│ up$")
	run.kill()
	d.await("the step's processes are gone", func() bool { return len(living(group)) == 0 })
}

func TestARunKilledInANestedFlowResumes(t *testing.T) {
	d := newDesk(t)
	d.flow(
		shell("outer", "echo outer >> ran; echo from-outer").with(`"as": "made"`),
		nested("inner", shell("first", "echo first >> ran; echo from-first"), shell("cut", "echo cut >> ran; test -e group || { "+idle+"; }; cat")),
		shell("last", "echo last >> ran; cat").with(`"with": {"made": "{{ made }}"}`),
	)
	run := d.start("run", "flow.jos")
	d.group()
	run.kill()

	d.wantAnswer("interrupted", "/0/status", "runs")
	d.wantAnswer("0", "/running", "status")
	d.wantNoMatch(d.jos(0, "output", "last", "--json"), `"status":"running"`)
	d.wantMatch(d.jos(1, "watch", "last"), "interrupted")
	d.wantMatch(d.jos(1, "ledger", "verify", "last"), "interrupted")

	// Nobody knows how far the step got, so it runs again only when named.
	d.wantMatch(d.jos(1, "resume", "last"), `jos resume run_\w+ inner/cut`)
	resumed := d.jos(0, "resume", "last", "inner/cut")
	d.wantMatch(resumed, "inner/cut +│ .*from-first")
	d.wantMatch(resumed, "last +│ .*from-outer")
	d.wantRan("outer first cut cut last")
	d.jos(0, "ledger", "verify", "last")
}
