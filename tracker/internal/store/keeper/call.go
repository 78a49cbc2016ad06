package keeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

const (
	// patience is how long a keeper may be silent, or take to start.
	patience = 3300 * time.Millisecond
	// shortPatience applies once that has run out and until the keeper speaks
	// again, so that a command with several calls to make still fails soon.
	shortPatience = 400 * time.Millisecond

	// maxAttempts bounds the keepers that one request may see go away.
	maxAttempts = 10
)

// call returns the OK reply to request. It sends it again, to a new keeper if
// need be, whenever that cannot make a commit apply twice.
func (c *Client) call(ctx context.Context, request frame) (*message, error) {
	if len(request)-headerBytes > maxFrameBytes {
		return nil, fmt.Errorf("the store takes no key of %d bytes; use a shorter name", len(request))
	}
	if c.life.Err() != nil {
		return nil, store.ErrClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(store.ErrClosed) })()

	handover := false
	for attempt := 0; attempt < maxAttempts; attempt++ {
		l, err := c.connect(ctx, handover)
		if err != nil {
			return nil, err
		}
		reply, err := c.exchange(ctx, l, request)
		if err == nil && reply.kind != kindLeaving {
			return c.verdict(reply)
		}
		// They lead to the same keeper.
		c.dropSpare()
		handover = err == nil && reply.number() > c.version
		if err != nil {
			if err := c.judgeLoss(ctx, err, l.mayAct && request.kind() == kindCommit); err != nil {
				return nil, err
			}
		}
		if l.heardHeartbeat {
			attempt = 0
		}
	}
	return nil, fmt.Errorf("the store in %s stopped %d times under one request; upgrade jos if two versions are in use, or restore the folder from a backup", c.dir, maxAttempts)
}

// exchange sends request over l, then keeps or closes l.
func (c *Client) exchange(ctx context.Context, l *link, request frame) (*message, error) {
	stop := context.AfterFunc(ctx, l.close)
	reply, err := l.ask(request, c.version, c.patience())
	if l.greeted {
		c.silent.Store(0)
	}
	if stop() && err == nil && reply.kind != kindLeaving {
		c.keepSpare(l)
	} else {
		l.close()
	}
	return reply, err
}

func (c *Client) patience() time.Duration {
	if silent := c.silent.Load(); silent != 0 {
		if pid, _ := lockHolder(c.dir); int64(pid) == silent {
			return shortPatience
		}
	}
	return patience
}

func (c *Client) verdict(reply *message) (*message, error) {
	switch reply.kind {
	case kindOK:
		return reply, nil
	case kindConflict:
		return nil, store.ErrConflict
	case kindUnsure:
		return nil, unsureError(reply.text())
	default:
		return nil, errors.New(reply.text())
	}
}

// judgeLoss returns the error for a reply that never came, or nil if the
// request should be sent again.
func (c *Client) judgeLoss(ctx context.Context, cause error, mayHaveWritten bool) error {
	var err error
	switch {
	case ctx.Err() != nil:
		err = ended(ctx)
	case errors.Is(cause, os.ErrDeadlineExceeded):
		err = c.noAnswer()
	case errors.Is(cause, errMalformed):
		err = c.stuck("sent a " + cause.Error())
	case mayHaveWritten:
		err = fmt.Errorf("the store in %s stopped before it answered", c.dir)
	}
	if mayHaveWritten {
		return unknownOutcome(err)
	}
	return err
}

func (c *Client) noAnswer() error {
	pid, _ := lockHolder(c.dir)
	c.silent.Store(int64(pid))
	return c.stuck("does not answer")
}

func (c *Client) stuck(symptom string) error {
	pid, err := lockHolder(c.dir)
	if err != nil {
		return fmt.Errorf("the store in %s %s; check its disk and try again", c.dir, symptom)
	}
	return fmt.Errorf("the store in %s %s (process %d); end it with `kill -9 %d`, which loses nothing saved, and try again", c.dir, symptom, pid, pid)
}

// ended says why a call's context is done.
func ended(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), store.ErrClosed) {
		return store.ErrClosed
	}
	return ctx.Err()
}

func unknownOutcome(cause error) error {
	return fmt.Errorf("%w; %w", cause, store.ErrUnknownOutcome)
}

// An unsureError is the keeper's own wording of an unknown outcome.
type unsureError string

func (e unsureError) Error() string { return string(e) }

func (unsureError) Unwrap() error { return store.ErrUnknownOutcome }
