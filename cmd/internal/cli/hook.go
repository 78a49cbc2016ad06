package cli

import (
	"context"
	"slices"

	"golang.org/x/term"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
)

// hookCommand is parsed only for its help, and for a person who tries it.
type hookCommand struct {
	Observe bool `help:"Only log what the guard would stop."`
}

func (*hookCommand) run(*invocation) error {
	return kernel.Errorf(kernel.CodeUsage, "jos hook reads a runner's payload on stdin").Try("`jos onboard` sets it up, and `jos policy -- COMMAND` tries a line")
}

// calledByRunner is true whatever the flags are: to a runner, an exit for bad usage would mean "block".
func calledByRunner(p Process) bool {
	return len(p.Args) > 0 && p.Args[0] == "hook" && !slices.Contains(p.Args, "--help") && !slices.Contains(p.Args, "-h") && !term.IsTerminal(int(p.Stdin.Fd()))
}

// hook builds no grammar and no console, as every command of every agent waits for it.
func hook(p Process) {
	s, err := seat.Open(p.Env)
	if err != nil {
		return // with no home there are no rules to read, and no log to tell
	}
	if reply := s.Guard.Hook(context.Background(), p.Stdin, slices.Contains(p.Args, "--observe")); len(reply) > 0 {
		_, _ = p.Stdout.Write(reply) // the runner may be gone
	}
}
