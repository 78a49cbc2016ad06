package tracker

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"
)

// An event is stored in its ticket's timeline, and again in its project's log.
const (
	timelineKey = "timeline/"
	logKey      = "log/"
)

// Event is one thing that a seat did to a ticket.
type Event struct {
	Ticket string    `json:"ticket"`
	At     time.Time `json:"at"`
	Seat   string    `json:"seat"`
	// What is a verb in the past tense, such as filed, noted, claimed or voted.
	What string `json:"what"`
	Text string `json:"text,omitempty"`
}

type storedEvent struct {
	Event   `json:",inline"`
	Content text `json:"content,omitzero"`
}

func (e *edition) record(what string, content text) error {
	return e.append(storedEvent{Event{Ticket: e.ID, At: e.tx.now, Seat: e.who.Seat, What: what}, content})
}

func (e *edition) append(event storedEvent) error {
	e.Events, e.noted = e.Events+1, true
	return errors.Join(
		put(e.tx, eventPlace(timelineKey+e.ID, e.Events), event),
		put(e.tx, eventPlace(logKey+e.Project+"/"+newestFirst(event.At)+"/"+e.ID, math.MaxInt32-e.Events), event))
}

func eventPlace(list string, number int) string { return fmt.Sprintf("%s/%08x", list, number) }

// Timeline is all that happened to a ticket, oldest first.
func (ts Tickets) Timeline(ctx context.Context, id string) ([]Event, error) {
	stored, err := scan[storedEvent](ctx, ts.db.store, timelineKey+id+"/", 0)
	if err != nil {
		return nil, err
	}
	return ts.withTexts(ctx, stored)
}

func (ts Tickets) withTexts(ctx context.Context, stored []storedEvent) (events []Event, err error) {
	for _, each := range stored {
		if each.Text, err = ts.db.read(ctx, each.Content); err != nil {
			return nil, err
		}
		events = append(events, each.Event)
	}
	return events, nil
}

// Log lists up to limit events of a project since a time, newest first: those
// of one seat, or of all if seat is "".
func (ts Tickets) Log(ctx context.Context, project, seat string, since time.Time, limit int) ([]Event, error) {
	var stored []storedEvent
	err := walk(ctx, ts.db.store, logKey+project+"/", 0, func(each storedEvent) (bool, error) {
		if each.At.Before(since) {
			return true, nil
		}
		if seat == "" || each.Seat == seat {
			stored = append(stored, each)
		}
		return limit > 0 && len(stored) >= limit, nil
	})
	if err != nil {
		return nil, err
	}
	return ts.withTexts(ctx, stored)
}

// Digest is what each seat did in a project since a time: by seat and then by
// [Event.What], the tickets, latest first.
func (ts Tickets) Digest(ctx context.Context, project string, since time.Time) (map[string]map[string][]string, error) {
	digest, listed := map[string]map[string][]string{}, map[[3]string]bool{}
	err := walk(ctx, ts.db.store, logKey+project+"/", 0, func(e storedEvent) (bool, error) {
		if e.At.Before(since) {
			return true, nil
		}
		if digest[e.Seat] == nil {
			digest[e.Seat] = map[string][]string{}
		}
		if deed := [3]string{e.Seat, e.What, e.Ticket}; !listed[deed] {
			listed[deed], digest[e.Seat][e.What] = true, append(digest[e.Seat][e.What], e.Ticket)
		}
		return false, nil
	})
	return digest, err
}
