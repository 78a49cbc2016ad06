//go:build linux

package keeper

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
	"github.com/jos-workstation/jos/tracker/internal/store/storetest"
)

func TestOnlyTheUserCanReachTheStore(t *testing.T) {
	s := newSite(t)
	c := s.client()
	storetest.Put(t, c, "key", "value")
	for _, name := range []string{".", socketFile, lockFile, "data"} {
		info, err := os.Stat(filepath.Join(s.dir, name))
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	expectError(t, checkPeer(c.takeSpare().conn, os.Geteuid()+1), "another user")
}

func TestKeeperHangsUpOnAnotherUser(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() {
		served <- (&server{dir: dir, idle: time.Minute, version: protocolVersion, uid: os.Geteuid() + 1}).run(ctx)
	}()
	var l *link
	eventually(t, "the keeper listens", func() bool {
		l, _ = Dial(dir, nil).dial()
		return l != nil
	})
	defer l.close()
	if reply, err := l.ask(newFrame(kindGet).text("key"), protocolVersion, patience); err == nil || l.greeted {
		t.Errorf("the keeper answered %+v", reply)
	}
	cancel()
	must(t, <-served)
}

func TestBadRequestsHarmNothing(t *testing.T) {
	c := newSite(t).client()
	revision := storetest.Put(t, c, "key", "value")
	for _, request := range []frame{
		newFrame(99),
		newFrame(kindGet),
		newFrame(kindScan).text("prefix"),
		newFrame(kindWait).number(1).number(2),
		newFrame(kindCommit).number(1 << 60),
		newFrame(kindCommit).commit(nil, []store.Write{{Key: "key", Delete: true}}).number(0),
	} {
		_, err := c.call(t.Context(), request)
		expectError(t, err, "malformed")
	}
	_, err := c.Get(t.Context(), string(make([]byte, maxFrameBytes)))
	expectError(t, err, "shorter")
	storetest.Expect(t, c, "key", "value", revision)
}

func TestFrameSizeIsBounded(t *testing.T) {
	for _, header := range []string{"\x00\x00\x00\x00", "\x00\x40\x00\x01", "\xff\xff\xff\xff"} {
		if _, err := readMessage(bytes.NewReader([]byte(header))); !errors.Is(err, errMalformed) {
			t.Errorf("the header %q gave %v", header, err)
		}
	}
}

func FuzzFields(f *testing.F) {
	f.Add([]byte(frame{}.commit([]store.Read{{Key: "a", Version: 300}}, []store.Write{{Key: "b", Value: []byte("c")}})))
	f.Add([]byte(frame{}.page(store.Page{Items: []store.Item{{Key: "a", Version: 1}}, More: true, Revision: 2})))
	f.Fuzz(func(t *testing.T, body []byte) {
		m := &message{rest: body}
		if reads, writes := m.commit(); m.end() == nil {
			again := &message{rest: frame{}.commit(reads, writes)}
			if r, w := again.commit(); !reflect.DeepEqual(r, reads) || !reflect.DeepEqual(w, writes) {
				t.Errorf("%v %v came back as %v %v", reads, writes, r, w)
			}
		}
		m = &message{rest: body}
		if page := m.page(); m.end() == nil {
			if got := (&message{rest: frame{}.page(page)}).page(); !reflect.DeepEqual(got, page) {
				t.Errorf("%v came back as %v", page, got)
			}
		}
	})
}
