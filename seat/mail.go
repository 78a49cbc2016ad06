package seat

import (
	"context"

	"github.com/jos-workstation/jos/tracker"
)

// Message is text from one seat to another.
type Message = tracker.Message

// Send puts a message in a seat's inbox in a project.
func (s *Seats) Send(ctx context.Context, project, to, text string) (Message, error) {
	who, project, err := s.seat.writer(ctx, project)
	if err != nil {
		return Message{}, err
	}
	return explained(s.seat.tracker.Mail.Send(ctx, who, project, to, text))
}

// Reply answers a message to this seat, named by its id or a unique start of it.
func (s *Seats) Reply(ctx context.Context, ref, text string) (Message, error) {
	who, err := s.seat.actor(ctx)
	if err != nil {
		return Message{}, err
	}
	return explained(s.seat.tracker.Mail.Reply(ctx, who, ref, text))
}

// Inbox lists up to limit of this seat's messages, newest first.
func (s *Seats) Inbox(ctx context.Context, project string, onlyNew bool, limit int) ([]Message, error) {
	return within(ctx, s.seat.Tickets, project, func(id string) ([]Message, error) {
		return s.seat.tracker.Mail.Inbox(ctx, id, s.seat.Identity().Name, onlyNew, limit)
	})
}

// MarkRead notes that messages of the inbox have been shown.
func (s *Seats) MarkRead(ctx context.Context, messages []Message) error {
	return trackerError(s.seat.tracker.Mail.MarkRead(ctx, messages))
}
