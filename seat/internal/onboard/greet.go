package onboard

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const greeting = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"jos doctor","version":"1"}}}` + "\n"

// greet starts a server as its runner would, and waits for the answer to a client's first message.
func (l *launch) greet(ctx context.Context, m Machine) error {
	if len(l.words) == 0 {
		return errors.New("it names no program")
	}
	// The doctor may be called in the home folder, which the server refuses to serve.
	dir, err := os.MkdirTemp(m.Getenv("TMPDIR"), "jos-doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	var stderr bytes.Buffer
	server := exec.CommandContext(ctx, l.words[0], l.words[1:]...)
	server.Dir, server.Env, server.Stderr, server.WaitDelay = dir, slices.Clone(m.Environ), &stderr, time.Second
	for name, value := range l.env {
		if fallback, ok := strings.CutPrefix(value, "${"+name+":-"); ok {
			value = strings.TrimSuffix(fallback, "}")
		}
		server.Env = append(server.Env, name+"="+value)
	}
	stdin, inErr := server.StdinPipe()
	stdout, outErr := server.StdoutPipe()
	if err := cmp.Or(inErr, outErr, server.Start()); err != nil {
		return err
	}
	// A child of the server's may hold the pipe open.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	// The reply, or the lack of one, tells of any failure here.
	_, _ = io.WriteString(stdin, greeting)
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_ = stdin.Close()
	_ = server.Wait()
	switch reply, err := parseJSONC(line); {
	case err == nil && reply.root.at("result", "serverInfo").exists():
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it said nothing in %v", probePatience)
	}
	said, _, _ := strings.Cut(cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(line), "nothing"), "\n")
	return fmt.Errorf("it said %.200s", said)
}
