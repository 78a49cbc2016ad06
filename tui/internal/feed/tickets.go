package feed

import (
	"context"
	"reflect"
	"time"

	"github.com/jos-workstation/jos/seat"
)

const (
	mostOpen   = 10_000
	mostClosed = 500
	// longestRest keeps one listing that was held up from delaying the next.
	longestRest = 2 * time.Second
)

// Board is the tickets of the root folder's project.
type Board struct {
	seat.Board
	// Err is why they could not be listed; they are then as last seen.
	Err error
}

func (f *Feeds) board(ctx context.Context) {
	var last *Board
	var retry time.Duration
	for {
		began := time.Now()
		listed, err := f.tickets.Board(ctx, mostOpen, mostClosed)
		took, again := time.Since(began), untilLapse(listed, f.seat.Env.Clock())
		if ctx.Err() != nil {
			return
		}
		if retry = longer(retry); err == nil {
			retry = 0
		} else if again = retry; last != nil {
			listed = last.Board
		}
		if board := (&Board{listed, err}); !reflect.DeepEqual(board, last) {
			last = board
			f.send(*board)
		}
		f.relook.raise()
		// However long the list, reading it leaves most of the store's time to those who write.
		rest(ctx, min(4*took, longestRest))
		select {
		case <-ctx.Done():
			return
		case <-f.reboard:
		case <-after(again):
		}
	}
}

// untilLapse is when a claim next lapses, which changes nothing in the store, or 0 for never.
func untilLapse(board seat.Board, now time.Time) (soonest time.Duration) {
	for i := range board.Cards {
		if card := &board.Cards[i]; card.Held {
			soonest = sooner(soonest, card.Lapses, now)
		}
	}
	return soonest
}

// readTicket brings the scene's ticket up to date, and reports whether it changed.
func (c *camera) readTicket(ctx context.Context) bool {
	before := c.scene.Ticket
	dossier, err := c.tickets.Inspect(ctx, c.want.Ticket)
	if err != nil {
		c.scene.Ticket, c.scene.Unread = nil, err
		return true
	}
	if before != nil && reflect.DeepEqual(*before, dossier) {
		return false
	}
	c.scene.Ticket, c.scene.Unread = &dossier, nil
	return true
}
