package supervisor

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// FitsAnyPipe is how many bytes can be written before anyone reads.
const FitsAnyPipe = 512

// streams are the three pipes of a step. They are bare descriptors read by the
// one goroutine that supervises it: going through the runtime's poller, with a
// goroutine a pipe, made a chain of short steps a tenth slower.
type streams struct {
	// theirs are the child's ends of stdin, stdout and stderr.
	theirs []uintptr
	// reading holds our ends of stdout and stderr; one that has ended is -1.
	reading [2]unix.PollFd
	sinks   [2]io.Writer
	room    [2]int64
	// feeding is our end of stdin while a long input is being written.
	feeding *os.File
	buffer  []byte

	truncated bool
	err       error
}

func openStreams(job Job, limit int64) (*streams, error) {
	// Most streams stay empty or short, so the buffer starts small.
	s := &streams{sinks: [2]io.Writer{job.Stdout, job.Stderr}, room: [2]int64{limit, limit}, buffer: make([]byte, 512)}
	s.reading[0].Fd, s.reading[1].Fd = -1, -1
	read, write, err := pipe()
	if err != nil {
		return nil, err
	}
	s.theirs = append(s.theirs, uintptr(read))
	s.feed(write, job)
	for i := range s.reading {
		if read, write, err = pipe(); err != nil {
			s.close()
			return nil, err
		}
		s.reading[i], s.theirs = unix.PollFd{Fd: int32(read), Events: unix.POLLIN}, append(s.theirs, uintptr(write))
	}
	return s, nil
}

// feed writes the input. Errors are of no account, as a step need not read it.
func (s *streams) feed(fd int, job Job) {
	if job.ShortStdin {
		var input bytes.Buffer
		_ = job.Stdin(&input)
		_, _ = unix.Write(fd, input.Bytes())
		_ = unix.Close(fd)
		return
	}
	_ = unix.SetNonblock(fd, true) // so that closing the file ends the write
	s.feeding = os.NewFile(uintptr(fd), "stdin")
	go func() {
		_ = job.Stdin(s.feeding)
		_ = s.feeding.Close()
	}()
}

func (s *streams) closeTheirs() {
	for _, fd := range s.theirs {
		_ = unix.Close(int(fd)) // a pipe loses nothing on close
	}
	s.theirs = nil
}

func (s *streams) close() {
	s.closeTheirs()
	s.stopReading(0)
	s.stopReading(1)
	if s.feeding != nil {
		_ = s.feeding.Close() // it may be closed already
	}
}

func (s *streams) stopReading(i int) {
	if s.reading[i].Fd >= 0 {
		_ = unix.Close(int(s.reading[i].Fd))
		s.reading[i].Fd = -1
	}
}

func (s *streams) open() bool { return s.reading[0].Fd >= 0 || s.reading[1].Fd >= 0 }

// troubled reports whether a stream passed its limit or could not be stored.
func (s *streams) troubled() bool { return s.truncated || s.err != nil }

// pump stores what is there to read, waiting at most patience for it, and
// reports whether there was any.
func (s *streams) pump(patience time.Duration) bool {
	ready, err := unix.Poll(s.reading[:], int(patience.Milliseconds()))
	if errors.Is(err, unix.EINTR) {
		return true
	}
	for i := range s.reading {
		if ready > 0 && s.reading[i].Fd >= 0 && s.reading[i].Revents != 0 {
			s.read(i)
		}
	}
	s.err = errors.Join(s.err, err)
	return ready > 0
}

func (s *streams) read(i int) {
	const large = 64 << 10
	n, err := unix.Read(int(s.reading[i].Fd), s.buffer)
	if n <= 0 {
		if !errors.Is(err, unix.EINTR) {
			s.stopReading(i)
		}
		return
	}
	kept := min(int64(n), s.room[i])
	s.room[i] -= kept
	_, err = s.sinks[i].Write(s.buffer[:kept])
	s.err, s.truncated = errors.Join(s.err, err), s.truncated || kept < int64(n)
	if n == len(s.buffer) && n < large {
		s.buffer = make([]byte, large)
	}
}

// drain stores what the pipes hold once the group is dead. A process that has
// left the group may keep them open, and even keep writing, so it waits for
// nothing and reads no more than a pipe can have held.
func (s *streams) drain() {
	const largestPipe = 1 << 20
	for floor := s.room[0] + s.room[1] - 2*largestPipe; s.open() && s.err == nil && s.room[0]+s.room[1] > floor; {
		if wasTruncated := s.truncated; !s.pump(0) || wasTruncated {
			return
		}
	}
}
