//go:build !linux

package sandbox

import "syscall"

// Supported says why this machine cannot confine anything, if it cannot.
func Supported() error {
	return refusal("run it on Linux, in a virtual machine if need be", "only Linux can confine a process")
}

// Process is a confined job.
type Process struct{ PID int }

// Start refuses.
func (s *Sandbox) Start(Job) (*Process, error) { return nil, Supported() }

// Try refuses.
func (s *Sandbox) Try(Job) (Proof, error) { return Proof{}, Supported() }

// Finish is never reached.
func (p *Process) Finish(status syscall.WaitStatus) (syscall.WaitStatus, Proof) {
	return status, Proof{}
}

// Helper has nothing to do, and returns a failure.
func Helper() int { return 1 }
