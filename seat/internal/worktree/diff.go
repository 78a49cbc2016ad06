package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

const (
	mostFiles     = 50
	mostLines     = 1000
	mostFileLines = 200
	longestLine   = 1000
)

// Diff is how a work tree has moved, cut to what a person can read.
type Diff struct {
	Files []FileDiff `json:"files"`
	// Omitted is how many more files there are.
	Omitted int `json:"omitted_files,omitzero"`
}

// FileDiff is one file's part of a [Diff].
type FileDiff struct {
	Path string `json:"path"`
	// Remark is what lines cannot tell, or why there are none.
	Remark string `json:"remark,omitempty"`
	// Lines is the hunks of a unified diff, and Omitted how many more lines they have.
	Lines   []string `json:"lines"`
	Omitted int      `json:"omitted_lines,omitzero"`
}

// Diff compares the files as noted with those on disk, committed since or not.
// It does so itself: git would run the repository's diff drivers, and obey
// attributes that hide a change.
func (n Note) Diff(ctx context.Context, environ []string, now Note) (Diff, error) {
	var all Diff
	names, err := n.committedSince(ctx, environ, now)
	if err != nil {
		return all, err
	}
	root, err := os.OpenRoot(n.Root)
	if err != nil {
		return all, err
	}
	defer root.Close()
	// What was uncommitted and has only been committed has not changed.
	names = slices.DeleteFunc(append(names, n.moved(now)...), func(name string) bool {
		mark, changed := n.Changes[name]
		return changed && mark == fingerprint(n.Root+"/"+name)
	})
	slices.Sort(names)
	names = slices.Compact(names)
	room := mostLines
	for i, name := range names {
		if i == mostFiles || room == 0 {
			all.Omitted = len(names) - i
			break
		}
		file := FileDiff{Path: strings.ToValidUTF8(name, "?"), Remark: keptSecret}
		if !holdsSecrets(name) {
			file.Remark, file.Lines = compare(n.noted(ctx, environ, name), onDisk(root, name))
		}
		if file.cut(min(room, mostFileLines)); file.Remark != "" || len(file.Lines) > 0 {
			all.Files, room = append(all.Files, file), room-len(file.Lines)
		}
	}
	return all, nil
}

func (n Note) committedSince(ctx context.Context, environ []string, now Note) ([]string, error) {
	list := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", "--end-of-options", n.Head, now.Head}
	switch {
	case n.Head == now.Head:
		return nil, nil
	case n.Head == noCommit:
		list = []string{"ls-tree", "-r", "-z", "--name-only", "--end-of-options", now.Head}
	case now.Head == noCommit:
		list = []string{"ls-tree", "-r", "-z", "--name-only", "--end-of-options", n.Head}
	}
	names, err := git(ctx, n.Root, environ, list...)
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 }), err
}

func compare(before, after version) (remark string, lines []string) {
	switch unknown := cmp.Or(after.unknown, before.unknown); {
	case unknown != "":
		return unknown, nil
	case before.kind == after.kind:
	case after.kind == "":
		remark = "deleted"
	case before.kind == "" && after.kind == plainFile:
		remark = "new"
	case before.kind == "":
		remark = "new, " + after.kind
	default:
		remark = "now " + after.kind
	}
	const heading = 3
	if unified := diff.Diff("", []byte(before.text), "", []byte(after.text)); unified != nil {
		lines = strings.Split(strings.TrimSuffix(string(unified), "\n"), "\n")[heading:]
	}
	return remark, lines
}

func (f *FileDiff) cut(most int) {
	if len(f.Lines) > most {
		f.Lines, f.Omitted = f.Lines[:most], len(f.Lines)-most
	}
	for i, line := range f.Lines {
		if len(line) > longestLine {
			start := strings.ToValidUTF8(line[:longestLine], "")
			f.Lines[i] = fmt.Sprintf("%s [and %d more bytes]", start, len(line)-len(start))
		}
	}
}
