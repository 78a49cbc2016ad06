package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestTransformsLeaveEvidenceThatVerifies(t *testing.T) {
	onEachMachine(t, func(c *cell) {
		c.write("work/in", "Az[é\x00\xff")
		for operation, want := range map[string]string{"uppercase_ascii": "AZ[é\x00\xff", "lowercase_ascii": "az[é\x00\xff", "reverse_bytes": "\xff\x00\xa9\xc3[zA"} {
			receipt, err := member(c.run(0, "transform", operation, "in", operation, "--json"), "/receipt")
			if c.check(err); c.read("work/"+operation) != want {
				c.Errorf("%s gave %q", operation, c.read("work/"+operation))
			}
			c.run(0, "evidence", "verify", receipt)
		}
		c.write("work/large", strings.Repeat("a", 1<<20))
		c.run(0, "transform", "uppercase_ascii", "large", "LARGE")
		c.wantMatch(c.run(0, "evidence", "verify", "last"), "verifies")
	})
}

func TestATransformKeepsToItsRootAndOverwritesNothing(t *testing.T) {
	c := newCell(t, machine{})
	c.write("outside", "secret")
	c.write("work/in", "text")
	c.write("work/taken", "mine")
	c.write("work/large", strings.Repeat("a", 1<<20+1))
	c.check(os.Symlink("..", c.path("work/up")))
	c.check(os.Symlink("../made", c.path("work/dangling")))
	c.check(syscall.Mkfifo(c.path("work/pipe"), 0o600))
	for paths, code := range map[[2]string]int{
		{"../outside", "out"}: 3, {"up/outside", "out"}: 3, {c.path("outside"), "out"}: 3, {"in", "../made"}: 3, {"in", "up/made"}: 3,
		{"in", "taken"}: 1, {"in", "in"}: 1, {"in", "dangling"}: 1, {"absent", "out"}: 2, {"pipe", "out"}: 2, {"large", "out"}: 2, {"in", "no/folder"}: 2,
	} {
		c.run(code, "transform", "reverse_bytes", paths[0], paths[1])
	}
	c.run(3, "transform", "reverse_bytes", ".jos-home/keys/signing.json", "work/out", "--root", "..")
	c.run(64, "transform", "/bin/sh", "in", "out")
	if c.read("made")+c.read("work/out") != "" || c.read("work/taken") != "mine" {
		t.Error("something was written")
	}
}

func TestEvidenceFailsWhenAnythingAboutItChanges(t *testing.T) {
	c := newCell(t, machine{})
	c.write("work/in", "text")
	done := c.run(0, "transform", "uppercase_ascii", "in", "out", "--json")
	receipt, err := member(done, "/receipt")
	c.check(err)
	signer, _ := member(done, "/signer") // the same answer
	source, err := os.ReadFile(receipt)
	c.check(err)
	c.write("work/copy.json", string(source))
	c.write("work/edited.json", strings.Replace(string(source), "uppercase", "lowercase", 1))
	c.write("work/newer.json", strings.Replace(string(source), `"jos_evidence": 1`, `"jos_evidence": 2`, 1))
	c.wantMatch(c.run(1, "evidence", "verify", "edited.json"), "bad_signature")
	c.run(5, "evidence", "verify", "newer.json")
	c.run(2, "evidence", "verify", "in")

	c.home = c.path("another home")
	c.wantMatch(c.run(1, "evidence", "verify", "copy.json"), "unknown_signer")
	c.run(0, "evidence", "verify", "copy.json", "--key", signer)
	c.write("work/out", "OTHER")
	c.wantMatch(c.run(1, "evidence", "verify", "copy.json", "--key", signer), "output_changed")
}

func TestTheFunctionEngineTakesTheStepBeforesOutput(t *testing.T) {
	c := newCell(t, machine{})
	flow := func(function string) string {
		c.write("work/flow.jos", `{"jos":{"version":"2.0.0","kind":"flow"},"meta":{"name":"f"},"orchestration":{"flows":{"main":{"steps":["say","shout"]}},
			"definitions":{"say":{"run":["echo","hello"]},"shout":{"jos":{"version":"2.0.0","kind":"atom"},"meta":{"name":"shout"},
			"intention":{"objective":"Shout"},"execution":{"engine":"function","run":["`+function+`"]}}}}}`)
		return "flow.jos"
	}
	c.wantMatch(c.run(5, "run", flow("rm")), "no such function")
	c.wantMatch(c.run(0, "run", flow("uppercase_ascii")), "(?s)│ HELLO.*sandboxed")
	c.run(0, "evidence", "verify", "last")
}
