package tracker

import (
	"context"
	"slices"
)

// Card is a ticket, and what the other tickets and the clock make of it.
type Card struct {
	Holding
	// Ready is as in [Tickets.Ready], and Held is false of a claim that has lapsed.
	Ready, Held bool
}

// Cards lists up to limit of a project's closed tickets, or of all its others,
// in the order of [Tickets.List]. more says that the list was cut.
func (ts Tickets) Cards(ctx context.Context, project string, closed bool, limit int) (cards []Card, more bool, err error) {
	var filter Filter
	if closed {
		filter.Statuses = []Status{StatusClosed}
	}
	tickets, err := ts.List(ctx, project, filter, limit+1)
	view := ts.db.view()
	for _, ticket := range tickets {
		view.closed[ticket.ID] = closed // which spares a read for each need that is listed too
	}
	// Pages are read apart, so a ticket whose priority changed meanwhile can be on two.
	listed := make(map[string]bool, len(tickets))
	cards = slices.Grow(cards, len(tickets))
	for i := 0; i < min(len(tickets), limit) && err == nil; i++ {
		if ticket := tickets[i]; !listed[ticket.ID] {
			var card Card
			card, err = view.card(ctx, ticket)
			cards, listed[ticket.ID] = append(cards, card), true
		}
	}
	return cards, len(tickets) > limit, err
}

func (v view) card(ctx context.Context, ticket Ticket) (card Card, err error) {
	card.Ticket = ticket
	if ticket.Claim != nil {
		if card.Lapses, err = v.lapses(ctx, ticket.Claim); err == nil {
			card.Held, err = v.holds(ctx, ticket.Claim)
		}
	}
	if err == nil {
		card.Ready, err = v.ready(ctx, ticket)
	}
	return card, err
}
