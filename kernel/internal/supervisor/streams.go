package supervisor

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// streams are the three pipes of a step.
type streams struct {
	// ours and theirs are the ends of stdin, stdout and stderr.
	ours, theirs [3]*os.File
	// trouble says that a stream passed its limit or could not be stored.
	trouble chan struct{}
	readers sync.WaitGroup
	copies  [2]limitedCopy
}

func openStreams() (*streams, error) {
	s := &streams{trouble: make(chan struct{}, 2)}
	for i := range s.ours {
		read, write, err := os.Pipe()
		if err != nil {
			s.close()
			return nil, err
		}
		s.ours[i], s.theirs[i] = read, write
	}
	s.ours[0], s.theirs[0] = s.theirs[0], s.ours[0]
	return s, nil
}

func (s *streams) childEnds() []uintptr {
	return []uintptr{s.theirs[0].Fd(), s.theirs[1].Fd(), s.theirs[2].Fd()}
}

func (s *streams) start(job Job, limit int64) {
	closeAll(s.theirs[:])
	feed := func() {
		_, _ = s.ours[0].Write(job.Stdin) // a step need not read its input
		closeAll(s.ours[:1])
	}
	const fitsAnyPipe = 512
	if len(job.Stdin) <= fitsAnyPipe {
		feed()
	} else {
		go feed()
	}
	for i, sink := range []io.Writer{job.Stdout, job.Stderr} {
		s.copies[i] = limitedCopy{sink: sink, room: limit}
		s.readers.Go(func() {
			if !s.copies[i].from(s.ours[i+1]) {
				s.trouble <- struct{}{}
			}
		})
	}
}

// finish waits for the rest of the output, but not for a process that has left
// the group and keeps a pipe open.
func (s *streams) finish() (truncated bool, err error) {
	for _, pipe := range s.ours[1:] {
		err = errors.Join(err, pipe.SetReadDeadline(time.Now().Add(lingering)))
	}
	s.readers.Wait()
	return s.copies[0].truncated || s.copies[1].truncated, errors.Join(err, s.copies[0].err, s.copies[1].err)
}

func (s *streams) close() {
	closeAll(s.ours[:])
	closeAll(s.theirs[:])
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // pipes lose nothing on close, and some are closed already
	}
}

type limitedCopy struct {
	sink      io.Writer
	room      int64
	truncated bool
	err       error
}

// from copies a pipe to its end, and reports whether all of it was stored.
func (c *limitedCopy) from(pipe *os.File) bool {
	// Most streams stay empty or short, so the buffer starts small.
	const small, large = 512, 64 << 10
	buffer := make([]byte, small)
	for {
		n, err := pipe.Read(buffer)
		if !c.store(buffer[:n]) {
			return false
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return c.leftovers(pipe)
		}
		if err != nil {
			return true
		}
		if n == small {
			buffer = make([]byte, large)
		}
	}
}

// leftovers takes what the pipe already holds, which a slow disk may have kept
// this reader from until after the deadline.
func (c *limitedCopy) leftovers(pipe *os.File) bool {
	const largestPipe = 1 << 20
	buffer, n := make([]byte, largestPipe), 0
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) }) // an empty pipe fails at once
	}
	return c.store(buffer[:max(n, 0)])
}

func (c *limitedCopy) store(data []byte) bool {
	if int64(len(data)) > c.room {
		data, c.truncated = data[:c.room], true
	}
	c.room -= int64(len(data))
	_, c.err = c.sink.Write(data)
	return c.err == nil && !c.truncated
}
