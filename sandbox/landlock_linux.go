package sandbox

import (
	"cmp"
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What each version of Landlock adds that is used here.
const (
	oldestABI      = 3 // truncation, without which any file of the user's could be emptied
	tcpABI         = 4
	devicesABI     = 5
	signalsABI     = 6
	unixSocketsABI = 9
	newestABI      = unixSocketsABI
)

const (
	reading   = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_EXECUTE
	ofFiles   = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	inOldest  = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	writing   = inOldest &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
	ruleOfTCP = 2
)

func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// Supported says why this machine cannot confine anything, if it cannot.
func Supported() error {
	switch abi := landlockABI(); {
	case auditArchitecture() == 0:
		return refusal("run it on amd64 or arm64", "system calls cannot be filtered on %s", runtime.GOARCH)
	case abi == 0:
		return refusal("add landlock to the kernel's lsm= list, or let the container make its system calls", "this kernel offers no Landlock")
	case abi < oldestABI:
		return refusal("upgrade to Linux 6.2 or later", "this kernel has Landlock ABI %d, and it takes %d", abi, oldestABI)
	}
	return nil
}

// landlock restricts this thread alone, which the usual library cannot. It asks for
// nothing that the ABI lacks, and fails if anything that it asks for is refused.
func (r request) landlock(own ownMounts) error {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: inOldest}
	if r.ABI >= tcpABI {
		handled.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if r.ABI >= devicesABI {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if r.ABI >= signalsABI {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if r.ABI >= unixSocketsABI {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	var err error
	for path, access := range r.grants(own) {
		err = cmp.Or(err, allowPath(ruleset, path, access))
	}
	if port := [2]uint64{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, proxyPort}; r.Proxied && r.ABI >= tcpABI {
		err = cmp.Or(err, addRule(ruleset, ruleOfTCP, unsafe.Pointer(&port)))
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return cmp.Or(err, unix.Close(int(ruleset)))
}

func (r request) grants(own ownMounts) map[string]uint64 {
	grants := map[string]uint64{"/dev/null": ofFiles, "/dev/zero": ofFiles, "/dev/full": ofFiles, "/dev/random": reading, "/dev/urandom": reading}
	for _, path := range append(r.systemPaths(), r.Proof.Read...) {
		grants[path] |= reading
	}
	var program unix.Stat_t
	if unix.Stat(r.Program, &program) == nil && program.Mode&unix.S_IFMT == unix.S_IFREG && program.Mode&0o111 != 0 {
		grants[r.Program] |= reading
	}
	if own.proc {
		grants["/proc"] |= reading
	}
	if own.sharedMemory {
		grants["/dev/shm"] = writing
	}
	if !r.Worker {
		grants[r.Dir], grants[r.Private] = writing, writing
	}
	return grants
}

func allowPath(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.ENOTDIR) {
		return nil // what cannot be reached needs no grant
	}
	if err != nil {
		return err
	}
	var info unix.Stat_t
	if err = unix.Fstat(fd, &info); info.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= ofFiles
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	return cmp.Or(err, addRule(ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&rule)), unix.Close(fd))
}

func addRule(ruleset, kind uintptr, rule unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, kind, uintptr(rule), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
