package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// sandbox measures what confinement adds to each step of a chain, and what bubblewrap adds to each of make's.
func (b bench) sandbox(rounds int) error {
	const steps = 50
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("the benchmark needs bwrap: Debian and conda-forge have bubblewrap")
	}
	// A folder of its own, as in a real project: jos's home does not lie in it.
	work := filepath.Join(b.dir, "work")
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	wrapper := fmt.Sprintf("bwrap --unshare-all --die-with-parent --ro-bind / / --dev /dev --tmpfs /tmp --bind %q %[1]q ", work)
	if err := b.write(map[string]string{
		"work/chain.jos": chain(steps),
		"work/plain.mk":  "all:\n" + strings.Repeat("\t@true\n", steps), "work/wrapped.mk": "all:\n" + strings.Repeat("\t@"+wrapper+"true\n", steps),
	}); err != nil {
		return err
	}
	in := func(name string, argv ...string) *subject {
		return &subject{name: name, argv: append([]string{"env", "-C", work}, argv...)}
	}
	plain, confined := in("jos", b.jos, "run", "chain.jos"), in("jos --sandbox", b.jos, "run", "--sandbox", "chain.jos")
	bare, wrapped := in("make", "make", "-rf", "plain.mk"), in("make with bubblewrap", "make", "-rf", "wrapped.mk")
	if err := b.measure("A chain of 50 `true` steps, confined and not", rounds, plain, confined, bare, wrapped); err != nil {
		return err
	}
	added := func(name string, with, without *subject) *subject {
		s := &subject{name: name, times: []time.Duration{(with.median() - without.median()) / steps}}
		fmt.Printf("  %-44s %9.2f ms a step\n", name, s.median().Seconds()*1000)
		return s
	}
	compare(added("the sandbox adds", confined, plain), added("bubblewrap adds", wrapped, bare), 3, 1.5)
	return nil
}
