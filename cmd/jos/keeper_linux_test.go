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

func TestTicketsOutlastKeepersAndCheckouts(t *testing.T) {
	d := newDesk(t)
	git := func(args ...string) {
		d.command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).start().exits(0)
	}
	git("init", "-q", "-b", "main")
	git("commit", "-qm", "first", "--allow-empty")
	id, lock := d.ask("/id", "file", "first"), filepath.Join(d.home, "store", "keeper.lock")
	for name, upset := range map[string]func(){
		"a kill": func() { d.check(killKeepers(d.dir)) },
		"an orderly exit": func() {
			d.check(syscall.Kill(keeperOf(lock), syscall.SIGTERM))
			d.await("the keeper has left", func() bool { return keeperOf(lock) == 0 })
		},
		"a checkout": func() {
			git("checkout", "-qb", "other")
			d.write("jos.toml", `project = "another"`)
			git("add", "jos.toml")
			git("commit", "-qm", "rename")
		},
	} {
		d.jos(0, "edit", id, "--title", name)
		upset()
		d.wantAnswer(name, "/0/title", "tickets")
	}
}

func TestAFrozenKeeperFailsTicketVerbsSayingWhy(t *testing.T) {
	d := newDesk(t)
	d.jos(0, "file", "first")
	d.check(syscall.Kill(keeperOf(filepath.Join(d.home, "store", "keeper.lock")), syscall.SIGSTOP))
	for _, verb := range []*process{d.start("file", "second"), d.start("claim", "--next"), d.start("ready")} {
		d.wantMatch(verb.exits(5), "does not answer")
	}
	d.check(killKeepers(d.dir))
	d.wantAnswer("first", "/title", "claim", "--next")
}
