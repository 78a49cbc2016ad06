// Package store is the contract under the tracker: an ordered map whose keys
// have versions, with conditional commits and a way to wait for the next one.
// It holds no rules. Package storetest checks an implementation against it.
package store

import (
	"context"
	"errors"
)

// Store is safe for concurrent use.
//
// Commits are totally ordered, and each that writes has a revision greater
// than all before it, across restarts too. Revisions need not be consecutive;
// an empty store is at 0. A call sees every commit that was acknowledged, to
// anyone, before the call began, and never a part of one.
//
// Get, Scan and Wait may always be repeated.
type Store interface {
	// Get returns the item under key. An absent key is no error: it has
	// version 0.
	Get(ctx context.Context, key string) (Item, error)

	// Scan returns up to limit items whose keys start with prefix and sort
	// strictly after the key after, in byte order. A limit below 1 sets no
	// count. A page may be cut short by size, but never to nothing.
	//
	// One page is one snapshot; two pages are not. Commit does not protect a
	// scan, so an invariant over a range needs a key that its writers rewrite.
	Scan(ctx context.Context, prefix, after string, limit int) (Page, error)

	// Commit applies all the writes, in order, if every key read still has the
	// given version, and returns the new revision once it is synced to disk.
	// Without writes it only checks, and returns the current revision.
	//
	// After ErrUnknownOutcome the commit may have applied, or may yet. After
	// any other error it has not, and will not.
	Commit(ctx context.Context, reads []Read, writes []Write) (revision uint64, err error)

	// Wait blocks until the revision is greater than after, and returns it, or
	// until ctx ends. It does not say what changed: the caller reads again.
	Wait(ctx context.Context, after uint64) (revision uint64, err error)

	// Close ends the calls that are waiting. Later calls give ErrClosed.
	Close() error
}

// Item is a key with its value.
type Item struct {
	Key   string
	Value []byte
	// Version is the revision of the commit that last wrote the key, or 0 if
	// the key is absent, which a deleted key is.
	Version uint64
}

// Read is a condition of a commit: the key still has this version.
type Read struct {
	Key     string
	Version uint64
}

// Write sets a key or deletes it.
type Write struct {
	Key    string
	Value  []byte
	Delete bool
}

// Page is a part of a scan.
type Page struct {
	Items []Item
	// More says that the scan goes on after the last item's key.
	More bool
	// Revision is the store's revision that the page was read at. Waiting on
	// the first page's revision misses no change.
	Revision uint64
}

var (
	// ErrConflict means that a key read has another version by now. Nothing
	// was written; read again and decide again.
	ErrConflict = errors.New("the store changed since it was read")

	// ErrUnknownOutcome means that the reply to a commit was lost. A commit
	// that writes an event key, and reads it as absent, applies once however
	// often it is sent: check that key, and retry.
	ErrUnknownOutcome = errors.New("the change may or may not have been saved")

	// ErrClosed is the error of a call that Close came before or cut short.
	ErrClosed = errors.New("the store is closed")
)
