// Package sandbox confines a process, and proves that it was confined.
//
// The wall is Landlock and seccomp, with user, mount, PID, network and IPC
// namespaces where the machine allows them. It needs no privilege and no other
// program. Both hold for a thread and what that starts, so [Sandbox.Start] runs a
// helper, which builds the wall around itself, tries it from inside, and only
// then starts the process. The helper is the caller's own binary, which must
// then call [Helper].
//
// Only Linux can confine. Elsewhere [Supported] says so, and nothing starts.
package sandbox
