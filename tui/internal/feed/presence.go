package feed

import (
	"sync"

	"github.com/jos-workstation/jos/seat"
)

// presence tells the hook that a person sees the gate queue.
type presence struct {
	guard *seat.Guard
	mutex sync.Mutex
	// leave is nil while nobody attends.
	leave func()
}

// Attend brings agents' questions to the gate queue until leave is called.
// With an error they go to their runners' own prompts, until the guard's folder is mended.
func (f *Feeds) Attend() (leave func(), err error) {
	p := &f.presence
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.leave, err = p.guard.Attend()
	return p.end, err
}

// Away lets agents' questions go to their runners' own prompts for as long as do takes.
func (f *Feeds) Away(do func()) {
	p := &f.presence
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.leave != nil {
		p.leave()
		defer func() { p.leave, _ = p.guard.Attend() }() // following the log fails too, and says why
	}
	do()
}

// renew attends again, in a folder that may have been made anew.
func (p *presence) renew() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.leave != nil {
		p.leave()                     // first, since afterwards it would drop the new lock too
		p.leave, _ = p.guard.Attend() // following the log fails too, and says why
	}
}

func (p *presence) end() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.leave != nil {
		p.leave()
		p.leave = nil
	}
}
