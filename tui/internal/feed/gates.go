package feed

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

const mostAnswered = 100

// Queue is the gates of all processes.
type Queue struct {
	// Waiting is oldest first. Answered is newest first, after those whose run has yet to go on.
	Waiting, Answered []seat.Gate
	// Rings says that some gate waits which did not before.
	Rings bool
	// Err is why the gates could not be listed; they are then as last seen.
	Err error
}

// Find looks for a gate in both lists.
func (q Queue) Find(id string) (seat.Gate, bool) {
	for _, gates := range [][]seat.Gate{q.Waiting, q.Answered} {
		if at := slices.IndexFunc(gates, func(gate seat.Gate) bool { return gate.ID == id }); at >= 0 {
			return gates[at], true
		}
	}
	return seat.Gate{}, false
}

func (f *Feeds) gates(ctx context.Context) {
	var notifying sync.WaitGroup
	defer notifying.Wait()
	var last Queue
	var retry time.Duration
	for listed := false; ; {
		queue, err := f.listGates(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			last.Err, last.Rings, retry = err, false, longer(retry)
			f.send(last)
		} else {
			for _, gate := range queue.Waiting {
				if slices.ContainsFunc(last.Waiting, func(known seat.Gate) bool { return known.ID == gate.ID }) {
					continue
				}
				if queue.Rings = true; listed {
					notifying.Go(func() { f.notify(ctx, gate) })
				}
			}
			if !listed || last.Err != nil || !slices.Equal(queue.Waiting, last.Waiting) || !slices.Equal(queue.Answered, last.Answered) {
				f.send(queue)
				f.relook.raise()
			}
			last, listed, retry = queue, true, 0
		}
		select {
		case <-ctx.Done():
			return
		case <-f.relist:
		case <-after(cmp.Or(retry, untilDeadline(last.Waiting, f.seat.Env.Clock()))):
		}
	}
}

func (f *Feeds) listGates(ctx context.Context) (queue Queue, err error) {
	pending, err := f.seat.Gates.Pending(ctx)
	if err != nil {
		return queue, err
	}
	closed, err := f.seat.Gates.History(ctx, mostAnswered)
	for _, gate := range slices.Concat(pending, closed) {
		switch {
		case gate.Pending && slices.ContainsFunc(closed, func(later seat.Gate) bool { return later.ID == gate.ID }): // it closed between the two listings
		case gate.Waiting():
			queue.Waiting = append(queue.Waiting, gate)
		default:
			queue.Answered = append(queue.Answered, gate)
		}
	}
	return queue, err
}

func (f *Feeds) notify(ctx context.Context, gate seat.Gate) {
	if err := f.seat.Gates.Notify(ctx, gate); err != nil && ctx.Err() == nil {
		f.send(ui.Notice{Err: err})
	}
}

// untilDeadline is when a gate next expires, which changes nothing in the store, or 0 for never.
func untilDeadline(waiting []seat.Gate, now time.Time) (soonest time.Duration) {
	for _, gate := range waiting {
		soonest = sooner(soonest, gate.Deadline, now)
	}
	return soonest
}

// readRequest brings up to date the evidence of a gate that has no run.
func (c *camera) readRequest(ctx context.Context) {
	var evidence seat.Evidence
	gate, err := c.seat.Gates.Find(ctx, c.want.Gate)
	if err == nil {
		evidence, err = c.seat.Gates.Evidence(ctx, gate)
	}
	if c.scene.Evidence, c.scene.Unread = &evidence, err; err != nil {
		c.scene.Evidence = nil
	}
}
