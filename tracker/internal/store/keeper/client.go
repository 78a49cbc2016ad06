package keeper

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// maxSpare bounds the connections kept for later calls.
const maxSpare = 8

// Client implements store.Store through the keeper of a folder. It keeps a
// connection open between calls, and so the keeper alive, until Close.
type Client struct {
	dir     string
	command []string
	version uint64

	life     context.Context
	endLife  context.CancelFunc
	starting chan struct{} // held by the call that is starting a keeper
	silent   atomic.Int64  // the pid of a keeper that failed to answer, and has not since

	mu    sync.Mutex
	spare []*link
}

// Dial returns a client for the store in dir, and does no I/O. When no keeper
// answers a call, the client runs command, which must Serve dir. It runs in /
// with an empty environment, so dir must be absolute.
func Dial(dir string, command []string) *Client {
	c := &Client{dir: dir, command: command, version: protocolVersion, starting: make(chan struct{}, 1)}
	c.life, c.endLife = context.WithCancel(context.Background())
	return c
}

// Get implements store.Store.
func (c *Client) Get(ctx context.Context, key string) (store.Item, error) {
	reply, err := c.call(ctx, newFrame(kindGet).text(key))
	if err != nil {
		return store.Item{}, err
	}
	item := store.Item{Key: key, Version: reply.number()}
	if value := reply.bytes(); item.Version != 0 {
		item.Value = value
	}
	return item, c.checkEnd(reply)
}

// Scan implements store.Store.
func (c *Client) Scan(ctx context.Context, prefix, after string, limit int) (store.Page, error) {
	reply, err := c.call(ctx, newFrame(kindScan).text(prefix).text(after).number(uint64(max(limit, 0))))
	if err != nil {
		return store.Page{}, err
	}
	page := reply.page()
	return page, c.checkEnd(reply)
}

// Commit implements store.Store.
func (c *Client) Commit(ctx context.Context, reads []store.Read, writes []store.Write) (uint64, error) {
	if err := store.CheckCommit(reads, writes); err != nil {
		return 0, err
	}
	reply, err := c.call(ctx, newFrame(kindCommit).commit(reads, writes))
	if err != nil {
		return 0, err
	}
	revision := reply.number()
	if err := c.checkEnd(reply); err != nil {
		return 0, unknownOutcome(err)
	}
	return revision, nil
}

// Wait implements store.Store. It lasts through restarts of the keeper, and
// fails if the keeper freezes or the folder is removed or replaced.
func (c *Client) Wait(ctx context.Context, after uint64) (uint64, error) {
	reply, err := c.call(ctx, newFrame(kindWait).number(after))
	if err != nil {
		return 0, err
	}
	revision := reply.number()
	return revision, c.checkEnd(reply)
}

// Close implements store.Store. The keeper stays until it has been idle.
func (c *Client) Close() error {
	c.endLife()
	c.dropSpare()
	return nil
}

func (c *Client) checkEnd(reply *message) error {
	if err := reply.end(); err != nil {
		return c.stuck(fmt.Sprintf("sent a %v", err))
	}
	return nil
}

func (c *Client) takeSpare() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := len(c.spare) - 1
	if last < 0 {
		return nil
	}
	l := c.spare[last]
	c.spare = c.spare[:last]
	return l
}

func (c *Client) keepSpare(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil || len(c.spare) == maxSpare {
		l.close()
		return
	}
	c.spare = append(c.spare, l)
}

func (c *Client) dropSpare() {
	for l := c.takeSpare(); l != nil; l = c.takeSpare() {
		l.close()
	}
}
