package keeper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
)

const (
	socketFile = "keeper.sock"
	// maxSocketPath is the limit on macOS; Linux takes four bytes more.
	maxSocketPath = 103
)

// withSocket calls use with an address of dir's socket that is short enough to
// bind or connect to, and valid until use returns.
func withSocket(dir string, use func(*net.UnixAddr) error) error {
	through := func(folder string) error {
		return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(folder, socketFile)})
	}
	if len(filepath.Join(dir, socketFile)) <= maxSocketPath {
		return through(dir)
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	alias := "/proc/self/fd/" + strconv.Itoa(int(folder.Fd()))
	if _, err := os.Stat(alias); err != nil {
		return withLink(dir, through)
	}
	return through(alias)
}

// withLink gives dir a short name on systems without /proc.
func withLink(dir string, use func(link string) error) error {
	private, err := os.MkdirTemp("/tmp", "jos")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(private) }()
	link := filepath.Join(private, "store")
	if err := os.Symlink(dir, link); err != nil {
		return err
	}
	return use(link)
}

// checkPeer refuses a connection whose other end is not run by the user uid.
func checkPeer(conn *net.UnixConn, uid int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var peer int
	controlErr := raw.Control(func(fd uintptr) { peer, err = peerUID(int(fd)) })
	if err := errors.Join(controlErr, err); err != nil {
		return err
	}
	if peer != uid {
		return fmt.Errorf("it is in use by another user (uid %d)", peer)
	}
	return nil
}
