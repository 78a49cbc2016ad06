package tui

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/gofrs/flock"
)

// patience is far more than anything takes on a busy machine.
const patience = 20 * time.Second

// binary is jos, built once for all stories.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "jos-tui")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "jos")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/jos").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building jos: %v\n%s", err, output))
	}
	m.Run()
}

// desk is a folder of documents and a home of its own.
type desk struct {
	t         *testing.T
	dir, home string
}

func newDesk(t *testing.T) desk {
	d := desk{t, t.TempDir(), t.TempDir()}
	t.Cleanup(d.stopKeeper)
	return d
}

func (d desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) keeperLock() string { return filepath.Join(d.home, "store", "keeper.lock") }

// killKeeper reports whether there was one.
func (d desk) killKeeper() bool {
	text, _ := os.ReadFile(d.keeperLock())
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil
}

// stopKeeper kills the keeper, and waits for its lock to be free.
func (d desk) stopKeeper() {
	if !d.killKeeper() {
		return
	}
	lock := flock.New(d.keeperLock())
	d.must(lock.Lock())
	d.must(lock.Close())
}

func (d desk) write(name, text string) {
	d.must(os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
}

func (d desk) remove(name string) { d.must(os.Remove(filepath.Join(d.dir, name))) }

func (d desk) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	d.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir = d.dir
	command.Env = []string{"JOS_HOME=" + d.home, "HOME=" + d.home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "EDITOR=cp edited"}
	return command
}

// jos runs a command in another process, and checks its exit code and a part of what it prints.
func (d desk) jos(line string, code int, want string) {
	d.t.Helper()
	command := d.command(strings.Fields(line)...)
	if output, err := command.CombinedOutput(); command.ProcessState.ExitCode() != code || !strings.Contains(string(output), want) {
		d.t.Fatalf("jos %s: %v, want code %d and %q in:\n%s", line, err, code, want, output)
	}
}

// terminal is jos in an emulator.
type terminal struct {
	desk
	process *exec.Cmd
	keys    *os.File
	// drew is raised after each write to the screen, and closed after the last.
	drew chan struct{}

	mutex    sync.Mutex
	emulator *vt.Emulator
	bells    int
	title    string
	// written is every byte that the terminal was sent.
	written []byte
}

func (d desk) open(args ...string) *terminal { return d.start(d.command(args...)) }

// openWith opens the screen with more variables in its environment.
func (d desk) openWith(variables ...string) *terminal {
	command := d.command("tui")
	command.Env = append(command.Env, variables...)
	return d.start(command)
}

func (d desk) start(process *exec.Cmd) *terminal {
	term := &terminal{desk: d, process: process, drew: make(chan struct{}, 1), emulator: vt.NewEmulator(80, 24)}
	term.emulator.SetCallbacks(vt.Callbacks{Bell: func() { term.bells++ }, Title: func(title string) { term.title = title }})
	tty, err := pty.StartWithSize(term.process, &pty.Winsize{Cols: 80, Rows: 24})
	d.must(err)
	term.keys = tty
	go func() { _, _ = io.Copy(tty, term.emulator) }() // its replies to queries
	go func() {
		defer close(term.drew)
		_, _ = io.Copy(term, tty) // until the process ends
	}()
	d.t.Cleanup(func() {
		_ = term.process.Process.Kill() // most have ended
		_ = term.process.Wait()
		_ = tty.Close()
		_ = term.emulator.InputPipe().(io.Closer).Close()
	})
	return term
}

func (term *terminal) Write(data []byte) (int, error) {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	select {
	case term.drew <- struct{}{}:
	default:
	}
	term.written = append(term.written, data...)
	return term.emulator.Write(data)
}

// screen is the text in view, under a line about the window.
func (term *terminal) screen() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return fmt.Sprintf("bells=%d alternate=%v title=%s\n%s", term.bells, term.emulator.IsAltScreen(), term.title, term.emulator.String())
}

func (term *terminal) press(keys string) *terminal {
	_, err := io.WriteString(term.keys, keys)
	term.must(err)
	return term
}

func (term *terminal) sent() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return string(term.written)
}

// expect waits until all the texts are on screen at once.
func (term *terminal) expect(texts ...string) *terminal {
	term.t.Helper()
	return term.until(func(screen string) string {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return fmt.Sprintf("%q is not on screen", text)
			}
		}
		return ""
	})
}

// until waits for a screen with which there is nothing wrong.
func (term *terminal) until(wrong func(screen string) string) *terminal {
	term.t.Helper()
	for deadline, open := time.After(patience), true; ; {
		screen := term.screen()
		complaint := wrong(screen)
		if complaint == "" {
			return term
		}
		if !open {
			term.t.Fatalf("%s:\n%s", complaint, screen)
		}
		select {
		case _, open = <-term.drew:
		case <-deadline:
			open = false
		}
	}
}

// exits checks the exit code, and what is left on the restored terminal.
func (term *terminal) exits(code int, texts ...string) {
	term.t.Helper()
	if err := term.process.Wait(); term.process.ProcessState.ExitCode() != code {
		term.t.Fatalf("%v, want code %d:\n%s", err, code, term.screen())
	}
	term.expect(append(texts, "alternate=false")...)
}

func (term *terminal) keepsItsBorders() {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	for y := 1; y < 23; y++ {
		for _, x := range []int{0, 29, 30, 79} {
			if cell := term.emulator.CellAt(x, y).Content; !strings.ContainsAny(cell, "│╭╮╰╯") {
				term.t.Fatalf("at %d,%d there is %q, not a border:\n%s", x, y, cell, term.emulator.String())
			}
		}
	}
}
