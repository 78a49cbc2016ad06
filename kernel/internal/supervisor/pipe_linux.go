package supervisor

import "golang.org/x/sys/unix"

// pipe makes one that no other child inherits.
func pipe() (read, write int, err error) {
	var ends [2]int
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	return ends[0], ends[1], err
}
