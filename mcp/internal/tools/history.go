package tools

import (
	"cmp"
	"context"
	"time"

	"github.com/jos-workstation/jos/seat"
)

type editInput struct {
	ticketInput
	Title      *string  `json:"title,omitempty" jsonschema:"A new title."`
	Body       *string  `json:"body,omitempty" jsonschema:"A new body."`
	Type       *string  `json:"type,omitempty" jsonschema:"A new type."`
	Priority   *int     `json:"priority,omitempty" jsonschema:"0 is the most urgent." range:"0,4"`
	Parent     *string  `json:"parent,omitempty" jsonschema:"The ticket that it is part of; empty for none."`
	AddLabels  []string `json:"add_labels,omitempty" jsonschema:"Labels to add."`
	DropLabels []string `json:"drop_labels,omitempty" jsonschema:"Labels to remove."`
	AddNeeds   []string `json:"add_needs,omitempty" jsonschema:"Tickets that must be closed first."`
	DropNeeds  []string `json:"drop_needs,omitempty" jsonschema:"Tickets that it no longer needs."`
}

type ticketsInput struct {
	readyInput
	Status seat.TicketStatus `json:"status,omitempty" jsonschema:"Only this status; by default all but closed." enum:"open,finished,closed"`
	Title  string            `json:"title,omitempty" jsonschema:"A part of the title."`
}

type reopenInput struct {
	ticketInput
	Reason string `json:"reason,omitempty" jsonschema:"Why it is not done."`
}

type sinceInput struct {
	Hours int `json:"hours,omitempty" jsonschema:"How far to look back; 24 by default." range:"1,100000"`
}

func (in sinceInput) start(c *call) time.Time {
	return c.Env.Clock().Add(-time.Duration(cmp.Or(in.Hours, 24)) * time.Hour)
}

type logInput struct {
	Seat string `json:"seat,omitempty" jsonschema:"Only what this seat did."`
	sinceInput
	limited
}

type digest struct {
	Seats map[string]map[string][]string `json:"seats" jsonschema:"Tickets by seat, and then by what it did."`
}

func moreTicketTools() []tool {
	return []tool{
		define("jos_edit", replaces, "Change a ticket.", func(ctx context.Context, c *call, in editInput) (brief, error) {
			return briefOf(c.Tickets.Edit(ctx, in.Ticket, seat.TicketChanges{
				Title: in.Title, Body: in.Body, Type: in.Type, Priority: in.Priority, Parent: in.Parent,
				AddLabels: in.AddLabels, DropLabels: in.DropLabels, AddNeeds: in.AddNeeds, DropNeeds: in.DropNeeds,
			}, ""))
		}),
		define("jos_tickets", reads, "List tickets, most urgent first.", func(ctx context.Context, c *call, in ticketsInput) (list[brief], error) {
			filter := seat.TicketFilter{Type: in.Type, Labels: in.Labels, Title: in.Title}
			if in.Status != "" {
				filter.Statuses = []seat.TicketStatus{in.Status}
			}
			return page(in.limited, func(limit int) ([]brief, error) { return briefs(c.Tickets.List(ctx, "", filter, limit)) })
		}),
		define("jos_reopen", replaces, "Open a finished or closed ticket again.", func(ctx context.Context, c *call, in reopenInput) (brief, error) {
			return briefOf(c.Tickets.Reopen(ctx, in.Ticket, in.Reason))
		}),
		define("jos_claims", reads, "List who holds what.", func(ctx context.Context, c *call, in limited) (list[seat.Holding], error) {
			return page(in, func(limit int) ([]seat.Holding, error) { return c.Tickets.Claims(ctx, "", limit) })
		}),
		define("jos_timeline", reads, "List all that happened to a ticket, oldest first.", func(ctx context.Context, c *call, in ticketInput) (list[seat.TicketEvent], error) {
			events, err := c.Tickets.Timeline(ctx, in.Ticket)
			return list[seat.TicketEvent]{Items: events}, err
		}),
		define("jos_log", reads, "List what seats did, newest first.", func(ctx context.Context, c *call, in logInput) (list[seat.TicketEvent], error) {
			return page(in.limited, func(limit int) ([]seat.TicketEvent, error) {
				return c.Tickets.Log(ctx, "", in.Seat, in.start(c), limit)
			})
		}),
		define("jos_digest", reads, "Sum up what each seat did.", func(ctx context.Context, c *call, in sinceInput) (digest, error) {
			seats, err := c.Tickets.Digest(ctx, "", in.start(c))
			return digest{seats}, err
		}),
	}
}
