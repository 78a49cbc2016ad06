package tracker

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// Get returns the ticket with this very id.
func (ts Tickets) Get(ctx context.Context, id string) (Ticket, error) {
	return peekTicket(ctx, ts.db.store, id)
}

func peekTicket(ctx context.Context, s store.Store, id string) (Ticket, error) {
	ticket, err := peek[Ticket](ctx, s, ticketKey+id)
	if ticket == nil {
		return Ticket{}, cmp.Or(err, noTicket(id))
	}
	return *ticket, nil
}

// Resolve is the id that ref stands for: itself, or the only one that begins
// so, with or without the name of the given project in front.
func (ts Tickets) Resolve(ctx context.Context, project, ref string) (string, error) {
	if ref == "" || len(ref) > longestID {
		return "", noTicket(ref)
	}
	for _, prefix := range slices.Compact([]string{ref, strings.ToLower(ref), project + "-" + strings.ToLower(ref)}) {
		found, err := scan[Ticket](ctx, ts.db.store, ticketKey+prefix, 2)
		switch {
		case err != nil:
			return "", err
		case len(found) == 1 || len(found) > 1 && found[0].ID == prefix:
			return found[0].ID, nil
		case len(found) > 1:
			return "", invalid("%s could be several tickets", ref).try("name one, such as %s or %s", found[0].ID, found[1].ID)
		}
	}
	return "", noTicket(ref)
}

// Body is a ticket's description.
func (ts Tickets) Body(ctx context.Context, id string) (string, error) {
	body, err := peek[text](ctx, ts.db.store, bodyKey+id)
	if body == nil {
		return "", err
	}
	return ts.db.read(ctx, *body)
}

// Filter chooses tickets. A member that is empty chooses all.
type Filter struct {
	// Statuses is all but closed when empty.
	Statuses             []Status
	Type, Parent, Holder string
	Priority             *int
	// Labels must all be there.
	Labels []string
	// Title is a part of the title, in any case.
	Title string
}

func (f Filter) matches(t Ticket) bool {
	return (len(f.Statuses) == 0 || slices.Contains(f.Statuses, t.Status)) &&
		(f.Type == "" || f.Type == t.Type) && (f.Parent == "" || f.Parent == t.Parent) &&
		(f.Holder == "" || t.Claim != nil && t.Claim.Seat == f.Holder) && (f.Priority == nil || *f.Priority == t.Priority) &&
		!slices.ContainsFunc(f.Labels, func(label string) bool { return !slices.Contains(t.Labels, label) }) &&
		(f.Title == "" || strings.Contains(strings.ToLower(t.Title), strings.ToLower(f.Title)))
}

// List returns up to limit tickets of a project, or all if limit is 0: open
// ones most urgent first, then closed ones newest first.
func (ts Tickets) List(ctx context.Context, project string, filter Filter, limit int) ([]Ticket, error) {
	var lists []string
	if !slices.Equal(filter.Statuses, []Status{StatusClosed}) {
		lists = append(lists, openTickets+project+"/")
	}
	if slices.Contains(filter.Statuses, StatusClosed) {
		lists = append(lists, closedTickets+project+"/")
	}
	return ts.collect(ctx, lists, filter, limit)
}

func (ts Tickets) collect(ctx context.Context, lists []string, filter Filter, limit int) ([]Ticket, error) {
	var tickets []Ticket
	enough := func() bool { return limit > 0 && len(tickets) >= limit }
	for ; len(lists) > 0 && !enough(); lists = lists[1:] {
		err := walk(ctx, ts.db.store, lists[0], limit, func(t Ticket) (bool, error) {
			if filter.matches(t) {
				tickets = append(tickets, t)
			}
			return enough(), nil
		})
		if err != nil {
			return nil, err
		}
	}
	return tickets, nil
}
