//go:build linux

package keeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test binary is a keeper when run as: keeper DIR IDLE VERSION.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "keeper" {
		if err := runKeeper(os.Args[2], os.Args[3], os.Args[4]); err != nil {
			fmt.Fprintln(os.Stderr, "jos:", err)
			syscall.Exit(1)
		}
		// Under the race detector os.Exit lingers for a second.
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

func runKeeper(dir, idleText, versionText string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	idle, idleErr := time.ParseDuration(idleText)
	version, versionErr := strconv.ParseUint(versionText, 10, 64)
	if err := errors.Join(idleErr, versionErr); err != nil {
		return err
	}
	if version == protocolVersion {
		return Serve(ctx, dir, idle)
	}
	return (&server{dir: dir, idle: idle, version: version, uid: os.Geteuid()}).run(ctx)
}

// A site is a store folder whose keepers are killed when the test ends.
type site struct {
	t    testing.TB
	dir  string
	idle time.Duration
}

func newSite(t testing.TB) *site { return siteAt(t, filepath.Join(t.TempDir(), "store")) }

func siteAt(t testing.TB, dir string) *site {
	s := &site{t: t, dir: dir, idle: 20 * time.Second}
	t.Cleanup(func() {
		eventually(t, "the keepers end", func() bool {
			running := s.keepers()
			for _, pid := range running {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			return len(running) == 0
		})
	})
	return s
}

func (s *site) command(version uint64) []string {
	self, err := os.Executable()
	must(s.t, err)
	return []string{self, "keeper", s.dir, s.idle.String(), strconv.FormatUint(version, 10)}
}

func (s *site) client() *Client { return s.clientOfVersion(protocolVersion) }

func (s *site) clientOfVersion(version uint64) *Client {
	c := Dial(s.dir, s.command(version))
	c.version = version
	s.t.Cleanup(func() { must(s.t, c.Close()) })
	return c
}

// keepers lists this process's live children that serve the site.
func (s *site) keepers() (pids []int) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			argv, _ := os.ReadFile("/proc/" + child + "/cmdline")
			if pid, err := strconv.Atoi(child); err == nil && strings.Contains(string(argv), "\x00keeper\x00"+s.dir+"\x00") {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func (s *site) pid() int {
	s.t.Helper()
	pid, err := lockHolder(s.dir)
	must(s.t, err)
	return pid
}

// signal signals the keeper, and returns its pid.
func (s *site) signal(sig syscall.Signal) int {
	s.t.Helper()
	pid := s.pid()
	must(s.t, syscall.Kill(pid, sig))
	return pid
}

// freeze returns once every thread of the keeper has stopped.
func (s *site) freeze() int {
	pid := s.signal(syscall.SIGSTOP)
	eventually(s.t, "the keeper stops", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
		for _, thread := range threads {
			if stat, _ := os.ReadFile(thread); !strings.Contains(string(stat), ") T ") {
				return false
			}
		}
		return true
	})
	return pid
}

// awaitExit also shows that the process was reaped, since a zombie takes signals.
func awaitExit(t testing.TB, pid int) {
	t.Helper()
	eventually(t, "the keeper exits", func() bool { return syscall.Kill(pid, 0) != nil })
}

type waited struct {
	revision uint64
	err      error
}

// startWait returns once the wait has taken the client's open connection.
func startWait(t *testing.T, c *Client, after uint64) <-chan waited {
	_, err := c.Get(t.Context(), "any")
	must(t, err)
	result := make(chan waited, 1)
	go func() {
		revision, err := c.Wait(t.Context(), after)
		result <- waited{revision, err}
	}()
	awaitBusy(t, c)
	return result
}

func awaitBusy(t *testing.T, c *Client) {
	eventually(t, "the call begins", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.spare) == 0
	})
}

func expectWoken(t *testing.T, wait <-chan waited, revision uint64) {
	t.Helper()
	if got := <-wait; got.err != nil || got.revision != revision {
		t.Fatalf("Wait gave %d, %v; want %d", got.revision, got.err, revision)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func expectError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v, want one with %q", err, phrase)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
