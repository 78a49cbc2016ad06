package keeper

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	protocolVersion = 1

	headerBytes = 4
	// maxFrameBytes holds the largest commit, and the largest page.
	maxFrameBytes = 4 << 20
)

type kind byte

const (
	kindHello kind = iota + 1
	kindGet
	kindScan
	kindCommit
	kindWait
)

const (
	kindOK kind = iota + 16
	kindConflict
	kindFailed
	kindUnsure
	kindLeaving
	kindHeartbeat
)

var errMalformed = errors.New("malformed message")

// A frame is a message being written.
type frame []byte

func newFrame(k kind) frame { return append(make(frame, headerBytes, 128), byte(k)) }

func (f frame) kind() kind { return kind(f[headerBytes]) }

func (f frame) number(n uint64) frame { return binary.AppendUvarint(f, n) }

func (f frame) bytes(b []byte) frame { return append(f.number(uint64(len(b))), b...) }

func (f frame) text(s string) frame { return append(f.number(uint64(len(s))), s...) }

func (f frame) flag(set bool) frame {
	if set {
		return f.number(1)
	}
	return f.number(0)
}

// sealed fills in the length.
func (f frame) sealed() []byte {
	binary.BigEndian.PutUint32(f, uint32(len(f)-headerBytes))
	return f
}

// A message is a frame being read. Past a bad field it yields zero values, and
// end tells.
type message struct {
	kind   kind
	rest   []byte
	broken bool
}

func readMessage(r io.Reader) (*message, error) {
	var header [headerBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size == 0 || size > maxFrameBytes {
		return nil, errMalformed
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return nil, err
	}
	return &message{kind: kind(body[0]), rest: body[1:]}, nil
}

func (m *message) number() uint64 {
	n, width := binary.Uvarint(m.rest)
	if width <= 0 {
		m.rest, m.broken = nil, true
		return 0
	}
	m.rest = m.rest[width:]
	return n
}

// count reads a length, which cannot pass limit or the bytes that are left.
func (m *message) count(limit int) int {
	n := m.number()
	if n > uint64(min(limit, len(m.rest))) {
		m.rest, m.broken = nil, true
		return 0
	}
	return int(n)
}

func (m *message) bytes() []byte {
	n := m.count(maxFrameBytes)
	b := m.rest[:n:n]
	m.rest = m.rest[n:]
	return b
}

func (m *message) text() string { return string(m.bytes()) }

func (m *message) flag() bool { return m.number() != 0 }

func (m *message) end() error {
	if m.broken || len(m.rest) > 0 {
		return errMalformed
	}
	return nil
}
