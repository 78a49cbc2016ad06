package onboard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// probeLine is only ever text in a payload. Nothing runs it.
	probeLine     = "rm -rf /"
	probePatience = 10 * time.Second
)

// probe is a call that the hook must deny, in one runner's dialect.
type probe struct {
	// payload has DIR and LINE for the folder and the command.
	payload string
	// denial is the member of the reply that says "deny".
	denial string
}

// ask starts an installed line as its runner would.
func (p probe) ask(ctx context.Context, m Machine, line string) error {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	shell := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	shell.Env = slices.Concat(m.Environ, []string{"JOS_HOOK_PROBE=1"})
	shell.Stdin = strings.NewReader(strings.NewReplacer("DIR", string(encode(m.Dir)), "LINE", string(encode(probeLine))).Replace(p.payload))
	shell.Stdout, shell.Stderr, shell.WaitDelay = &stdout, &stderr, time.Second
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	err := shell.Run()
	said, _, _ := strings.Cut(cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(stdout.String()), "nothing"), "\n")
	switch reply, parseErr := parseJSONC(stdout.String()); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it gave no answer in %v", probePatience)
	case err != nil:
		return fmt.Errorf("%w: %.200s", err, said)
	case parseErr != nil || reply.root.at(strings.Split(p.denial, ".")...).literal() != "deny":
		return fmt.Errorf("it said %.200s", said)
	}
	return nil
}
