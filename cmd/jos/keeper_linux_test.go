package main

import (
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

func TestStoppedProcessesHoldNobodyUp(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	watch := d.start("watch")
	watch.prints("watching")
	stopped := d.wait(1)
	held := d.gateAfter("plan")
	watch.signal(syscall.SIGSTOP)
	stopped.signal(syscall.SIGSTOP)

	d.jos(1, "run", "flow.jos")
	d.wantAnswer("2", "/waiting", "status")
	d.jos(0, "approve", "last")
	d.jos(0, "approve", held, "--no-resume")
	d.wantRan("plan plan publish")

	stopped.signal(syscall.SIGCONT)
	stopped.exits(0)
	d.wantRan("plan plan publish publish")
}

func TestAWaitingRunOutlivesItsKeeper(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	run := d.wait(1)
	d.check(killKeepers(d.dir))
	d.jos(0, "approve", d.gateAfter("plan"))
	run.exits(0)
	d.wantRan("plan publish")
}

func TestAFrozenKeeperFailsCommandsAndRunsStillPark(t *testing.T) {
	d := newDesk(t)
	d.gatedFlow()
	d.jos(1, "run", "flow.jos")
	keeper := keeperOf(filepath.Join(d.home, "store", "keeper.lock"))
	if keeper == 0 {
		t.Fatal("parking has started no keeper")
	}
	d.check(syscall.Kill(keeper, syscall.SIGSTOP))

	gates, run := d.start("gates"), d.start("run", "flow.jos")
	d.wantMatch(gates.exits(5), "(?s)answer.*"+strconv.Itoa(keeper)+"|"+strconv.Itoa(keeper)+".*answer")
	d.wantMatch(run.exits(1), "is parked")
	d.wantAnswer("2", "/waiting", "status")

	d.check(syscall.Kill(keeper, syscall.SIGCONT))
	d.wantAnswer("2", "/length", "gates")
	d.jos(0, "approve", "last")
	d.wantRan("plan plan publish")
}
