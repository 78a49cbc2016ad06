package main

import (
	"os"
	"path/filepath"
	"testing"
)

// examples copies the examples to the desk, away from this repository's changes.
func (d *desk) examples() { d.check(os.CopyFS(d.dir, os.DirFS("../../examples"))) }

func TestEveryExampleIsValid(t *testing.T) {
	d := newDesk(t)
	d.examples()
	documents, err := filepath.Glob(d.path("*.jos"))
	if len(documents) == 0 {
		t.Fatal("there are no examples", err)
	}
	for _, document := range documents {
		d.wantAnswer("true", "/valid", "validate", document)
	}
}

func TestTheReleaseExampleParksResumesAndVerifies(t *testing.T) {
	d := newDesk(t)
	d.examples()
	watch := d.start("watch")
	watch.prints("watching")
	parked := d.jos(1, "run", "release.jos")
	d.wantMatch(parked, "(?s)FAIL  checkout.*ok    checkout.*Will publish.*is parked")
	first := d.ask("/0/id", "runs")
	d.wantMatch(d.jos(0, "gates", "last"), "(?s)cart 1.4.0.*run next.*publish")
	d.wantMatch(d.jos(0, "approve", "last"), "(?s)uploaded cart.*uploaded search.*✓ done")
	watch.prints("(?s)is parked.*published 3 packages.*✓ done")
	d.jos(0, "ledger", "verify", first)
	d.jos(0, "ledger", "verify", "last")
}

func TestTheOtherExamplesEndAsTheySay(t *testing.T) {
	d := newDesk(t)
	d.examples()
	d.jos(0, "run", "hello.jos")
	d.wantMatch(d.jos(3, "run", "limits.jos"), "time limit")
	d.wantMatch(d.jos(0, "run", "regions.jos", "--approve", "east/canary", "--approve", "west/canary"), "both regions")
}
