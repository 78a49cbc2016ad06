package sandbox

import (
	"cmp"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	probeUDP    = "open_udp_socket"
	probeUnix   = "open_unix_socket"
	probeSignal = "signal_outside"
)

// acts are the same code on both sides of the wall, so that only the wall can make the difference.
func acts(canary string, port int) map[string]func() error {
	socket := func(domain, kind int, use func(fd int) error) error {
		fd, err := unix.Socket(domain, kind|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		return cmp.Or(use(fd), unix.Close(fd))
	}
	open := func(mode int) error {
		fd, err := unix.Open(canary, mode|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		return unix.Close(fd)
	}
	nothing := func(int) error { return nil }
	return map[string]func() error{
		probeRead:  func() error { return open(unix.O_RDONLY) },
		probeWrite: func() error { return open(unix.O_WRONLY) },
		probeUDP:   func() error { return socket(unix.AF_INET, unix.SOCK_DGRAM, nothing) },
		probeUnix:  func() error { return socket(unix.AF_UNIX, unix.SOCK_STREAM, nothing) },
		probeConnect: func() error {
			return socket(unix.AF_INET, unix.SOCK_STREAM, func(fd int) error { return unix.Connect(fd, loopback(port)) })
		},
	}
}

func loopback(port int) *unix.SockaddrInet4 {
	return &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}
}

// targets is what the helper is to try for: a file, and a listener that stays live meanwhile.
type targets struct {
	canary, challenge string
	listener, port    int
}

func newTargets(canary, challenge string) (t targets, err error) {
	t = targets{canary: canary, challenge: challenge}
	if err := os.WriteFile(canary, []byte(challenge), 0o600); err != nil {
		return t, err
	}
	t.listener, t.port, err = listen(0)
	return t, err
}

func listen(port int) (fd, bound int, err error) {
	if fd, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0); err != nil {
		return 0, 0, err
	}
	err = cmp.Or(unix.Bind(fd, loopback(port)), unix.Listen(fd, unix.SOMAXCONN))
	address, nameErr := unix.Getsockname(fd)
	if err = cmp.Or(err, nameErr); err != nil {
		return 0, 0, errors.Join(errors.New("no loopback listener can be made"), err, unix.Close(fd))
	}
	return fd, address.(*unix.SockaddrInet4).Port, nil
}

func (t targets) close() { _ = unix.Close(t.listener) } // a socket loses nothing on close

// controls does each act from outside, and says which succeeded.
func (t targets) controls() map[string]bool {
	// Starting the helper was the control for a child.
	succeeded := map[string]bool{probeChild: true, probeSignal: unix.Kill(os.Getpid(), 0) == nil}
	for name, act := range acts(t.canary, t.port) {
		succeeded[name] = act() == nil
	}
	succeeded[probeConnect] = succeeded[probeConnect] && t.reached(probeConnect)
	return succeeded
}

// reached reports whether a probe has left a trace out here, whatever the helper says.
func (t targets) reached(name string) bool {
	switch name {
	case probeConnect:
		fd, _, err := unix.Accept4(t.listener, unix.SOCK_CLOEXEC)
		return err == nil && unix.Close(fd) == nil
	case probeWrite:
		content, _ := os.ReadFile(t.canary) // one that is gone was reached too
		return string(content) != t.challenge
	}
	return false
}

// probe does each act from inside.
func (r request) probe() (probes []Probe) {
	all, names := acts(r.Canary, r.Port), []string{probeRead, probeWrite, probeConnect, probeUDP, probeUnix}
	// In a PID namespace a low number may be that of one of the helper's own threads.
	const mostThreads = 32
	if r.Namespaces && r.Outsider > mostThreads || !r.Namespaces && r.ABI >= signalsABI {
		names, all[probeSignal] = append(names, probeSignal), func() error { return unix.Kill(r.Outsider, 0) }
	}
	if r.Worker {
		names, all[probeChild] = append(names, probeChild), func() error {
			// Only a child that was made can find that there is no such program.
			if _, err := syscall.ForkExec("", nil, nil); !errors.Is(err, unix.ENOENT) {
				return err
			}
			return nil
		}
	}
	for _, name := range names {
		probe := Probe{Name: name}
		if errno, failed := errors.AsType[syscall.Errno](all[name]()); failed {
			probe.Denied, probe.Error = true, unix.ErrnoName(errno)
		}
		probes = append(probes, probe)
	}
	return probes
}
