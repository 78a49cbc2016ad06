package tui

import (
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// suspend gives the terminal back to the shell until `fg`. [tea.Suspend] would
// wait for ever where there is no shell, as under `ssh -t HOST jos tui`.
func (m *model) suspend(string) tea.Cmd {
	if session, err := unix.Getsid(0); err != nil || session == syscall.Getpgrp() {
		return m.status.update(ui.Notice{Text: "There is no shell to go back to"})
	}
	return tea.Exec(suspension{m.feeds}, nil)
}

// suspension is a [tea.ExecCommand] that stops this job. No agent waits for it meanwhile.
type suspension struct{ feeds *feed.Feeds }

func (s suspension) Run() (err error) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	s.feeds.Away(func() {
		err = syscall.Kill(0, syscall.SIGTSTP)
		select {
		case <-continued:
		case <-time.After(time.Second): // the signal is dropped if the shell has gone
		}
	})
	return err
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
