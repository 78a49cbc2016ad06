//go:build linux

package keeper

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jos-workstation/jos/tracker/internal/store"
	"github.com/jos-workstation/jos/tracker/internal/store/storetest"
)

func TestContract(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		s := newSite(t)
		return func() store.Store { return s.client() }
	})
}

func BenchmarkDialAndGet(b *testing.B) {
	s := newSite(b)
	revision := storetest.Put(b, s.client(), "key", "value")
	for b.Loop() {
		c := Dial(s.dir, nil)
		storetest.Expect(b, c, "key", "value", revision)
		must(b, c.Close())
	}
}

func BenchmarkGet(b *testing.B) {
	c := newSite(b).client()
	revision := storetest.Put(b, c, "key", "value")
	for b.Loop() {
		storetest.Expect(b, c, "key", "value", revision)
	}
}

func BenchmarkCommit(b *testing.B) {
	c := newSite(b).client()
	storetest.Put(b, c, "warm", "")
	for i := 0; b.Loop(); i++ {
		storetest.Put(b, c, fmt.Sprint("ticket/", i), "a short value")
	}
}

func BenchmarkCommitsTogether(b *testing.B) {
	c := newSite(b).client()
	storetest.Put(b, c, "warm", "")
	var next atomic.Int64
	b.SetParallelism(4)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := c.Commit(b.Context(), nil, []store.Write{{Key: fmt.Sprint("ticket/", next.Add(1))}}); err != nil {
				b.Error(err)
			}
		}
	})
}
