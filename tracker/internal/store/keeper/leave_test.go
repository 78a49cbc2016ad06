//go:build linux

package keeper

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store/storetest"
)

func TestIdleKeeperLeavesOnlyWithNoConnection(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.idle = 200 * time.Millisecond
	c := s.client()
	revision := storetest.Put(t, c, "key", "value")
	pid := s.pid()

	// Another keeper idling out shows that the time has passed.
	other := newSite(t)
	other.idle = 2 * s.idle
	passer := other.client()
	storetest.Put(t, passer, "key", "value")
	must(t, passer.Close())
	awaitExit(t, other.pid())
	must(t, syscall.Kill(pid, 0))

	must(t, c.Close())
	awaitExit(t, pid)
	storetest.Expect(t, s.client(), "key", "value", revision)
}

func TestTerminatedKeeperClosesCleanly(t *testing.T) {
	s := newSite(t)
	c := s.client()
	revision := storetest.Put(t, c, "key", "value")
	awaitExit(t, s.signal(syscall.SIGTERM))
	for _, pattern := range []string{socketFile, "data/*.mem"} {
		if left, _ := filepath.Glob(filepath.Join(s.dir, pattern)); len(left) > 0 {
			t.Errorf("the keeper left %v", left)
		}
	}
	storetest.Expect(t, c, "key", "value", revision)
}

func TestRemovedFolderStaysRemoved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client()
	wait := startWait(t, c, storetest.Put(t, c, "key", "value"))
	pid := s.pid()
	must(t, os.RemoveAll(s.dir))
	awaitExit(t, pid)
	expectError(t, (<-wait).err, "removed or replaced")
	if _, err := os.Stat(s.dir); err == nil {
		t.Fatal("the folder is back")
	}
}

func TestReplacedFolderIsLeftAlone(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "home")
	s := siteAt(t, filepath.Join(home, "store"))
	revision := storetest.Put(t, s.client(), "key", "value")
	pid := s.pid()
	must(t, os.Rename(home, home+".old"))
	must(t, os.MkdirAll(s.dir, 0o700))
	awaitExit(t, pid)
	if entries, _ := os.ReadDir(s.dir); len(entries) > 0 {
		t.Fatalf("the new folder holds %v", entries)
	}
	storetest.Expect(t, siteAt(t, filepath.Join(home+".old", "store")).client(), "key", "value", revision)
}

func TestWriteAfterRemovalReachesTheNewStore(t *testing.T) {
	s := newSite(t)
	c := s.client()
	storetest.Put(t, c, "old", "value")
	must(t, os.RemoveAll(s.dir))
	revision := storetest.Put(t, c, "new", "value")
	storetest.Expect(t, s.client(), "new", "value", revision)
	storetest.Expect(t, c, "old", "", 0)
}

func TestKeeperWithoutSocketMakesWay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	revision := storetest.Put(t, s.client(), "key", "value")
	must(t, os.Remove(filepath.Join(s.dir, socketFile)))
	storetest.Expect(t, s.client(), "key", "value", revision)
}

func TestKeeperGivesWayOnlyToNewerProtocol(t *testing.T) {
	s := newSite(t)
	older, newer := s.client(), s.clientOfVersion(protocolVersion+1)
	revision := storetest.Put(t, older, "key", "value")
	wait := startWait(t, older, revision)
	first := s.pid()

	storetest.Expect(t, newer, "key", "value", revision)
	awaitExit(t, first)
	second := s.pid()
	expectWoken(t, wait, storetest.Put(t, s.client(), "key", "from an older client"))
	if s.pid() != second {
		t.Fatal("the newer keeper gave way to an older client")
	}
}
