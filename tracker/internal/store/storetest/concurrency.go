package storetest

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

func racingIncrements(t *testing.T, s store.Store) {
	const workers, each = 8, 10
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for done := 0; done < each; {
				if err := increment(t.Context(), s); err == nil {
					done++
				} else if !errors.Is(err, store.ErrConflict) {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	Expect(t, s, "count", strconv.Itoa(workers*each), commit(t, s, nil))
}

func increment(ctx context.Context, s store.Store) error {
	item, err := s.Get(ctx, "count")
	if err != nil {
		return err
	}
	count, _ := strconv.Atoi(string(item.Value))
	_, err = s.Commit(ctx,
		[]store.Read{{Key: "count", Version: item.Version}},
		[]store.Write{{Key: "count", Value: []byte(strconv.Itoa(count + 1))}})
	return err
}

func pageIsSnapshot(t *testing.T, s store.Store) {
	const workers, each = 6, 10
	pair := []store.Write{{Key: "left"}, {Key: "right"}}
	commit(t, s, nil, pair...)
	revisions := make(chan uint64, workers*each)
	var group sync.WaitGroup
	defer group.Wait()
	for range workers {
		group.Go(func() {
			for range each {
				revision, err := s.Commit(t.Context(), nil, pair)
				if err != nil {
					t.Error(err)
				}
				revisions <- revision
			}
		})
	}
	seen := map[uint64]bool{}
	for range workers * each {
		revision := <-revisions
		if seen[revision] {
			t.Fatalf("two commits got revision %d", revision)
		}
		seen[revision] = true
		page := scan(t, s, "", "", 0)
		if page.Revision < revision || page.Items[0].Version != page.Revision || page.Items[1].Version != page.Revision {
			t.Fatalf("after revision %d a page was %+v", revision, page)
		}
	}
}

func waitEndsWithCommit(t *testing.T, s store.Store) {
	first := Put(t, s, "a", "")
	if got, err := s.Wait(t.Context(), 0); err != nil || got != first {
		t.Fatalf("Wait for the past gave %d, %v; want %d", got, err, first)
	}
	var woken [3]uint64
	var group sync.WaitGroup
	for i := range woken {
		group.Go(func() {
			var err error
			if woken[i], err = s.Wait(t.Context(), first); err != nil {
				t.Error(err)
			}
		})
	}
	brief, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if got, err := s.Wait(brief, first); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Wait with no commit gave %d, %v", got, err)
	}
	second := Put(t, s, "a", "")
	group.Wait()
	if woken != [3]uint64{second, second, second} {
		t.Fatalf("the waiters saw %v, want %d", woken, second)
	}
}

func endedContext(t *testing.T, s store.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	everyCallFails(ctx, t, s, context.Canceled)
	Expect(t, s, "a", "", 0)
}

func closeEndsCalls(t *testing.T, s store.Store) {
	waited := make(chan error, 1)
	go func() {
		_, err := s.Wait(t.Context(), 1<<40)
		waited <- err
	}()
	Put(t, s, "a", "")
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-waited; !errors.Is(err, store.ErrClosed) {
		t.Fatalf("Close ended Wait with %v", err)
	}
	everyCallFails(t.Context(), t, s, store.ErrClosed)
}

func everyCallFails(ctx context.Context, t *testing.T, s store.Store, want error) {
	t.Helper()
	_, getErr := s.Get(ctx, "a")
	_, scanErr := s.Scan(ctx, "", "", 0)
	_, commitErr := s.Commit(ctx, nil, []store.Write{{Key: "a"}})
	_, waitErr := s.Wait(ctx, 0)
	for call, err := range map[string]error{"Get": getErr, "Scan": scanErr, "Commit": commitErr, "Wait": waitErr} {
		if !errors.Is(err, want) || errors.Is(err, store.ErrUnknownOutcome) {
			t.Errorf("%s gave %v, want %v", call, err, want)
		}
	}
}
