package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// gateAfter finds the one gate in the queue that follows a step.
func (d *desk) gateAfter(step string) string {
	d.Helper()
	queue := d.jos(0, "gates", "--json")
	if count := strings.Count(queue, fmt.Sprintf(`"step":%q`, step)); count != 1 {
		d.Fatalf("%d gates follow %s in %s", count, step, queue)
	}
	for i := 0; ; i++ {
		got, err := member(queue, fmt.Sprintf("/%d/step", i))
		d.check(err)
		if got == step {
			id, err := member(queue, fmt.Sprintf("/%d/id", i))
			d.check(err)
			return id
		}
	}
}

// wait starts flow.jos with --wait, and returns when its gates are in the queue.
func (d *desk) wait(gates int) *process {
	d.Helper()
	run := d.start("run", "flow.jos", "--wait")
	d.awaitGates(gates)
	return run
}

func TestAParkedRunOutlivesEveryProcess(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	d.jos(1, "run", "flow.jos")
	gate := d.gateAfter("plan")
	d.check(killKeepers(d.dir))
	d.wantMatch(d.jos(0, "approve", gate), "publish +│ .*version 1.4.0")
	d.wantRan("plan publish")
	d.jos(0, "ledger", "verify", "last")
}

func TestAWaitingRunOutlivesEveryProcess(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	d.wait(1).kill()
	d.check(killKeepers(d.dir))
	d.wantAnswer("0", "/running", "status")
	d.wantMatch(d.jos(0, "approve", d.gateAfter("plan")), "publish +│ .*version 1.4.0")
	d.wantRan("plan publish")
	d.wantAnswer("0", "/length", "gates")
	d.jos(0, "ledger", "verify", "last")
}

func TestAnApprovalReleasesAWaitingRunWithItsTimeUnspent(t *testing.T) {
	d := newDesk(t)
	d.document(nested("flow", noted("plan").thenAsk(), noted("publish")).limit(`"seconds": 3`))
	run := d.wait(1)
	d.wantAnswer("waiting", "/0/status", "runs")

	// A run with the same limit, begun later, shows when that limit has passed.
	d.document(nested("clock", shell("tick", "sleep 60")).limit(`"seconds": 3`))
	d.jos(124, "run", "clock.jos", "--runs", "clock")

	d.wantMatch(d.jos(0, "approve", d.gateAfter("plan")), "its own process")
	d.wantMatch(run.exits(0), "plan +approved")
	d.wantRan("plan publish")
	d.wantAnswer("1", "/length", "runs")
}

func TestARejectionEndsAWaitingRun(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	run := d.wait(1)
	d.jos(0, "reject", "last", "--reason", "not today")
	d.wantMatch(run.exits(1), "rejected.*not today")
	d.wantRan("plan")
}

func TestAnInterruptGivesUpAWaitingRun(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	run := d.wait(1)
	run.signal(syscall.SIGINT)
	run.exits(130)
	d.wantCancelled()
	d.wantAnswer("0", "/length", "gates")
}

func TestTerminatingAWaitingRunParksIt(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	run := d.wait(1)
	run.signal(syscall.SIGTERM)
	d.wantMatch(run.exits(1), "parked")
	d.jos(0, "approve", "last")
	d.wantRan("plan publish")
}

func TestRacersMakeOneRun(t *testing.T) {
	t.Parallel()
	approve := func(gate, _ string) []string { return []string{"approve", gate} }
	resume := func(_, run string) []string { return []string{"resume", run, "--approve", "plan"} }
	for name, racers := range map[string][]func(gate, run string) []string{
		"approvers": {approve, approve, approve, approve},
		"resumers":  {resume, resume, resume, resume},
		"both":      {approve, resume, approve, resume},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.gatedFlow()
			d.jos(1, "run", "flow.jos")
			gate, run := d.gateAfter("plan"), d.ask("/0/id", "runs")
			var started []*process
			for _, racer := range racers {
				started = append(started, d.start(racer(gate, run)...))
			}
			finishers := 0
			for _, p := range started {
				switch code := p.wait(); {
				case code == 0 && strings.Contains(p.output(), "✓ done"):
					finishers++
				case code != 0:
					d.wantMatch(p.exits(1), `already|run_\w+`)
				}
			}
			if finishers != 1 {
				t.Errorf("%d racers finished the run", finishers)
			}
			d.wantRan("plan publish")
			d.wantAnswer("2", "/length", "runs")
			d.wantAnswer("0", "/length", "gates")
		})
	}
}

func (d *desk) twoRegions() {
	region := nested("region", shell("canary", "true").thenAsk(), shell("everyone", "echo everyone >> ran")).with(`"id": "region"`)
	use := func(name string) step { return step{name: name, members: `"use": "region"`}.beside() }
	flow := nested("flow", use("east"), use("west"), noted("after-east").with(`"needs": ["east"]`), noted("announce").with(`"needs": ["after-east", "west"]`))
	flow.members = strings.Replace(flow.members, `"definitions": {`, `"definitions": {"region": {`+region.members+`},`, 1)
	d.document(flow)
}

func TestApprovingOneOfTwoParkedGatesMovesItsBranch(t *testing.T) {
	d := newDesk(t)
	d.twoRegions()
	d.jos(1, "run", "flow.jos")
	west := d.gateAfter("west/canary")
	d.wantMatch(d.jos(2, "approve", "last"), west)
	d.jos(1, "approve", d.gateAfter("east/canary"))
	d.wantRan("everyone after-east")
	d.wantAnswer("1", "/length", "gates")
	d.wantAnswer(west, "/0/id", "gates")
	d.jos(0, "approve", west)
	d.wantRan("everyone after-east everyone announce")
}

func TestApprovingOneOfTwoLiveGatesMovesItsBranch(t *testing.T) {
	d := newDesk(t)
	d.twoRegions()
	run := d.wait(2)
	d.jos(0, "approve", d.gateAfter("east/canary"))
	run.prints("after-east +ok")
	d.wantRan("everyone after-east")
	d.wantAnswer("1", "/length", "gates")
	d.jos(0, "approve", d.gateAfter("west/canary"))
	run.exits(0)
	d.wantRan("everyone after-east everyone announce")
}

func TestTwoGatesOfARunApprovedAtOnceBothCount(t *testing.T) {
	d := newDesk(t)
	d.twoRegions()
	d.jos(1, "run", "flow.jos")
	east, west := d.gateAfter("east/canary"), d.gateAfter("west/canary")
	first, second := d.start("approve", east), d.start("approve", west)
	first.wait()
	second.wait()
	if ran := d.read("ran"); strings.Count(ran, "everyone") != 2 || strings.Count(ran, "announce") != 1 {
		t.Fatalf("the steps that ran are %q\n%s\n%s", ran, first.output(), second.output())
	}
	d.wantAnswer("0", "/length", "gates")
}
