package keeper

import (
	"bufio"
	"errors"
	"net"
	"os"
	"time"
)

// lastLook follows a missed deadline. It may be this process that was stopped,
// with the reply waiting for it.
const lastLook = 100 * time.Millisecond

// A link is a client's connection, used by one call at a time.
type link struct {
	conn     *net.UnixConn
	replies  *bufio.Reader
	patience time.Duration
	greeted  bool

	// What became of the latest request.
	mayAct         bool // the keeper may have acted on it, or may yet
	heardHeartbeat bool
}

func newLink(conn *net.UnixConn) *link {
	l := &link{conn: conn}
	l.replies = bufio.NewReader(l)
	return l
}

// ask sends request and returns its reply. The keeper must show a first sign of
// life within firstPatience.
func (l *link) ask(request frame, version uint64, firstPatience time.Duration) (*message, error) {
	l.mayAct, l.heardHeartbeat, l.patience = false, false, patience
	out := request.sealed()
	if !l.greeted {
		l.patience = firstPatience
		out = append(newFrame(kindHello).number(version).sealed(), out...)
	}
	if err := l.send(out); err != nil {
		return nil, err
	}
	for {
		reply, err := readMessage(l.replies)
		if err != nil {
			// A keeper that hung up without a hello did nothing. One that we
			// gave up on may still be about to.
			gaveUp := errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed)
			l.mayAct = gaveUp || l.greeted && !leftUnread(err)
			return nil, err
		}
		switch reply.kind {
		case kindHello:
			l.greeted, l.patience = true, patience
		case kindHeartbeat:
			l.heardHeartbeat = true
		default:
			return reply, nil
		}
	}
}

func (l *link) send(out []byte) error {
	_ = l.conn.SetWriteDeadline(time.Now().Add(l.patience))
	sent, err := l.conn.Write(out)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = l.conn.SetWriteDeadline(time.Now().Add(lastLook))
		_, err = l.conn.Write(out[sent:])
	}
	return err
}

// Read fails when the keeper has been silent for too long.
func (l *link) Read(buffer []byte) (int, error) {
	_ = l.conn.SetReadDeadline(time.Now().Add(l.patience))
	n, err := l.conn.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = l.conn.SetReadDeadline(time.Now().Add(lastLook))
		return l.conn.Read(buffer)
	}
	return n, err
}

func (l *link) close() { _ = l.conn.Close() }
