package sandbox

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Where the kernel puts what a filter looks at. Of an argument, that is its low half.
const (
	callOffset         = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

func auditArchitecture() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

// filter is classic BPF. Each piece either returns, or falls through to the next.
type filter = []unix.SockFilter

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func argument(n, mask uint32) filter {
	return append(load(argumentsOffset+8*n), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask})
}

func answer(action uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func allow() filter { return answer(unix.SECCOMP_RET_ALLOW) }

// failWith has a call do nothing. With no errno it seems to have succeeded.
func failWith(errno unix.Errno) filter { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when does then, which must return, if what was last loaded compares so with value.
func when(comparison uint16, value uint32, then ...filter) filter {
	body := slices.Concat(then...)
	return append(filter{{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func whenAny(values []uint32, then ...filter) (pieces filter) {
	for _, value := range values {
		pieces = append(pieces, when(unix.BPF_JEQ, value, then...)...)
	}
	return pieces
}

// seccomp shuts what Landlock leaves open.
func (r request) seccomp() error {
	const x32 = 0x40000000
	calls := slices.Concat(
		load(callOffset),
		when(unix.BPF_JGE, x32, failWith(unix.ENOSYS)),
		when(unix.BPF_JEQ, unix.SYS_SOCKET, r.sockets()),
		when(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, r.socketPairs()),
		// A ring can open sockets with no system call to filter.
		whenAny([]uint32{unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER}, failWith(unix.ENOSYS)),
		whenAny([]uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG}, failWith(unix.EPERM)),
	)
	if !r.Namespaces {
		calls = slices.Concat(calls,
			// Nothing can leave the process group, so killing that ends it all.
			whenAny([]uint32{unix.SYS_SETSID, unix.SYS_SETPGID}, failWith(0)),
			// A program that thinks it has a group of its own, as timeout does, would signal the whole job.
			when(unix.BPF_JEQ, unix.SYS_KILL, argument(0, ^uint32(0)), when(unix.BPF_JEQ, 0, failWith(0)), allow()),
			whenAny([]uint32{unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
				unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK}, failWith(unix.EPERM)),
			// Another process's limits are a way to end it.
			when(unix.BPF_JEQ, unix.SYS_PRLIMIT64, argument(0, ^uint32(0)), when(unix.BPF_JEQ, 0, allow()), failWith(unix.EPERM)))
	}
	if r.Worker {
		calls = slices.Concat(calls,
			when(unix.BPF_JEQ, unix.SYS_CLONE, argument(0, unix.CLONE_THREAD), when(unix.BPF_JEQ, 0, failWith(unix.EPERM)), allow()),
			when(unix.BPF_JEQ, unix.SYS_CLONE3, failWith(unix.ENOSYS)), // its flags cannot be seen, and callers fall back
			whenAny(forkCalls(), failWith(unix.EPERM)))
	}
	// Another architecture's calls have other numbers.
	whole := slices.Concat(load(architectureOffset), filter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArchitecture(), Jt: 1}}, failWith(unix.ENOSYS), calls, allow())
	program := unix.SockFprog{Len: uint16(len(whole)), Filter: &whole[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

const socketKind = 0xf

// sockets allows none or, to reach the proxy, plain TCP.
func (r request) sockets() filter {
	denied := failWith(unix.EACCES)
	if !r.Proxied {
		return denied
	}
	plain := slices.Concat(argument(2, ^uint32(0)), whenAny([]uint32{0, unix.IPPROTO_TCP}, allow()), denied)
	stream := slices.Concat(argument(1, socketKind), when(unix.BPF_JEQ, unix.SOCK_STREAM, plain), denied)
	return slices.Concat(argument(0, ^uint32(0)), when(unix.BPF_JEQ, unix.AF_INET, stream), denied)
}

// socketPairs allows one of datagrams only where Landlock keeps it from sending to any named socket.
func (r request) socketPairs() filter {
	kinds := []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}
	if r.ABI >= unixSocketsABI {
		kinds = append(kinds, unix.SOCK_DGRAM)
	}
	local := slices.Concat(argument(1, socketKind), whenAny(kinds, allow()), failWith(unix.EACCES))
	return slices.Concat(argument(0, ^uint32(0)), when(unix.BPF_JEQ, unix.AF_UNIX, local), failWith(unix.EACCES))
}

// forkCalls are fork and vfork, which arm64 does not have.
func forkCalls() []uint32 { return map[string][]uint32{"amd64": {57, 58}}[runtime.GOARCH] }
