package keeper

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jos-workstation/jos/tracker/internal/store"
)

const (
	heartbeatEvery = 2 * time.Second
	// sendPatience frees the reply held for a client that does not read.
	sendPatience = 30 * time.Second
	// partingGrace is how long such a client can delay a keeper that is leaving.
	partingGrace = 500 * time.Millisecond
)

// converse serves one connection. It holds nothing that another one needs
// while it reads or writes, so a stuck client stalls only itself.
func (s *server) converse(ctx context.Context, conn *net.UnixConn) {
	defer func() { _ = conn.Close() }()
	if checkPeer(conn, s.uid) != nil {
		return
	}
	// Closing just the reading half lets a commit under way have its reply.
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseRead()
		_ = conn.SetWriteDeadline(time.Now().Add(partingGrace))
	})()
	send := func(reply frame) error {
		_ = conn.SetWriteDeadline(time.Now().Add(sendPatience))
		if ctx.Err() != nil {
			_ = conn.SetWriteDeadline(time.Now().Add(partingGrace))
		}
		_, err := conn.Write(reply.sealed())
		return err
	}

	requests := bufio.NewReader(conn)
	hello, err := readMessage(requests)
	if err != nil || hello.kind != kindHello {
		return
	}
	if version := hello.number(); version > s.version {
		s.successor.Store(version)
		s.leave()
	}
	reply := newFrame(kindHello).number(s.version)
	for send(reply) == nil && reply.kind() != kindLeaving {
		request, err := readMessage(requests)
		if err != nil {
			return
		}
		// Nothing may be acknowledged into a folder that is gone.
		if !s.lock.inPlace() {
			s.leave()
		}
		if reply, err = s.answer(ctx, request, send); err != nil {
			reply = s.refusal(err)
		}
	}
}

func (s *server) answer(ctx context.Context, request *message, send func(frame) error) (frame, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ok := newFrame(kindOK)
	switch request.kind {
	case kindGet:
		key := request.text()
		if err := request.end(); err != nil {
			return nil, err
		}
		item, err := s.store.Get(ctx, key)
		return ok.number(item.Version).bytes(item.Value), err
	case kindScan:
		prefix, after, limit := request.text(), request.text(), request.number()
		if err := request.end(); err != nil {
			return nil, err
		}
		page, err := s.store.Scan(ctx, prefix, after, int(limit))
		return ok.page(page), err
	case kindCommit:
		reads, writes := request.commit()
		if err := request.end(); err != nil {
			return nil, err
		}
		revision, err := s.store.Commit(ctx, reads, writes)
		return ok.number(revision), err
	case kindWait:
		after := request.number()
		if err := request.end(); err != nil {
			return nil, err
		}
		revision, err := s.wait(ctx, after, send)
		return ok.number(revision), err
	default:
		return nil, errMalformed
	}
}

// wait sends heartbeats, from which each end learns that the other is there.
func (s *server) wait(ctx context.Context, after uint64, send func(frame) error) (uint64, error) {
	for {
		beat, cancel := context.WithTimeout(ctx, heartbeatEvery)
		revision, err := s.store.Wait(beat, after)
		cancel()
		switch {
		case err == nil:
			return revision, nil
		case !s.lock.inPlace():
			// Told to ask again, a mere watcher would bring the folder back.
			return 0, fmt.Errorf("the store in %s was removed or replaced; run the command again", s.dir)
		case ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded):
			return 0, err
		}
		if err := send(newFrame(kindHeartbeat)); err != nil {
			return 0, err
		}
	}
}

func (s *server) refusal(err error) frame {
	switch {
	case errors.Is(err, store.ErrConflict):
		return newFrame(kindConflict)
	case errors.Is(err, store.ErrUnknownOutcome):
		return newFrame(kindUnsure).text(err.Error())
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return newFrame(kindLeaving).number(s.successor.Load())
	default:
		return newFrame(kindFailed).text(err.Error())
	}
}
