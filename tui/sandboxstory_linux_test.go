package tui

import "testing"

func TestARunIsSandboxedFromThePaletteAndShowsItsProof(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("peek.jos.yaml", "id: peek\nintent: Look around\nrun: [ls, ..]\n")
	term := d.open("tui").expect("peek.jos.yaml")
	term.press(":run sandboxed\r").expect("sandboxed", "probably denied")
	term.press("6]z").expect("read canary: denied", "connect loopback: denied", "seccomp", "challenge")
}
