package feed

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// Deleted is the folder of a run that was asked for and is no longer there.
type Deleted string

// lookout watches the folder of a run that has ended, which nothing polls.
type lookout struct {
	watcher *fsnotify.Watcher
	dir     string
}

// watch moves the watch to dir, or to no folder. Where it fails, a loss is noticed only with the next change.
func (l *lookout) watch(dir string) {
	if dir == l.dir {
		return
	}
	if l.watcher == nil {
		var err error
		if l.watcher, err = fsnotify.NewWatcher(); err != nil {
			return
		}
	}
	_ = l.watcher.Remove(l.dir) // it may have gone with its folder
	if l.dir = dir; dir != "" {
		_ = l.watcher.Add(dir)
	}
}

func (l *lookout) channels() (events chan fsnotify.Event, lost chan error) {
	if l.watcher == nil {
		return nil, nil
	}
	return l.watcher.Events, l.watcher.Errors
}

func (l *lookout) close() {
	if l.watcher != nil {
		_ = l.watcher.Close() // nothing is lost
	}
}

// mishaps tells, once each, of what befalls the subject behind the screen's back.
type mishaps struct {
	deleted string
	// document was last seen with this source, and was invalid or not.
	document, source string
	invalid          bool
}

func (m *mishaps) checkRun(f *Feeds, subject ui.Subject, dir string) {
	if dir == "" || dir == m.deleted || subject.IsRecord() {
		return
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		m.deleted = dir
		f.send(ui.Notice{Err: kernel.Errorf(kernel.CodeInvalid, "the folder of %s was deleted", filepath.Base(dir))})
		f.send(Deleted(dir))
		f.Recheck(dir)
	}
}

func (m *mishaps) checkDocument(f *Feeds, scene Scene) {
	document := scene.Subject.Document
	if document != m.document {
		m.document, m.source, m.invalid = document, scene.Source, scene.Subject.Run == "" && scene.Err != nil
	}
	if scene.Source == m.source || scene.Source == "" { // an editor may empty the file before it writes
		return
	}
	validation, err := f.seat.Documents.Validate(document, kernel.PlanOptions{})
	invalid, name := err == nil && !validation.Valid, filepath.Base(document)
	switch {
	case invalid && !m.invalid:
		f.send(ui.Notice{Err: kernel.Errorf(kernel.CodeInvalid, "%s is no longer valid", name).Try("e edits it")})
	case m.invalid && !invalid:
		f.send(ui.Notice{Text: "The document is valid again"})
	}
	m.source, m.invalid = scene.Source, invalid
}
