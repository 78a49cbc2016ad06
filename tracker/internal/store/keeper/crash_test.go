//go:build linux

package keeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
	"github.com/jos-workstation/jos/tracker/internal/store/storetest"
)

func TestCallsAndWaitsOutliveTheKeeper(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		s := newSite(t)
		c := s.client()
		revision := storetest.Put(t, c, "before", "value")
		wait := startWait(t, s.client(), revision)
		awaitExit(t, s.signal(sig))
		expectWoken(t, wait, storetest.Put(t, c, "after", "value"))
		storetest.Expect(t, c, "before", "value", revision)
	}
}

func TestKillDuringWritesLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client()
	var acknowledged atomic.Int64
	var stop atomic.Bool
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			for i := 0; !stop.Load(); i++ {
				if err := writeOnce(t.Context(), c, fmt.Sprint(writer, "/", i)); err != nil {
					t.Error(err)
					return
				}
				acknowledged.Add(1)
			}
		})
	}
	finish := func() { stop.Store(true); group.Wait() }
	defer finish()
	for range 5 {
		goal := acknowledged.Load() + 20
		eventually(t, "more writes are acknowledged", func() bool { return acknowledged.Load() >= goal })
		awaitExit(t, s.signal(syscall.SIGKILL))
	}
	finish()
	page, err := c.Scan(t.Context(), "", "", 0)
	must(t, err)
	if want := acknowledged.Load(); int64(len(page.Items)) != want || int64(page.Revision) != want {
		t.Fatalf("%d writes left %d keys at revision %d", want, len(page.Items), page.Revision)
	}
}

// writeOnce retries as the contract says. A conflict before any lost reply
// would mean that the client itself sent a commit twice.
func writeOnce(ctx context.Context, c *Client, key string) error {
	for retried := false; ; retried = true {
		_, err := c.Commit(ctx, []store.Read{{Key: key}}, []store.Write{{Key: key}})
		if retried && errors.Is(err, store.ErrConflict) {
			return nil
		}
		if !errors.Is(err, store.ErrUnknownOutcome) {
			return err
		}
	}
}

func TestKillDuringOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client()
	for round := range 8 {
		revision := storetest.Put(t, c, "key", strconv.Itoa(round))
		awaitExit(t, s.signal(syscall.SIGKILL))

		// The pid is written just before the store is opened, and each round
		// strikes a little later.
		process, stderr, err := startDetached(s.command(protocolVersion))
		must(t, err)
		eventually(t, "the keeper has the lock", func() bool { return s.pid() == process.Pid })
		time.Sleep(time.Duration(round*round) * 200 * time.Microsecond)
		must(t, process.Kill())
		_, err = process.Wait()
		must(t, errors.Join(err, stderr.Close()))

		storetest.Expect(t, c, "key", strconv.Itoa(round), revision)
	}
}

func TestFrozenKeeperFailsEveryCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	warm := s.client()
	revision := storetest.Put(t, warm, "key", "value")
	wait := startWait(t, s.client(), revision)
	large := []store.Write{{Key: "large", Value: make([]byte, 900<<10)}}
	pid := s.freeze()

	// Frozen before it could listen, a keeper is just a held lock.
	opening := newSite(t)
	held, err := takeLock(opening.dir)
	must(t, err)
	defer held.release()

	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	var group sync.WaitGroup
	expectNoAnswer := func(pid int, unknown bool, call func() error) {
		group.Go(func() {
			err := call()
			expectError(t, err, "the store", "does not answer", fmt.Sprint("kill -9 ", pid))
			if errors.Is(err, store.ErrUnknownOutcome) != unknown {
				t.Errorf("%v: want unknown outcome to be %v", err, unknown)
			}
		})
	}
	expectNoAnswer(pid, false, func() error { return (<-wait).err })
	expectNoAnswer(pid, false, func() error { _, err := s.client().Scan(ctx, "", "", 0); return err })
	expectNoAnswer(pid, false, func() error { _, err := s.client().Commit(ctx, nil, large); return err })
	expectNoAnswer(pid, true, func() error { _, err := warm.Commit(ctx, nil, []store.Write{{Key: "small"}}); return err })
	expectNoAnswer(os.Getpid(), false, func() error { _, err := opening.client().Get(ctx, "key"); return err })
	group.Wait()

	// The check that follows an unknown outcome does not wait as long again.
	ctx, cancel = context.WithTimeout(t.Context(), patience)
	defer cancel()
	_, err = warm.Get(ctx, "small")
	expectError(t, err, "does not answer")

	awaitExit(t, s.signal(syscall.SIGKILL))
	storetest.Expect(t, warm, "key", "value", revision)
}

func TestCommitThatNoKeeperReadIsSentAgain(t *testing.T) {
	s := newSite(t)
	c := s.client()
	storetest.Put(t, c, "key", "old")
	s.freeze()
	committed := make(chan error, 1)
	go func() {
		_, err := c.Commit(t.Context(), nil, []store.Write{{Key: "key", Value: []byte("new")}})
		committed <- err
	}()
	awaitBusy(t, c)
	s.signal(syscall.SIGKILL)
	must(t, <-committed)
	storetest.Expect(t, c, "key", "new", 2)
}

func TestQuietWaitOutlastsTheDeadline(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience+3*lastLook)
	defer cancel()
	if revision, err := newSite(t).client().Wait(ctx, 0); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Wait gave %d, %v", revision, err)
	}
}

func TestClientThatWasStoppedStillTakesItsReply(t *testing.T) {
	c := newSite(t).client()
	storetest.Put(t, c, "key", "value")
	l := c.takeSpare()
	defer l.close()
	// As after Ctrl-Z, each deadline has passed before it is looked at.
	l.patience = -time.Second
	must(t, l.send(newFrame(kindGet).text("key").sealed()))
	eventually(t, "the reply is read", func() bool {
		reply, err := readMessage(l.replies)
		return err == nil && reply.kind == kindOK
	})
}

func TestStuckClientsDelayNobody(t *testing.T) {
	s := newSite(t)
	c := s.client()
	storetest.Put(t, c, "large", strings.Repeat("x", 900<<10))
	hello := newFrame(kindHello).number(protocolVersion).sealed()
	for _, sent := range []string{
		"",
		string(hello) + "\x00\x00",
		string(hello) + string(newFrame(kindWait).number(0).sealed()),
		string(hello) + strings.Repeat(string(newFrame(kindGet).text("large").sealed()), 20),
	} {
		l, err := c.dial()
		must(t, err)
		defer l.close()
		must(t, l.send([]byte(sent)))
	}
	storetest.Expect(t, s.client(), "key", "value", storetest.Put(t, c, "key", "value"))
	awaitExit(t, s.signal(syscall.SIGTERM))
	if logs, _ := filepath.Glob(filepath.Join(s.dir, "data", "*.mem")); len(logs) > 0 {
		t.Fatalf("the keeper left %v", logs)
	}
}
