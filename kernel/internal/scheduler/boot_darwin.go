package scheduler

import "syscall"

// bootID differs after each start of the machine.
func bootID() string {
	id, _ := syscall.Sysctl("kern.bootsessionuuid") // without it, every boot looks alike
	return id
}
