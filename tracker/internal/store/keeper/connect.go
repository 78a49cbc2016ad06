package keeper

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// handoverDelay leaves a newer jos time to start its keeper before an older
// one starts its own again.
const handoverDelay = time.Second

var errNoKeeper = errors.New("no keeper listens")

// connect returns a connection to the keeper, starting one if none listens.
func (c *Client) connect(ctx context.Context, handover bool) (*link, error) {
	if ctx.Err() != nil {
		return nil, ended(ctx)
	}
	if l := c.takeSpare(); l != nil {
		return l, nil
	}
	l, err := c.dial()
	if !errors.Is(err, errNoKeeper) {
		return l, err
	}
	start := startup{client: c, began: time.Now()}
	start.next = start.began
	if handover {
		start.next = start.began.Add(handoverDelay)
	}
	defer start.end()
	due := start.next
	for {
		if err := start.advance(); err != nil {
			return nil, err
		}
		// Judged before the dial, which is thus tried once more if it is this
		// process that was held up.
		late := time.Since(due) > c.patience()
		if pause(ctx, time.Millisecond+min(time.Since(start.began)/20, 50*time.Millisecond)) != nil {
			return nil, ended(ctx)
		}
		if l, err := c.dial(); !errors.Is(err, errNoKeeper) {
			return l, err
		}
		if late {
			return nil, c.noAnswer()
		}
	}
}

func (c *Client) dial() (*link, error) {
	if !filepath.IsAbs(c.dir) {
		return nil, fmt.Errorf("the store's folder %q is a relative path; give an absolute one", c.dir)
	}
	var conn *net.UnixConn
	err := withSocket(c.dir, func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	})
	// EAGAIN is the full queue of a keeper that does not accept.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EAGAIN) {
		return nil, errNoKeeper
	}
	if err == nil {
		if err = checkPeer(conn, os.Geteuid()); err == nil {
			return newLink(conn), nil
		}
		_ = conn.Close()
	}
	return nil, fmt.Errorf("cannot reach the store in %s: %w; check that it is a folder of your own", c.dir, err)
}

// A startup is one call's effort to get a keeper running. Of a client's calls
// one starts processes, and the others only watch the socket.
type startup struct {
	client  *Client
	began   time.Time
	next    time.Time // no process is started before
	leading bool
	exited  <-chan error // of the process under way
}

// advance starts a process when it is time to, and returns the error of one
// that failed. One that lost the lock is followed by another, ever more slowly,
// because the winner may be a keeper that is just leaving.
func (s *startup) advance() (err error) {
	if s.exited != nil {
		select {
		case err = <-s.exited:
			s.exited = nil
			s.next = time.Now().Add(min(time.Since(s.began), 500*time.Millisecond))
		default:
		}
		return err
	}
	if time.Now().Before(s.next) {
		return nil
	}
	if !s.leading {
		select {
		case s.client.starting <- struct{}{}:
			s.leading = true
		default:
			return nil
		}
	}
	s.exited, err = spawn(s.client.dir, s.client.command)
	return err
}

func (s *startup) end() {
	if s.leading {
		<-s.client.starting
	}
}
