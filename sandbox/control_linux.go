package sandbox

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"
)

// The helper has a socket as its fourth descriptor. On it go, in turn: a request;
// a report, followed for a proxied job by its listener; a go-ahead; an outcome
// with any failure to start; and, if the helper stays, an outcome with the status.
const controlDescriptor = 3

type request struct {
	// Proof has the challenge, the subject and the grants.
	Proof                       Proof
	Namespaces, Worker, Proxied bool
	ABI                         int

	Program      string
	Dir, Private string
	// Argv and Env go as bytes, since they need not be UTF-8.
	Argv, Env [][]byte
	// Hidden is the folders to cover, and Pinned and Frozen the paths that may not be moved, and not be changed either.
	Hidden, Pinned, Frozen []string

	// What to try.
	Canary         string
	Port, Outsider int
}

type report struct {
	RequestDigest string
	Probes        []Probe
	Mechanisms    []string
	Failure       string
	OfNamespaces  bool
}

type goAhead struct{}

type outcome struct {
	Errno  syscall.Errno
	Status syscall.WaitStatus
}

func convert[To, From string | []byte](words []From) []To {
	converted := make([]To, len(words))
	for i, word := range words {
		converted[i] = To(word)
	}
	return converted
}

// message is what may be sent.
type message interface{ isMessage() }

func (request) isMessage() {}
func (report) isMessage()  {}
func (goAhead) isMessage() {}
func (outcome) isMessage() {}

// control is one end of the socket. Its calls block a thread, which the helper's must keep anyway.
type control struct{ fd int }

func newControl() (ours *control, theirs int, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	patience := unix.NsecToTimeval(helperPatience.Nanoseconds())
	return &control{ends[0]}, ends[1], cmp.Or(
		unix.SetsockoptTimeval(ends[0], unix.SOL_SOCKET, unix.SO_RCVTIMEO, &patience), unix.SetsockoptTimeval(ends[0], unix.SOL_SOCKET, unix.SO_SNDTIMEO, &patience))
}

func (c *control) close() { _ = unix.Close(c.fd) } // a socket loses nothing on close

func (c *control) Read(buffer []byte) (int, error) {
	n, err := unix.Read(c.fd, buffer)
	switch {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case n == 0 && err == nil:
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (c *control) send(m message) error {
	source, err := json.Marshal(m)
	for frame := append(binary.BigEndian.AppendUint32(nil, uint32(len(source))), source...); len(frame) > 0 && err == nil; {
		var n int
		if n, err = unix.SendmsgN(c.fd, frame, nil, nil, unix.MSG_NOSIGNAL); errors.Is(err, unix.EINTR) {
			err = nil
		}
		frame = frame[n:]
	}
	return err
}

func (c *control) receive(into message) error {
	const largest = 64 << 20
	var length [4]byte
	if _, err := io.ReadFull(c, length[:]); err != nil {
		return err
	}
	source := make([]byte, min(binary.BigEndian.Uint32(length[:]), largest))
	if _, err := io.ReadFull(c, source); err != nil {
		return err
	}
	return json.Unmarshal(source, into)
}

func (c *control) sendListener(fd int) error {
	return unix.Sendmsg(c.fd, []byte{0}, unix.UnixRights(fd), nil, unix.MSG_NOSIGNAL)
}

func (c *control) receiveListener() (net.Listener, error) {
	rights := make([]byte, unix.CmsgSpace(4))
	length, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		_, length, _, _, err = unix.Recvmsg(c.fd, make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(rights[:length]) // without one there is no listener
	if err != nil || len(messages) != 1 {
		return nil, cmp.Or(err, errors.New("its helper sent no listener"))
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptors[0]), "proxy")
	defer file.Close()
	return net.FileListener(file)
}
