package tracker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A message is stored under mailKey, and again in the inbox of its recipient.
const (
	mailKey  = "mail/"
	inboxKey = "inbox/"
	readKey  = "read/"
)

// Message is text from one seat to another.
type Message struct {
	ID      string    `json:"id"`
	Project string    `json:"project"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	At      time.Time `json:"at"`
	ReplyTo string    `json:"reply_to,omitempty"`
	Text    string    `json:"text"`
	// New is set until the recipient's inbox has shown it.
	New bool `json:"new"`
}

type storedMessage struct {
	Message `json:",inline"`
	Content text `json:"content"`
}

// Mail is the messages of every project.
type Mail struct{ db database }

// inbox hashes the seat, whose name may hold a slash and so begin another's.
func inbox(project, seat string) string {
	return fmt.Sprintf("%s%s/%x/", inboxKey, project, sha256.Sum256([]byte(seat)))
}

// Send puts a message in a seat's inbox.
func (m Mail) Send(ctx context.Context, who Actor, project, to, content string) (Message, error) {
	return m.send(ctx, who, Message{Project: project, To: to, Text: content})
}

// Reply answers a message that was sent to who.
func (m Mail) Reply(ctx context.Context, who Actor, ref, content string) (Message, error) {
	found, err := scan[storedMessage](ctx, m.db.store, mailKey+"msg_"+strings.TrimPrefix(ref[:min(len(ref), 100)], "msg_"), 2)
	switch {
	case err != nil:
		return Message{}, err
	case len(found) != 1 || ref == "":
		return Message{}, invalid("%.80q is not the id of one message", ref).try("`jos inbox` lists them")
	case found[0].To != who.Seat:
		return Message{}, refused("%s was sent to %s", found[0].ID, found[0].To).try("`jos send` writes a new message")
	}
	return m.send(ctx, who, Message{Project: found[0].Project, To: found[0].From, ReplyTo: found[0].ID, Text: content})
}

func (m Mail) send(ctx context.Context, who Actor, message Message) (Message, error) {
	if err := checkWords("seat", who.Seat, message.To); err != nil {
		return message, err
	}
	if strings.TrimSpace(message.Text) == "" {
		return message, invalid("the message is empty").try("give its text, or - to read it from stdin")
	}
	content, err := m.db.stage(ctx, "message", message.Text)
	if err != nil {
		return message, err
	}
	// Twenty characters are a hundred bits, so the id needs no check for a clash.
	message.ID, message.From, message.At, message.New = "msg_"+randomSuffix(20), who.Seat, m.db.clock(), true
	stored := storedMessage{message, content}
	stored.Text = ""
	return message, m.db.change(ctx, event{Seat: who.Seat, What: "sent", Subject: message.ID}, func(tx *transaction) error {
		return cmp.Or(stored.deliver(tx), who.attend(tx, message.Project))
	})
}

func (m storedMessage) deliver(tx *transaction) error {
	return cmp.Or(put(tx, mailKey+m.ID, m), put(tx, inbox(m.Project, m.To)+newestFirst(m.At)+"/"+m.ID, m))
}

// Inbox lists up to limit of a seat's messages, newest first, or only the new ones.
func (m Mail) Inbox(ctx context.Context, project, seat string, onlyNew bool, limit int) ([]Message, error) {
	var messages []Message
	err := walk(ctx, m.db.store, inbox(project, seat), 0, func(stored storedMessage) (bool, error) {
		read, err := peek[time.Time](ctx, m.db.store, readKey+stored.ID)
		if stored.New = read == nil; err != nil || onlyNew && !stored.New {
			return false, err
		}
		stored.Text, err = m.db.read(ctx, stored.Content)
		messages = append(messages, stored.Message)
		return len(messages) == limit, err
	})
	return messages, err
}

// MarkRead notes that messages have been shown.
func (m Mail) MarkRead(ctx context.Context, messages []Message) error {
	const perCommit = 1000
	for batch := range slices.Chunk(messages, perCommit) {
		err := m.db.change(ctx, event{Seat: batch[0].To, What: "read"}, func(tx *transaction) (err error) {
			for _, message := range batch {
				if message.New {
					err = cmp.Or(err, put(tx, readKey+message.ID, tx.now))
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
