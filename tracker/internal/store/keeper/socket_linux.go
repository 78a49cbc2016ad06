package keeper

import (
	"errors"
	"syscall"
)

func peerUID(fd int) (int, error) {
	peer, err := syscall.GetsockoptUcred(fd, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}

// leftUnread reports whether a read's error proves that the peer went without
// reading all that was sent. Linux resets a unix socket in just that case.
func leftUnread(err error) bool { return errors.Is(err, syscall.ECONNRESET) }
