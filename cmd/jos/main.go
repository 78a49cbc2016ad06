// Command jos runs .jos documents, shows them live, and keeps one queue of all
// that waits for a person. Run `jos --help` for its verbs.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/jos-workstation/jos/cmd/internal/cli"
	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
)

func main() { os.Exit(run()) }

func run() (code int) {
	// Left alone, a panic exits 2, which here means an invalid document.
	defer func() {
		if cause := recover(); cause != nil {
			code = kernel.CodeInternal
			fmt.Fprintf(os.Stderr, "jos: internal error: %v\nThis is a fault in jos; JOS_DEBUG=1 shows where.\n", cause)
			if os.Getenv("JOS_DEBUG") != "" {
				debug.PrintStack()
			}
		}
	}()
	// Caught, not ignored: steps would inherit that. A closed pipe is then a failed write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Either can fail, in a deleted folder say; most verbs need neither.
	dir, _ := os.Getwd()
	executable, _ := os.Executable()
	return cli.Main(cli.Process{
		Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Interrupts: interrupts,
		Env: seat.Env{Environ: os.Environ(), Dir: dir, Executable: executable, Clock: time.Now},
	})
}

func interrupts() <-chan os.Signal {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	return signals
}
