package feed

import "github.com/fsnotify/fsnotify"

// lookout watches the folder of a run that has ended, which nothing polls, so that tampering shows at once.
type lookout struct {
	watcher *fsnotify.Watcher
	dir     string
}

// watch moves the watch to dir, or to no folder. Where it fails, that shows only with the next change.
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
