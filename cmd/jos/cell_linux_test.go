package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jos-workstation/jos/sandbox"
)

const ordinaryUser = 65534

// machine is what a cell has to confine with, and as whom.
type machine struct {
	namespaces, ordinary bool
	abi                  int
}

// A cell is a desk whose steps work in work/, with its home and all else outside that.
type cell struct {
	*desk
	machine
	act string
}

// actBinary is built once, beside jos, where an ordinary user can run both.
var actBinary = sync.OnceValues(func() (string, error) {
	jos, err := exec.LookPath("jos")
	if err != nil {
		return "", err
	}
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Dir(jos), "./internal/act").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return filepath.Join(filepath.Dir(jos), "act"), os.Chmod(filepath.Dir(jos), 0o755)
})

func onEachMachine(t *testing.T, test func(*cell)) {
	t.Parallel()
	for _, ordinary := range []bool{false, true} {
		for _, m := range []machine{{true, ordinary, 0}, {false, ordinary, 0}, {true, ordinary, 4}, {false, ordinary, 4}} {
			t.Run(fmt.Sprintf("%+v", m), func(t *testing.T) { test(newCell(t, m)) })
		}
	}
}

func newCell(t *testing.T, m machine) *cell {
	if err := sandbox.Supported(); err != nil {
		t.Skip(err)
	}
	if m.ordinary && os.Geteuid() != 0 {
		t.Skip("the other cases run as an ordinary user already")
	}
	c := &cell{desk: newDesk(t), machine: m}
	var err error
	c.act, err = actBinary()
	c.check(err)
	c.check(os.Chmod(filepath.Dir(c.dir), 0o755))
	c.check(os.Mkdir(c.path("work"), 0o700))
	c.grant("")
	if m.namespaces && c.proof("/read_only_mounts", "run", "--sandbox", "--", "true") != "true" {
		t.Skip("this machine allows no user namespaces")
	}
	return c
}

func (c *cell) grant(more string) {
	c.configure(fmt.Sprintf("[sandbox]\nnamespaces = %v\nlandlock_abi = %d\n%s", c.namespaces, c.abi, more))
}

// as prepares a program as the cell's user, who is first given all that the test has made.
func (c *cell) as(program string, args ...string) *process {
	p := c.command(program, args...)
	if p.cmd.Dir = c.path("work"); c.ordinary {
		p.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryUser, Gid: ordinaryUser}}
		_ = filepath.WalkDir(c.dir, func(path string, _ fs.DirEntry, _ error) error {
			_ = os.Lchown(path, ordinaryUser, ordinaryUser) // a file that has gone needs no owner
			return nil
		})
	}
	return p
}

func (c *cell) run(code int, args ...string) string {
	c.Helper()
	return c.as("jos", args...).start().exits(code)
}

// proof runs a verb that succeeds, and returns a member of its receipt's proof.
func (c *cell) proof(pointer string, args ...string) string {
	c.Helper()
	got, err := member(c.run(0, append([]string{args[0], "--json"}, args[1:]...)...), "/receipts/0/sandbox"+pointer)
	c.check(err)
	return got
}

func (c *cell) allows(act, target string) {
	c.Helper()
	c.run(0, "run", "--sandbox", "--", c.act, act, target)
}

// denies sees the act itself fail when confined, and then succeed when not.
func (c *cell) denies(act, target string) (told string) {
	c.Helper()
	told = c.run(1, "run", "--sandbox", "--", c.act, act, target)
	if !strings.Contains(told, "failed:") || !strings.Contains(told, "sandboxed") {
		c.Fatalf("%s %s did not get to try:\n%s", act, target, told)
	}
	c.run(0, "run", "--", c.act, act, target)
	return told
}

// locked reports whether a process still holds a file of the working folder.
func (c *cell) locked(name string) bool {
	file, err := os.Open(c.path("work/" + name))
	c.check(err)
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}
