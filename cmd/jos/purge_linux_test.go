package main

import (
	"os"
	"slices"
	"testing"
)

func TestPurgingOnATerminalAsks(t *testing.T) {
	d := newDesk(t)
	d.jos(0, "keys")
	for code, answer := range slices.Backward([]string{"y\n", "\n"}) {
		purging := d.onTerminal(nil, "offboard", "--purge")
		purging.shows(`Remove every run`)
		_, err := purging.keyboard.WriteString(answer)
		d.check(err)
		purging.exits(code)
		if _, err := os.Stat(d.home); (err == nil) != (code == 1) {
			t.Errorf("after %q, the home: %v", answer, err)
		}
	}
}

func TestPurgingWaitsForALiveRun(t *testing.T) {
	d := newDesk(t)
	d.latch("held")
	run := d.start("run", "--", "sh", "-c", "echo up > started; cat held")
	d.awaitFile("started")
	d.jos(1, "offboard", "--purge", "--yes")
	d.jos(0, "cancel", "last")
	run.wait()
	d.jos(0, "offboard", "--purge", "--yes")
}
