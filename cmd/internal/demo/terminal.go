package main

import (
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	// patience is far more than anything takes on a busy machine.
	patience = 30 * time.Second
	// frameTime is the time between two looks at the screen.
	frameTime = 100 * time.Millisecond
	// quiet is how long after its last write a frame is taken to be whole.
	quiet = 8 * time.Millisecond
)

// cell is one character on screen. A nil colour is the theme's.
type cell struct {
	text                   string
	ink, paper             color.Color
	bold, faint, underline bool
	reverse                bool
}

// frame is the screen at one moment, by row.
type frame struct {
	rows [][]cell
	text string
	at   time.Time
}

// terminal is the workstation in an emulator.
type terminal struct {
	stage   *stage
	process *exec.Cmd
	tty     *os.File
	// film is every frame looked at so far.
	film []frame

	mutex    sync.Mutex
	emulator *vt.Emulator
	written  time.Time
}

func (s *stage) open(columns, rows uint16) (*terminal, error) {
	t := &terminal{stage: s, process: s.jos(person, "tui"), emulator: vt.NewEmulator(int(columns), int(rows))}
	t.process.Cancel = func() error { return t.process.Process.Signal(syscall.SIGTERM) } // so that it ends its steps
	var err error
	if t.tty, err = pty.StartWithSize(t.process, &pty.Winsize{Cols: columns, Rows: rows}); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(t.tty, t.emulator) }() // its replies to queries
	go func() { _, _ = io.Copy(t, t.tty) }()          // until the process ends
	return t, nil
}

func (t *terminal) close() {
	_ = t.process.Cancel() // it may have ended
	stuck := time.AfterFunc(patience, func() { _ = t.process.Process.Kill() })
	_ = t.process.Wait()
	stuck.Stop()
	_ = t.tty.Close()
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.written = time.Now()
	return t.emulator.Write(data)
}

func (t *terminal) look() frame {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for tries := 0; time.Since(t.written) < quiet && tries < 10; tries++ {
		t.mutex.Unlock()
		time.Sleep(quiet)
		t.mutex.Lock()
	}
	seen := frame{rows: make([][]cell, t.emulator.Height()), text: t.emulator.String(), at: time.Now()}
	for y := range seen.rows {
		for x := range t.emulator.Width() {
			c := t.emulator.CellAt(x, y)
			has := func(attribute uint8) bool { return c.Style.Attrs&attribute != 0 }
			seen.rows[y] = append(seen.rows[y], cell{
				c.Content, c.Style.Fg, c.Style.Bg, has(uv.AttrBold), has(uv.AttrFaint), c.Style.Underline != 0, has(uv.AttrReverse),
			})
		}
	}
	return seen
}

// beat is one moment of a script: keys, the texts that they lead to, and time for a viewer to read.
type beat struct {
	keys  string
	until []string
	hold  time.Duration
}

// play films the beats.
func (t *terminal) play(beats ...beat) error {
	for _, b := range beats {
		if _, err := t.tty.WriteString(b.keys); err != nil {
			return err
		}
		shown := func(f frame) bool {
			return !slices.ContainsFunc(b.until, func(text string) bool { return !strings.Contains(f.text, text) })
		}
		if err := t.filmUntil(shown); err != nil {
			return fmt.Errorf("after the keys %q, waiting for %q: %w", b.keys, b.until, err)
		}
		end := time.Now().Add(b.hold)
		if err := t.filmUntil(func(f frame) bool { return f.at.After(end) }); err != nil {
			return err
		}
	}
	return nil
}

func (t *terminal) filmUntil(done func(frame) bool) error {
	for deadline := time.Now().Add(patience); t.stage.ctx.Err() == nil; {
		time.Sleep(frameTime)
		seen := t.look()
		t.film = append(t.film, seen)
		if done(seen) {
			return nil
		}
		if seen.at.After(deadline) {
			return fmt.Errorf("the screen stayed at:\n%s", seen.text)
		}
	}
	return t.stage.ctx.Err()
}

// discreet fails if a frame shows the temporary home, which is a path of this machine.
func (t *terminal) discreet() error {
	for _, seen := range t.film {
		if strings.Contains(seen.text, filepath.Base(t.stage.home)) {
			return fmt.Errorf("the screen shows the path of the temporary home:\n%s", seen.text)
		}
	}
	return nil
}
