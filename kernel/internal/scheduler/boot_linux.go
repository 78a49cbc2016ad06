package scheduler

import (
	"os"
	"strings"
)

// bootID differs after each start of the machine.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without /proc, every boot looks alike
	return strings.TrimSpace(string(id))
}
