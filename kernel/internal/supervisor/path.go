package supervisor

import (
	"path/filepath"
	"strings"
	"syscall"
)

// lookPath finds a program as a shell would, in the caller's search path and
// not this process's. A name with a slash is left for exec to find in dir.
func lookPath(name, searchPath, dir string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	failure := syscall.ENOENT
	for _, folder := range filepath.SplitList(searchPath) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		candidate := filepath.Join(folder, name)
		var info syscall.Stat_t
		if syscall.Stat(candidate, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG {
			continue
		}
		if info.Mode&0o111 != 0 {
			return candidate, nil
		}
		failure = syscall.EACCES
	}
	return "", failure
}
