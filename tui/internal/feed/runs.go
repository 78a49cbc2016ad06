package feed

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

const (
	mostRuns = 2000
	// mostLooks is how often a run that cannot be read is tried: a new one takes a moment.
	mostLooks = 50
)

// Runs is those of the documents under the root, and any other that was seen active, newest first.
type Runs []kernel.Summary

// census knows where each run stands, by id.
type census struct {
	known map[string]kernel.Summary
	live  map[string]*kernel.Run
	// unread counts the looks at folders that hold no run yet.
	unread  map[string]int
	changed bool
}

func (f *Feeds) runs(ctx context.Context) {
	c := census{known: map[string]kernel.Summary{}, live: map[string]*kernel.Run{}, unread: map[string]int{}, changed: true}
	events, err := f.seat.Runs.Watch(ctx)
	if err != nil {
		f.send(ui.Notice{Err: err})
	}
	listed, _, err := f.seat.Runs.List(mostRuns, func(run kernel.Summary) bool {
		return strings.HasPrefix(run.Document+"/", strings.TrimSuffix(f.root, "/")+"/")
	})
	if err != nil {
		f.send(ui.Notice{Err: err})
	}
	for _, run := range listed {
		if c.known[run.ID] = filed(run); run.Alive {
			c.look(run.Dir)
		}
	}
	for _, run := range f.seat.Runs.Active() {
		c.look(run.Summary().Dir)
	}
	for poll := after(c.interval()); ; {
		if c.changed {
			c.changed = false
			f.send(Runs(slices.SortedFunc(maps.Values(c.known), func(a, b kernel.Summary) int { return strings.Compare(b.ID, a.ID) })))
			f.relist.raise()
			f.reread.raise()
		}
		select {
		case <-ctx.Done():
			return
		case dir, open := <-events:
			if open {
				c.look(dir)
			} else {
				events = nil
			}
		case <-f.recheck:
			for _, dir := range f.takeDoubtful() {
				c.look(dir)
			}
		case <-poll:
			poll = nil
			c.poll()
		}
		if poll == nil {
			poll = after(c.interval())
		}
	}
}

func (f *Feeds) takeDoubtful() (dirs []string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	dirs, f.doubtful = f.doubtful, nil
	return dirs
}

func (c *census) interval() (interval time.Duration) {
	for id := range c.live {
		if interval = waitingPoll; c.known[id].Status != kernel.Waiting {
			return busyPoll
		}
	}
	if len(c.unread) > 0 {
		return busyPoll
	}
	return interval
}

func (c *census) look(dir string) {
	if known, ok := c.known[filepath.Base(dir)]; ok {
		dir = known.Dir // the end of a run that is kept elsewhere is told by its id alone
	}
	summary, ok := kernel.Peek(dir)
	if ok && summary.Alive && c.live[summary.ID] == nil {
		run, err := kernel.Open(dir)
		if ok = err == nil; ok {
			c.live[summary.ID], summary = run, run.Summary()
		}
	}
	if ok {
		delete(c.unread, dir)
		c.note(summary)
	} else if c.unread[dir]++; c.unread[dir] > mostLooks {
		delete(c.unread, dir)
	}
}

func (c *census) poll() {
	for dir := range c.unread {
		c.look(dir)
	}
	for id, run := range c.live {
		if changed, err := run.Refresh(); err != nil {
			delete(c.live, id)
			c.look(run.Summary().Dir)
		} else if summary := run.Summary(); changed || !summary.Alive {
			c.note(summary)
		}
	}
}

// filed takes the document off a run of a bare command, which names its folder
// as one, and would pass for a run of that folder's manifest.
func filed(summary kernel.Summary) kernel.Summary {
	if kernel.IsDocument(summary.Document) || SourceFile(summary.Document) == summary.Document {
		return summary
	}
	if run, err := kernel.Open(summary.Dir); err == nil {
		if _, request := run.Request(); len(request.Command) > 0 {
			summary.Document = ""
		}
	}
	return summary
}

func (c *census) note(run kernel.Summary) {
	if !run.Alive {
		delete(c.live, run.ID)
	}
	if before := c.known[run.ID]; before.Status == run.Status && before.Alive == run.Alive {
		return
	}
	c.known[run.ID], c.changed = filed(run), true
	if previous, ok := c.known[run.ResumeOf]; ok {
		c.look(previous.Dir)
	}
}
