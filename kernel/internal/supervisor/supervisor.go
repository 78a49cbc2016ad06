// Package supervisor is the one place in the kernel that starts a process. It
// does so only under a Capability, and holds the process to that budget.
package supervisor

import (
	"cmp"
	"errors"
	"io"
	"syscall"
	"time"

	"github.com/jos-workstation/jos/kernel/internal/capability"
)

const (
	// Grace is how long a cancelled step has between SIGTERM and SIGKILL.
	Grace = 5 * time.Second
	// lingering bounds the wait for what a killed group leaves: a process that
	// left the group and holds a pipe, or a zombie that nobody reaps.
	lingering = 500 * time.Millisecond
)

// Job is a process to run.
type Job struct {
	Artifact string
	// Script is a line for /bin/sh; without one, Argv is run as it is.
	Script string
	Argv   []string
	Dir    string
	Env    []string
	// Path is where a program with a bare name is looked for.
	Path           string
	Stdin          []byte
	Stdout, Stderr io.Writer
	Now            time.Time
	// Stop asks the process to end, and Kill makes it.
	Stop, Kill <-chan struct{}
}

// Permissions are what a Capability must grant for a command.
func Permissions(shell bool) []string {
	if shell {
		return []string{"engine:shell", "shell:enable"}
	}
	return []string{"engine:shell"}
}

// Outcome is how a job ended.
type Outcome struct {
	// Exit is nil unless the process exited by itself, within its limits.
	Exit               *int
	Signal             syscall.Signal
	SpawnError         syscall.Errno
	Timeout, Truncated bool
}

// Run runs a job to its end, and leaves nothing of its process group behind.
// The error is the Capability's refusal, or a failure to store the output.
func Run(granted *capability.Capability, job Job) (Outcome, error) {
	if denied := granted.Check(job.Artifact, job.Now, Permissions(job.Script != "")...); denied != nil {
		return Outcome{}, denied
	}
	argv := job.Argv
	if job.Script != "" {
		argv = []string{"/bin/sh", "-c", job.Script}
	}
	program, err := lookPath(argv[0], job.Path, job.Dir)
	if err != nil {
		return spawnFailure(err)
	}
	streams, err := openStreams()
	if err != nil {
		return spawnFailure(err)
	}
	defer streams.close()
	// A session of its own makes the step a group that can be signalled as one,
	// and leaves it no terminal to be stopped on.
	pid, err := syscall.ForkExec(program, argv, &syscall.ProcAttr{
		Dir: job.Dir, Env: job.Env, Files: streams.childEnds(), Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return spawnFailure(err)
	}
	defer tieToThisProcess(pid)()
	streams.start(job, granted.Budget.Bytes())
	return supervise(pid, streams, job, granted.Budget.Duration())
}

func spawnFailure(err error) (Outcome, error) {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return Outcome{SpawnError: errno}, nil
	}
	return Outcome{}, err
}

func supervise(pid int, streams *streams, job Job, limit time.Duration) (Outcome, error) {
	exited := make(chan syscall.WaitStatus, 1)
	go func() {
		var status syscall.WaitStatus
		for err := error(syscall.EINTR); errors.Is(err, syscall.EINTR); {
			_, err = syscall.Wait4(pid, &status, 0, nil)
		}
		exited <- status
	}()
	deadline := time.NewTimer(limit)
	defer deadline.Stop()
	var outcome Outcome
	var graceOver <-chan time.Time
	stop, kill := job.Stop, job.Kill
	for {
		select {
		case status := <-exited:
			emptyGroup(pid)
			truncated, err := streams.finish()
			outcome.Truncated = truncated
			switch {
			case status.Signaled():
				outcome.Signal = status.Signal()
			case !outcome.Timeout && !truncated:
				outcome.Exit = new(status.ExitStatus())
			}
			if truncated || outcome.Timeout {
				outcome.Signal = cmp.Or(outcome.Signal, syscall.SIGKILL)
			}
			return outcome, err
		case <-stop:
			stop, graceOver = nil, time.After(Grace)
			_ = signalGroup(pid, syscall.SIGTERM)
			_ = signalGroup(pid, syscall.SIGCONT) // a stopped process would not hear it
			continue
		case <-deadline.C:
			outcome.Timeout = true
		case <-kill:
			kill = nil
		case <-graceOver:
		case <-streams.trouble:
		}
		_ = signalGroup(pid, syscall.SIGKILL)
	}
}

// signalGroup fails only when the group is already empty.
func signalGroup(leader int, signal syscall.Signal) error { return syscall.Kill(-leader, signal) }

// emptyGroup kills what the leader left behind, and waits until it is gone.
func emptyGroup(leader int) {
	for start := time.Now(); signalGroup(leader, syscall.SIGKILL) == nil && time.Since(start) < lingering; {
		time.Sleep(2 * time.Millisecond)
	}
}
