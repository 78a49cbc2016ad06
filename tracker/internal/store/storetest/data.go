package storetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

func versionsFollowCommits(t *testing.T, s store.Store) {
	Expect(t, s, "a", "", 0)
	Expect(t, s, "", "", 0)
	if page := scan(t, s, "", "", 0); len(page.Items) != 0 || page.More || page.Revision != 0 {
		t.Fatalf("an empty store gave %+v", page)
	}
	first := commit(t, s, []store.Read{{Key: "a"}}, store.Write{Key: "a", Value: []byte("1")}, store.Write{Key: "empty"})
	second := Put(t, s, "a", "1")
	if first == 0 || second <= first {
		t.Fatalf("revisions %d and %d do not grow", first, second)
	}
	Expect(t, s, "a", "1", second)
	Expect(t, s, "empty", "", first)
	if got := commit(t, s, []store.Read{{Key: "a", Version: second}}); got != second {
		t.Fatalf("a commit without writes gave revision %d, want %d", got, second)
	}
	commit(t, s, nil, store.Write{Key: "a", Delete: true})
	Expect(t, s, "a", "", 0)
	commit(t, s, []store.Read{{Key: "a"}}, store.Write{Key: "a"})
}

func staleReadWritesNothing(t *testing.T, s store.Store) {
	old := Put(t, s, "a", "old")
	current := Put(t, s, "a", "new")
	for _, stale := range []store.Read{{Key: "a"}, {Key: "a", Version: old}, {Key: "absent", Version: old}} {
		reads := []store.Read{{Key: "a", Version: current}, stale}
		for _, writes := range [][]store.Write{nil, {{Key: "a", Delete: true}, {Key: "b"}}} {
			if _, err := s.Commit(t.Context(), reads, writes); !errors.Is(err, store.ErrConflict) {
				t.Fatalf("reading %+v gave %v, want a conflict", stale, err)
			}
		}
	}
	Expect(t, s, "a", "new", current)
	Expect(t, s, "b", "", 0)
	if got := scan(t, s, "", "", 1).Revision; got != current {
		t.Fatalf("conflicts moved the revision from %d to %d", current, got)
	}
}

func matchesModel(t *testing.T, s store.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(shortest int) (w string) {
		for range shortest + random.IntN(3) {
			w += []string{"\x00", "a", "r", "\xff", "!badger!"}[random.IntN(5)]
		}
		return w
	}
	model := map[string]store.Item{}
	for range 60 {
		writes := make([]store.Write, 1+random.IntN(6))
		for i := range writes {
			writes[i] = store.Write{Key: word(1), Value: []byte(word(0)), Delete: random.IntN(4) == 0}
		}
		revision := commit(t, s, nil, writes...)
		for _, write := range writes {
			model[write.Key] = store.Item{Key: write.Key, Value: write.Value, Version: revision}
			if write.Delete {
				delete(model, write.Key)
			}
		}
		for range 5 {
			prefix, after, limit := word(0), word(0), random.IntN(6)-1
			want := scanModel(model, prefix, after, limit)
			want.Revision = revision
			if got := scan(t, s, prefix, after, limit); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("Scan(%q, %q, %d) = %#v, want %#v", prefix, after, limit, got, want)
			}
		}
	}
}

func scanModel(model map[string]store.Item, prefix, after string, limit int) (page store.Page) {
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if strings.HasPrefix(key, prefix) && key > after {
			page.Items = append(page.Items, model[key])
		}
	}
	if limit > 0 && len(page.Items) > limit {
		page.Items, page.More = page.Items[:limit], true
	}
	return page
}

func largePagesAreCut(t *testing.T, s store.Store) {
	value := strings.Repeat("x", 900<<10)
	for _, key := range "abcde" {
		Put(t, s, string(key), value)
	}
	var seen, after string
	for more := true; more; {
		page := scan(t, s, "", after, 100)
		if len(page.Items) == 0 {
			t.Fatal("a page was cut to nothing")
		}
		for _, item := range page.Items {
			if string(item.Value) != value {
				t.Fatalf("the value of %q changed", item.Key)
			}
			seen, after = seen+item.Key, item.Key
		}
		more = page.More
	}
	if seen != "abcde" {
		t.Fatalf("the pages held the keys %q", seen)
	}
}

func limits(t *testing.T, s store.Store) {
	longKey := strings.Repeat("k", store.MaxKeyBytes)
	longValue := strings.Repeat("v", store.MaxCommitBytes-len(longKey))
	Expect(t, s, longKey, longValue, Put(t, s, longKey, longValue))

	most := make([]store.Write, store.MaxCommitKeys)
	for i := range most {
		most[i] = store.Write{Key: fmt.Sprintf("%05d", i), Value: make([]byte, store.MaxCommitBytes/store.MaxCommitKeys-5)}
	}
	revision := commit(t, s, nil, most...)

	for name, writes := range map[string][]store.Write{
		"an empty key":   {{Key: "fine"}, {}},
		"a long key":     {{Key: longKey + "k"}},
		"too many bytes": {{Key: longKey, Value: []byte(longValue + "v")}},
		"too many keys":  slices.Repeat([]store.Write{{Key: "k"}}, store.MaxCommitKeys+1),
	} {
		_, err := s.Commit(t.Context(), nil, writes)
		if err == nil || errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrUnknownOutcome) {
			t.Errorf("%s gave %v, want a plain refusal", name, err)
		}
	}
	if got := scan(t, s, "", "", 1).Revision; got != revision {
		t.Fatalf("refusals moved the revision from %d to %d", revision, got)
	}
}

func survivesReopen(t *testing.T, open Opener) {
	s := openUntilCleanup(t, open)
	kept := Put(t, s, "kept", "yes")
	Put(t, s, "deleted", "no")
	last := commit(t, s, nil, store.Write{Key: "deleted", Delete: true})
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}

	s = openUntilCleanup(t, open)
	Expect(t, s, "kept", "yes", kept)
	Expect(t, s, "deleted", "", 0)
	if got, err := s.Wait(t.Context(), kept); err != nil || got != last {
		t.Fatalf("Wait gave %d, %v; want %d", got, err, last)
	}
	if next := Put(t, s, "next", ""); next <= last {
		t.Fatalf("revision %d came after %d", next, last)
	}
}
