package supervisor

import (
	"errors"
	"sync"
	"syscall"
	"time"
)

// group is a step's processes. Timers signal it from their own goroutines.
type group struct {
	leader int
	mutex  sync.Mutex
	// reaped is set once the leader's id may go to another process.
	reaped   bool
	timedOut bool
}

func (g *group) signal(signals ...syscall.Signal) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, signal := range signals {
		if !g.reaped {
			_ = syscall.Kill(-g.leader, signal) // it fails only when the group is empty
		}
	}
}

func (g *group) kill() { g.signal(syscall.SIGKILL) }

func (g *group) timeOut() {
	g.mutex.Lock()
	g.timedOut = true
	g.mutex.Unlock()
	g.kill()
}

func (g *group) outOfTime() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.timedOut
}

// reap collects the leader if it has ended, or with block when it does.
func (g *group) reap(block bool) (status syscall.WaitStatus, ended bool) {
	options := syscall.WNOHANG
	if block {
		options = 0
	}
	pid, err := 0, error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		pid, err = syscall.Wait4(g.leader, &status, options, nil)
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.reaped = pid != 0
	return status, g.reaped
}

// empty kills what the leader left behind, and waits until it is gone. The wait
// is bounded, since a zombie that nobody reaps stays a member.
func (g *group) empty() {
	const patience = 500 * time.Millisecond
	for start := time.Now(); syscall.Kill(-g.leader, syscall.SIGKILL) == nil && time.Since(start) < patience; {
		time.Sleep(2 * time.Millisecond)
	}
}
