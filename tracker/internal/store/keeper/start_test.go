//go:build linux

package keeper

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jos-workstation/jos/tracker/internal/store"
	"github.com/jos-workstation/jos/tracker/internal/store/storetest"
)

func TestDialTouchesNothing(t *testing.T) {
	s := newSite(t)
	must(t, s.client().Close())
	if _, err := os.Stat(s.dir); err == nil {
		t.Fatal("the folder was made")
	}
}

func TestRacingStartersEndWithOneKeeper(t *testing.T) {
	s := newSite(t)
	const starters = 8
	var group sync.WaitGroup
	for i := range starters {
		c := s.client()
		group.Go(func() {
			if _, err := c.Commit(t.Context(), nil, []store.Write{{Key: strconv.Itoa(i)}}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	eventually(t, "one keeper is left", func() bool {
		running := s.keepers()
		return len(running) == 1 && running[0] == s.pid()
	})
	if page, err := s.client().Scan(t.Context(), "", "", 0); err != nil || len(page.Items) != starters {
		t.Fatalf("the store holds %+v, %v", page, err)
	}
	must(t, Serve(t.Context(), s.dir, s.idle))
}

func TestStarterThatLostToLeavingKeeperTriesAgain(t *testing.T) {
	s := newSite(t)
	leaving, err := takeLock(s.dir)
	must(t, err)
	lost := filepath.Join(t.TempDir(), "lost")
	c := s.client()
	c.command = append([]string{"/bin/sh", "-c", `test -e "$0" && exec "$@"; "$@" && : >"$0"`, lost}, c.command...)
	got := make(chan error, 1)
	go func() {
		_, err := c.Get(t.Context(), "key")
		got <- err
	}()
	eventually(t, "the first keeper has lost", func() bool {
		_, err := os.Stat(lost)
		return err == nil
	})
	leaving.release()
	must(t, <-got)
}

func TestKeeperInheritsNothing(t *testing.T) {
	t.Setenv("JOS_TEST_SECRET", "hunter2")
	pipe, inherited, err := os.Pipe()
	must(t, err)
	defer func() { _ = pipe.Close() }()
	high, err := unix.FcntlInt(inherited.Fd(), unix.F_DUPFD, 200)
	must(t, err)
	s := newSite(t)
	storetest.Put(t, s.client(), "key", "value")
	must(t, syscall.Close(high))
	must(t, inherited.Close())

	pid := s.pid()
	link := func(pid int, name string) string {
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, name))
		return target
	}
	if target := link(pid, "fd/"+strconv.Itoa(high)); target != "" {
		t.Fatalf("the keeper holds %s", target)
	}
	_, err = io.ReadAll(pipe)
	must(t, err)
	for name, want := range map[string]string{"cwd": "/", "fd/0": os.DevNull, "fd/1": os.DevNull} {
		if got := link(pid, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if link(pid, "fd/2") == link(os.Getpid(), "fd/2") {
		t.Error("the keeper has the starter's stderr")
	}
	if environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)); err != nil || len(environment) > 0 {
		t.Errorf("the environment has %d bytes, %v", len(environment), err)
	}
	if session, err := unix.Getsid(pid); err != nil || session != pid {
		t.Errorf("the session is %d, %v; want %d", session, err, pid)
	}
}

func TestLongPath(t *testing.T) {
	s := siteAt(t, filepath.Join(t.TempDir(), strings.Repeat("long", 50), "store"))
	revision := storetest.Put(t, s.client(), "key", "value")
	storetest.Expect(t, s.client(), "key", "value", revision)

	must(t, withLink(s.dir, func(link string) error {
		if len(filepath.Join(link, socketFile)) > maxSocketPath {
			t.Errorf("the link %s is too long", link)
		}
		c := Dial(link, nil)
		defer func() { _ = c.Close() }()
		storetest.Expect(t, c, "key", "value", revision)
		return nil
	}))
	storetest.Expect(t, s.client(), "key", "value", revision)
}

func TestNewerFormatIsReportedUntouched(t *testing.T) {
	s := newSite(t)
	must(t, os.Mkdir(s.dir, 0o700))
	must(t, os.WriteFile(filepath.Join(s.dir, "format"), []byte("99\n"), 0o600))
	_, err := s.client().Get(t.Context(), "key")
	expectError(t, err, "format 99", "upgrade jos")
	if entries, _ := os.ReadDir(s.dir); len(entries) != 1 {
		t.Fatalf("the folder now holds %v", entries)
	}
}

func TestDamagedStoreIsReported(t *testing.T) {
	for _, pattern := range []string{"MANIFEST", "*.sst"} {
		t.Run(pattern, func(t *testing.T) {
			s := newSite(t)
			c := s.client()
			storetest.Put(t, c, "key", "value")
			awaitExit(t, s.signal(syscall.SIGTERM))
			paths, err := filepath.Glob(filepath.Join(s.dir, "data", pattern))
			must(t, err)
			must(t, os.WriteFile(paths[0], []byte("not what Badger wrote"), 0o600))
			_, err = c.Get(t.Context(), "key")
			expectError(t, err, s.dir, "backup")
		})
	}
}

func TestBadSetupIsReported(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for want, c := range map[string]*Client{
		"not a directory": siteAt(t, filepath.Join(file, "store")).client(),
		"relative path":   Dial("store", nil),
		"no such file":    Dial(t.TempDir(), []string{file + ".missing"}),
		"no command":      Dial(t.TempDir(), nil),
		"exit status 3":   Dial(t.TempDir(), []string{"/bin/sh", "-c", "exit 3"}),
	} {
		_, err := c.Get(t.Context(), "key")
		expectError(t, err, "the store", want)
	}
}
