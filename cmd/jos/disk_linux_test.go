package main

import (
	"fmt"
	"os"
	"syscall"
	"testing"
)

func TestAHomeThatCannotBeMadeStartsNoStep(t *testing.T) {
	d := newDesk(t)
	d.flow(noted("first"))
	d.write("file", "")
	d.home = d.path("file/home")
	d.wantMatch(d.jos(5, "run", "flow.jos"), "(?s)not a directory.*JOS_HOME")
	d.wantRan("")
}

func TestOutputThatCannotBeKeptStopsTheRun(t *testing.T) {
	d := newDesk(t)
	d.flow(noted("first"), shell("flood", "head -c 500000 /dev/zero"), noted("never"))
	d.wantMatch(d.command("sh", "-c", "ulimit -f 128; exec jos run flow.jos --json").start().exits(5), "file too large")
	d.wantRan("first")
	d.wantNoMatch(d.ask("/0/status", "runs"), "done|running")
}

func TestALedgerThatCannotGrowStopsTheRun(t *testing.T) {
	d := newDesk(t)
	var steps []step
	for i := range 60 {
		steps = append(steps, shell(fmt.Sprint("s", i), "printf x >> count"))
	}
	d.flow(steps...)
	d.wantMatch(d.command("sh", "-c", "ulimit -f 64; exec jos run flow.jos").start().exits(5), "file too large")
	d.wantNoMatch(d.ask("/0/status", "runs"), "done|running")

	// No step has run without an entry that says it started.
	ran := len(d.read("count"))
	if ran == 0 || ran == len(steps) {
		t.Fatalf("%d of %d steps ran", ran, len(steps))
	}
	ledger, err := os.ReadFile(d.ask("/0/dir", "runs") + "/ledger.jsonl")
	d.check(err)
	d.wantMatch(string(ledger), fmt.Sprintf(`"step":"s%d"\}.*"kind":"start".*\}\n`, ran-1))
}

// onSmallDisk runs a script with JOS_HOME on a file system that only it can see.
func (d *desk) onSmallDisk(script string) *process {
	d.check(os.MkdirAll(d.home, 0o700))
	private := func(script string) *process {
		p := d.command("sh", "-c", `mount -t tmpfs -o size=256k tmpfs "$JOS_HOME" || exit; `+script)
		p.cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		return p
	}
	probe := private("true")
	if err := probe.cmd.Run(); err != nil {
		d.Skipf("a private mount is not allowed here: %v %s", err, probe.output())
	}
	return private(script).start()
}

func TestADiskThatFillsStopsTheRun(t *testing.T) {
	d := newDesk(t)
	d.flow(noted("first"), shell("fill", "cat /dev/zero > '"+d.home+"/filler' 2> /dev/null; echo filled"), noted("never"))
	d.wantMatch(d.onSmallDisk("exec jos run flow.jos").exits(5), "no space left")
	d.wantRan("first")
}

func TestAFullDiskStartsNoStep(t *testing.T) {
	d := newDesk(t)
	d.flow(noted("first"))
	d.wantMatch(d.onSmallDisk(`cat /dev/zero > "$JOS_HOME/filler" 2> /dev/null; exec jos run flow.jos`).exits(5), "no space left")
	d.wantRan("")
}
