package keeper

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
	"github.com/jos-workstation/jos/tracker/internal/store/badgerstore"
)

// folderCheckEvery paces one stat or two. A watch on the folder would miss the
// move of a folder above it.
const folderCheckEvery = 500 * time.Millisecond

// gcPercent keeps the heap from doubling during a compaction. Collections
// are cheap, since Badger's buffers hold no pointers.
const gcPercent = 10

// Serve is the body of the keeper process for the store in dir. It returns nil
// at once if another keeper holds the lock. Otherwise it serves until ctx ends,
// no connection has been open for idle, a client speaks a newer protocol, or
// dir is removed or replaced.
//
// The process must then exit: Badger is left open where closing it would write
// to a full disk, or to a folder that is gone. If there is an error, it should
// print just that on stderr and exit with a failure, which is how the client
// that started it learns the cause.
func Serve(ctx context.Context, dir string, idle time.Duration) error {
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	s := &server{dir: dir, idle: idle, version: protocolVersion, uid: os.Geteuid()}
	return s.run(ctx)
}

type server struct {
	dir     string
	idle    time.Duration
	version uint64
	uid     int

	lock      *lock
	store     store.Store
	leave     context.CancelFunc
	successor atomic.Uint64 // the newer protocol version that asked for the store
}

func (s *server) run(ctx context.Context) (err error) {
	// Before the lock, whose file would be a change to the folder.
	if err := badgerstore.CheckFormat(s.dir); err != nil {
		return err
	}
	s.lock, err = takeLock(s.dir)
	if errors.Is(err, errLockHeld) {
		return nil
	}
	if err != nil {
		return s.unusable(err)
	}
	defer s.lock.release()
	if s.store, err = badgerstore.Open(s.dir); err != nil {
		return err
	}
	listener, err := s.listen()
	if err != nil {
		return errors.Join(s.unusable(err), s.closeStore())
	}
	s.serve(ctx, listener)
	return s.closeStore()
}

func (s *server) unusable(err error) error {
	return fmt.Errorf("cannot use the store in %s: %w; check that you can write to that folder", s.dir, err)
}

func (s *server) socketPath() string { return filepath.Join(s.dir, socketFile) }

func (s *server) listen() (listener *net.UnixListener, err error) {
	if err := os.Remove(s.socketPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = withSocket(s.dir, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	// By the time it closes, the name may be another keeper's.
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(s.socketPath(), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// serve returns when it is time to leave and every request has its reply.
func (s *server) serve(ctx context.Context, listener *net.UnixListener) {
	ctx, s.leave = context.WithCancel(ctx)
	idle := newIdleTimer(s.idle, s.leave)
	var sessions sync.WaitGroup
	sessions.Go(func() {
		for ctx.Err() == nil {
			conn, err := listener.AcceptUnix()
			if err != nil {
				// Out of descriptors, unless leaving: some will come free.
				_ = pause(ctx, 10*time.Millisecond)
				continue
			}
			idle.opened()
			sessions.Go(func() {
				defer idle.closed()
				s.converse(ctx, conn)
			})
		}
	})
	for pause(ctx, folderCheckEvery) == nil {
		if _, err := os.Lstat(s.socketPath()); err != nil || !s.lock.inPlace() {
			break
		}
	}
	s.leave()
	if s.lock.inPlace() {
		_ = os.Remove(s.socketPath())
	}
	_ = listener.Close()
	sessions.Wait()
}

// closeStore gives up on a folder that is gone: Badger would write into what
// is being removed, or retry for ever.
func (s *server) closeStore() error {
	if !s.lock.inPlace() {
		return nil
	}
	closed := make(chan error, 1)
	go func() { closed <- s.store.Close() }()
	for s.lock.inPlace() {
		select {
		case err := <-closed:
			return err
		case <-time.After(folderCheckEvery):
		}
	}
	return nil
}

// An idleTimer fires once no connection has been open for a while.
type idleTimer struct {
	mu    sync.Mutex
	open  int
	after time.Duration
	timer *time.Timer
}

func newIdleTimer(after time.Duration, fire func()) *idleTimer {
	return &idleTimer{after: after, timer: time.AfterFunc(after, fire)}
}

func (t *idleTimer) opened() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open++
	t.timer.Stop()
}

func (t *idleTimer) closed() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open--; t.open == 0 {
		t.timer.Reset(t.after)
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
