// Package storetest is the suite that every implementation of store.Store passes.
package storetest

import (
	"testing"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

// An Opener opens the same store each time it is called. The suite closes one
// before it opens the next.
type Opener func() store.Store

// Run checks the contract. For each case it calls fresh, which makes an empty
// store.
func Run(t *testing.T, fresh func(t *testing.T) Opener) {
	cases := []struct {
		name  string
		check func(*testing.T, store.Store)
	}{
		{"versions follow commits", versionsFollowCommits},
		{"a stale read writes nothing", staleReadWritesNothing},
		{"random commits and scans match a map", matchesModel},
		{"large pages are cut by size", largePagesAreCut},
		{"limits", limits},
		{"racing increments all count", racingIncrements},
		{"a page is a snapshot", pageIsSnapshot},
		{"wait", waitEndsWithCommit},
		{"an ended context", endedContext},
		{"close", closeEndsCalls},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.check(t, openUntilCleanup(t, fresh(t))) })
	}
	t.Run("reopen", func(t *testing.T) { survivesReopen(t, fresh(t)) })
}

// Put commits one value, and returns the revision.
func Put(t testing.TB, s store.Store, key, value string) uint64 {
	t.Helper()
	return commit(t, s, nil, store.Write{Key: key, Value: []byte(value)})
}

// Expect checks a key's value and version.
func Expect(t testing.TB, s store.Store, key, value string, version uint64) {
	t.Helper()
	item, err := s.Get(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	if item.Key != key || string(item.Value) != value || item.Version != version {
		t.Fatalf("got %.40q = %.40q at %d, want %.40q = %.40q at %d", item.Key, item.Value, item.Version, key, value, version)
	}
}

func openUntilCleanup(t *testing.T, open Opener) store.Store {
	s := open()
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func commit(t testing.TB, s store.Store, reads []store.Read, writes ...store.Write) uint64 {
	t.Helper()
	revision, err := s.Commit(t.Context(), reads, writes)
	if err != nil {
		t.Fatal(err)
	}
	return revision
}

func scan(t *testing.T, s store.Store, prefix, after string, limit int) store.Page {
	t.Helper()
	page, err := s.Scan(t.Context(), prefix, after, limit)
	if err != nil {
		t.Fatal(err)
	}
	return page
}
