package sandbox_test

import (
	"fmt"
	"os"
	"syscall"

	"github.com/jos-workstation/jos/sandbox"
)

// The program's main begins with: if os.Args[1] == "helper" { os.Exit(sandbox.Helper()) }.
func Example() {
	self, _ := os.Executable()
	dir, _ := os.Getwd()
	s := &sandbox.Sandbox{Helper: []string{self, "helper"}}
	process, err := s.Start(sandbox.Job{Program: "/bin/sh", Argv: []string{"sh", "-c", "cat /etc/passwd"}, Dir: dir, Files: []uintptr{0, 1, 2}})
	if err != nil {
		fmt.Println(err)
		return
	}
	var status syscall.WaitStatus
	_, _ = syscall.Wait4(process.PID, &status, 0, nil)
	status, proof := process.Finish(status)
	fmt.Println(status.ExitStatus(), proof.Mechanisms)
}
