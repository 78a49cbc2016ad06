package policy

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jos-workstation/jos/seat/internal/guard"
	"github.com/jos-workstation/jos/seat/internal/stored"
)

const (
	stateName   = "state.json"
	screensName = "screens.lock"
)

// State is what a person has switched off, or added at a gate.
type State struct {
	Format      int         `json:"format"`
	PausedUntil time.Time   `json:"paused_until,omitzero"`
	Allowances  []Allowance `json:"allowances"`
	Rules       []Adopted   `json:"rules,omitempty"`
}

// Adopted is a rule that an agent proposed for one project, and a person approved.
type Adopted struct {
	Gate    string     `json:"gate"`
	Project string     `json:"project"`
	Rule    guard.Rule `json:"rule"`
}

// Allowance lets one exact line, or all that one rule stops, run in one project.
type Allowance struct {
	ID string `json:"id"`
	// Project is the git folder that its work trees share, or else its top folder. No agent can move a project into another's.
	Project string `json:"project"`
	Rule    string `json:"rule,omitempty"`
	// With a Command, Rule is only what stopped it.
	Command string    `json:"command,omitempty"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

// State reads it.
func (f Folder) State() (State, error) {
	state, err := stored.Read[State](filepath.Join(string(f), stateName), format)
	if state == nil {
		return State{Format: format}, err
	}
	return *state, nil
}

// Change rewrites the state while nobody else does.
func (f Folder) Change(change func(*State) error) error {
	return stored.Locked(string(f), func() error {
		state, err := f.State()
		if err == nil {
			err = change(&state)
		}
		if err != nil {
			return err
		}
		return stored.Write(filepath.Join(string(f), stateName), state)
	})
}

// Attend says, until leave is called or the process ends, that a person sees the
// gate queue. It is a record lock, since only that kind can be tested without taking it.
func (f Folder) Attend() (leave func(), err error) {
	_ = os.MkdirAll(string(f), 0o700) // opening says what is wrong
	file, err := os.OpenFile(filepath.Join(string(f), screensName), os.O_RDONLY|os.O_CREATE, 0o600)
	if err == nil {
		err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_RDLCK})
	}
	if err != nil {
		return func() {}, stored.Unwritable(string(f), err)
	}
	return func() { file.Close() }, nil
}

// Attended reports whether another process attends. One that attends itself must not ask: that would drop its lock.
func (f Folder) Attended() bool {
	file, err := os.Open(filepath.Join(string(f), screensName))
	if err != nil {
		return false
	}
	defer file.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	return syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock) == nil && lock.Type != syscall.F_UNLCK
}
