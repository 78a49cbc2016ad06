package feed

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

const (
	searchDepth = 4
	// mostWatches leaves the user's allowance of watches to their other programs.
	mostWatches = 256
	// settle lets an editor finish saving, and makes one scan of a burst of changes.
	settle = 80 * time.Millisecond
)

// Documents is those under the root folder, in order of path.
type Documents []Document

// Document is one that was found. It is listed before it is checked.
type Document struct {
	Path     string
	Modified time.Time
	Invalid  bool
	Artifact string

	checked bool
}

// SourceFile is the file that holds a document, which may be named by its folder.
func SourceFile(document string) string {
	if info, err := os.Stat(document); err != nil || !info.IsDir() {
		return document
	}
	manifest := filepath.Join(document, ".jos", "manifest.jos")
	for _, file := range []string{manifest, manifest + ".yaml"} {
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return document
}

func (f *Feeds) documents(ctx context.Context) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		f.send(ui.Notice{Err: kernel.Errorf(kernel.CodeUnexecutable, "changes to documents will not be seen: %v", err).Try("close other programs that watch files")})
		f.scan(ctx, nil, func([]string) {})
		return
	}
	defer watcher.Close()
	var known Documents
	var retry time.Duration
	for due := time.After(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Errors: // events were lost
			due = after(settle)
		case event := <-watcher.Events:
			if due == nil && matters(event, watcher) {
				due = after(settle)
			}
		case <-due:
			due = nil
			known = f.scan(ctx, known, func(folders []string) {
				if watch(watcher, folders) {
					due = after(settle) // for what was written before its folder was watched
				}
			})
			if _, err := os.Stat(f.root); err == nil {
				retry = 0
				continue
			} else if retry == 0 {
				f.send(ui.Notice{Text: "The folder has gone; it is listed again once it is back"})
			}
			retry = longer(retry)
			due = after(retry)
		}
	}
}

// matters tells a change to a document or a folder from the churn of a build.
func matters(event fsnotify.Event, watcher *fsnotify.Watcher) bool {
	switch {
	case kernel.IsDocument(event.Name):
		return true
	case event.Has(fsnotify.Create):
		info, err := os.Lstat(event.Name)
		return err == nil && info.IsDir()
	}
	return event.Has(fsnotify.Rename) || event.Has(fsnotify.Remove) && slices.Contains(watcher.WatchList(), event.Name)
}

// watch watches the first folders and no others, and reports whether any is new.
func watch(watcher *fsnotify.Watcher, folders []string) (added bool) {
	folders = folders[:min(len(folders), mostWatches)]
	watched := watcher.WatchList()
	for _, folder := range watched {
		if !slices.Contains(folders, folder) {
			_ = watcher.Remove(folder) // it may have gone with its folder
		}
	}
	for _, folder := range folders {
		if !slices.Contains(watched, folder) && watcher.Add(folder) == nil {
			added = true
		}
	}
	return added
}

// find lists the documents, and has their folders watched.
func (f *Feeds) find(watch func(folders []string)) []string {
	paths, folders := f.seat.Documents.Find(f.root, searchDepth)
	holding := map[string]bool{f.root: true}
	for _, path := range paths {
		holding[filepath.Dir(path)] = true
	}
	// Those that hold a document come first, and then those nearest the root.
	rank := func(folder string) int {
		if holding[folder] {
			return 0
		}
		return len(folder)
	}
	slices.SortStableFunc(folders, func(a, b string) int { return rank(a) - rank(b) })
	watch(folders)
	return paths
}

func (f *Feeds) scan(ctx context.Context, known Documents, watch func(folders []string)) Documents {
	before := map[string]Document{}
	for _, document := range known {
		before[document.Path] = document
	}
	found := Documents{}
	for _, path := range f.find(watch) {
		document := before[path]
		info, err := os.Stat(SourceFile(path))
		if document.Path = path; err == nil && !info.ModTime().Equal(document.Modified) {
			document.Modified, document.checked = info.ModTime(), false
		}
		found = append(found, document)
	}
	if known != nil && slices.Equal(known, found) {
		return known
	}
	f.send(slices.Clone(found))
	f.reopen.raise()
	const batch = 50
	for documents := range slices.Chunk(found, batch) {
		if ctx.Err() == nil && f.check(documents) {
			f.send(slices.Clone(found))
		}
	}
	return found
}

// check validates those that are new or changed, and reports whether there were any.
func (f *Feeds) check(documents Documents) (some bool) {
	for i := range documents {
		if document := &documents[i]; !document.checked {
			validation, err := f.seat.Documents.Validate(document.Path, kernel.PlanOptions{})
			// A configuration that cannot be read is no fault of the document, and its scene says so.
			document.checked, document.Invalid, some = true, err == nil && !validation.Valid, true
			if validation.Artifact != nil {
				document.Artifact = *validation.Artifact
			}
		}
	}
	return some
}
