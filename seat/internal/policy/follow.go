package policy

import (
	"bufio"
	"context"
	"io"
	"os"

	"github.com/fsnotify/fsnotify"

	"github.com/jos-workstation/jos/seat/internal/stored"
)

// Follow calls changed once it watches, and then with the lines that are added,
// oldest first, or with none when a setting has changed. It returns when ctx
// ends, or with an error when the folder goes.
func (f Folder) Follow(ctx context.Context, changed func([]Decision)) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return stored.Unwritable(string(f), err)
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return unreadable(err)
	}
	defer watcher.Close()
	if err := watcher.Add(string(f)); err != nil {
		return unreadable(err)
	}
	read := map[string]int64{}
	paths, err := f.logs()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			read[path] = info.Size()
		}
	}
	for added := []Decision(nil); err == nil; added, err = f.readOn(read) {
		changed(added)
		select {
		case <-ctx.Done():
			return nil
		case <-watcher.Errors: // events were lost, which reading makes up for
		case event := <-watcher.Events:
			if event.Name == string(f) && event.Has(fsnotify.Remove|fsnotify.Rename) {
				return unreadable(os.ErrNotExist)
			}
		}
	}
	return err
}

// readOn reads the whole lines past each file's mark, and moves that.
func (f Folder) readOn(read map[string]int64) (added []Decision, err error) {
	paths, err := f.logs()
	for _, path := range paths {
		info, statErr := os.Stat(path)
		if statErr != nil || info.Size() == read[path] {
			continue
		}
		if info.Size() < read[path] {
			read[path] = 0
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, unreadable(err)
		}
		lines := bufio.NewReader(io.NewSectionReader(file, read[path], info.Size()-read[path]))
		for line, ended := lines.ReadBytes('\n'); ended == nil && err == nil; line, ended = lines.ReadBytes('\n') {
			var d *Decision
			if d, err = parse(line); d != nil {
				added = append(added, *d)
			}
			read[path] += int64(len(line))
		}
		if file.Close(); err != nil {
			return nil, err
		}
	}
	return added, err
}
