package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// person is the seat in the pictures, in place of the account's name.
const person = "you"

// stage is a temporary home with jos and a project in it.
type stage struct {
	ctx                  context.Context
	home, project, theme string
}

func newStage(ctx context.Context, theme string) (*stage, error) {
	home, err := os.MkdirTemp("", "jos-demo")
	if err != nil {
		return nil, err
	}
	// jos shortens the home to ~ only if its folder is spelled the same way.
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	return &stage{ctx, home, filepath.Join(home, "shop"), theme}, nil
}

// furnish builds jos, and gives each pane something to show.
func (s *stage) furnish() error {
	if err := finish(exec.CommandContext(s.ctx, "go", "build", "-o", filepath.Join(s.home, "jos"), "./cmd/jos")); err != nil {
		return err
	}
	if err := os.Mkdir(s.project, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"hello.jos", "release.jos"} {
		text, err := os.ReadFile(filepath.Join("examples", name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(s.project, name), text, 0o600); err != nil {
			return err
		}
	}
	for _, command := range []*exec.Cmd{
		s.jos("", "seat", "add", person, "--person"),
		s.jos(person, "run", "hello.jos"),
		s.jos(person, "file", "Fix the cart", "--priority", "1"),
		s.jos(person, "file", "Send mail once"),
		s.hook("rm -rf ~/"),
	} {
		if err := finish(command); err != nil {
			return err
		}
	}
	return nil
}

func finish(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

func (s *stage) jos(seat string, args ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx, filepath.Join(s.home, "jos"), args...)
	command.Dir = s.project
	command.Env = []string{
		"HOME=" + s.home, "JOS_HOME=" + filepath.Join(s.home, ".jos"), "PATH=" + os.Getenv("PATH"), "JOS_SEAT=" + seat,
		"JOS_THEME=" + s.theme, "TERM=xterm-256color", "COLORTERM=truecolor", "TZ=UTC",
	}
	return command
}

// hook has the guard judge a line as if an agent wanted it. Nothing runs it.
func (s *stage) hook(line string) *exec.Cmd {
	command := s.jos("", "hook")
	command.Stdin = strings.NewReader(fmt.Sprintf(
		`{"session_id":"demo","cwd":%q,"hook_event_name":"PreToolUse","tool_use_id":%[2]q,"tool_name":"Bash","tool_input":{"command":%[2]q}}`, s.project, line))
	return command
}

// close ends this home's keeper, which would otherwise linger, and removes the home.
func (s *stage) close() error {
	path := filepath.Join(s.home, ".jos", "store", "keeper.lock")
	lock := flock.New(path)
	if free, err := lock.TryLock(); err == nil && !free {
		text, _ := os.ReadFile(path)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil {
			_ = lock.Lock() // only to wait for its end
		}
	}
	return errors.Join(lock.Close(), os.RemoveAll(s.home))
}
