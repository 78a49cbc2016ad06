package tracker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/oklog/ulid/v2"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// recordFormat is the first byte of every record. The rest is JSON.
const recordFormat = 1

// ErrNewerFormat is the error for a record that a newer jos wrote.
var ErrNewerFormat = errors.New("the store holds a record from a newer jos")

type database struct {
	store store.Store
	clock func() time.Time
}

// event says who changed what. Its key also makes a change apply once.
type event struct {
	At      time.Time `json:"at"`
	Seat    string    `json:"seat,omitempty"`
	What    string    `json:"what"`
	Subject string    `json:"subject"`
}

// transaction gathers what a change read and what it would write.
type transaction struct {
	store  store.Store
	now    time.Time
	reads  []store.Read
	writes []store.Write
}

// change runs decide until what it writes can be committed on top of what it
// read. decide may thus run several times, and must do nothing else.
func (db database) change(ctx context.Context, e event, decide func(*transaction) error) error {
	const mostLostReplies = 5
	e.At = db.clock()
	eventKey := "event/" + ulid.MustNew(ulid.Timestamp(e.At), rand.Reader).String()
	for lost := 0; ; {
		tx := &transaction{store: db.store, now: db.clock(), reads: []store.Read{{Key: eventKey}}}
		refusal := decide(tx)
		// Checked after deciding: a commit whose reply was lost may be the very
		// thing that decide has just seen.
		if lost > 0 {
			if item, err := db.store.Get(ctx, eventKey); err != nil || item.Version > 0 {
				return unsure(err)
			}
		}
		if refusal != nil || len(tx.writes) == 0 {
			return refusal
		}
		if err := put(tx, eventKey, e); err != nil {
			return err
		}
		switch _, err := db.store.Commit(ctx, tx.reads, tx.writes); {
		case errors.Is(err, store.ErrConflict):
		case errors.Is(err, store.ErrUnknownOutcome) && lost < mostLostReplies && ctx.Err() == nil:
			lost++
		default:
			return err
		}
	}
}

func unsure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", store.ErrUnknownOutcome, err)
}

// get reads a record, which the commit then depends on. An absent one is nil.
func get[T any](ctx context.Context, tx *transaction, key string) (*T, error) {
	item, err := tx.store.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	tx.reads = append(tx.reads, store.Read{Key: key, Version: item.Version})
	return decode[T](item)
}

func decode[T any](item store.Item) (*T, error) {
	switch {
	case item.Version == 0:
		return nil, nil
	case len(item.Value) == 0:
		return nil, fmt.Errorf("the record %s is empty", item.Key)
	case item.Value[0] > recordFormat:
		return nil, fmt.Errorf("%w (%s)", ErrNewerFormat, item.Key)
	}
	record := new(T)
	if err := json.Unmarshal(item.Value[1:], record); err != nil {
		return nil, fmt.Errorf("the record %s is damaged: %w", item.Key, err)
	}
	return record, nil
}

func put[T any](tx *transaction, key string, record T) error {
	value, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	tx.writes = append(tx.writes, store.Write{Key: key, Value: append([]byte{recordFormat}, value...)})
	return err
}

func (tx *transaction) delete(key string) {
	tx.writes = append(tx.writes, store.Write{Key: key, Delete: true})
}

// scan reads up to limit records under a prefix, or all if limit is 0.
func scan[T any](ctx context.Context, s store.Store, prefix string, limit int) ([]T, error) {
	var records []T
	for after := ""; ; {
		page, err := s.Scan(ctx, prefix, after, max(limit-len(records), 0))
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			record, err := decode[T](item)
			if err != nil {
				return nil, err
			}
			records, after = append(records, *record), item.Key
		}
		if !page.More || limit > 0 && len(records) >= limit {
			return records, nil
		}
	}
}
