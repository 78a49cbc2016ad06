// Package policy keeps what the guard decided, and what a person has switched
// off. It is plain files, so that the hook is fast and works without the store.
package policy

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat/internal/guard"
	"github.com/jos-workstation/jos/seat/internal/stored"
)

const (
	format     = 1
	logSuffix  = ".jsonl"
	longestLog = 16 << 10
)

// Folder is the policy/ folder of a home.
type Folder string

// Decision is one line of the log.
type Decision struct {
	Format int `json:"format"`
	// ID is the same on both lines of a decision that waited at a gate.
	ID   string    `json:"id"`
	At   time.Time `json:"at"`
	Seat string    `json:"seat"`
	// Kind is command, file (a runner's file tool), step (of an agent's run),
	// kernel (a document's own guardrail), setting or fault.
	Kind   string `json:"kind"`
	Runner string `json:"runner,omitempty"`
	Tree   string `json:"tree,omitempty"`
	Dir    string `json:"dir,omitempty"`
	// Command has its secrets blanked. Cut says that it is only the first 16 KiB.
	Command         string `json:"command"`
	Cut             bool   `json:"cut,omitzero"`
	guard.Judgement `json:",inline"`
	// Outcome is what came of the verdict: allowed, denied, rewritten, prompted (by
	// the runner), waiting, approved, rejected, unanswered, observed or paused.
	Outcome string `json:"outcome"`
	Gate    string `json:"gate,omitempty"`
	By      string `json:"by,omitempty"`
	Run     string `json:"run,omitempty"`
}

// Append writes a decision with its secrets blanked, in one write so that those of many processes do not mix.
func (f Folder) Append(d Decision) error {
	d.Format, d.Cut = format, len(d.Command) > longestLog
	for _, text := range []*string{&d.Command, &d.Rewritten, &d.Detail} {
		if text == &d.Detail && guard.Covered(d.Command) {
			d.Detail = "" // it has variables expanded, and so may hold the secret bare
		}
		// Blanked before it is cut, since half a secret may not look like one.
		blanked := guard.Blank((*text)[:min(len(*text), 2*longestLog)])
		*text = blanked[:min(len(blanked), longestLog)]
	}
	line, err := json.Marshal(d, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	file, err := f.open(d.At)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func (f Folder) open(month time.Time) (*os.File, error) {
	path := filepath.Join(string(f), month.UTC().Format("2006-01")+logSuffix)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(string(f), 0o700) == nil {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	return file, err
}

// CheckWritable says why decisions cannot be logged now, if they cannot.
func (f Folder) CheckWritable(now time.Time) error {
	file, err := f.open(now)
	if err != nil {
		return stored.Unwritable(string(f), err)
	}
	return file.Close()
}

// logs is the months' files, oldest first.
func (f Folder) logs() (paths []string, err error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), logSuffix) {
			paths = append(paths, filepath.Join(string(f), entry.Name()))
		}
	}
	return paths, unreadable(err)
}

func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return kernel.Errorf(kernel.CodeUnexecutable, "cannot read the guard's log: %v", err).Try("mend the permissions there")
}

// parse is nil for a line that a full disk has spoilt. One that was begun after such a line is found in it.
func parse(line []byte) (*Decision, error) {
	var d Decision
	line = line[max(bytes.LastIndex(line, []byte(`{"format":`)), 0):]
	err := json.Unmarshal(line, &d, jsontext.AllowInvalidUTF8(true))
	switch {
	case d.Format > format:
		return nil, kernel.Errorf(kernel.CodeUnexecutable, "the guard's log has format %d, and this jos reads up to %d", d.Format, format).Try("upgrade jos")
	case err != nil:
		return nil, nil
	}
	return &d, nil
}

// Backward yields the decisions from the newest on, each as it last stood. It reads only as far as it is asked.
func (f Folder) Backward() iter.Seq2[Decision, error] {
	return func(yield func(Decision, error) bool) {
		paths, err := f.logs()
		gated := map[string]bool{}
		for _, path := range slices.Backward(paths) {
			more := true
			err = linesBackward(path, func(line []byte) (bool, error) {
				d, err := parse(line)
				if d != nil && !gated[d.ID] {
					if more = yield(*d, nil); d.Gate != "" {
						gated[d.ID] = true
					}
				}
				return more, err
			})
			if !more || err != nil {
				break
			}
		}
		if err != nil {
			yield(Decision{}, err)
		}
	}
}

func linesBackward(path string, visit func(line []byte) (more bool, err error)) error {
	const blockSize = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return unreadable(err)
	}
	defer file.Close()
	end, err := file.Seek(0, io.SeekEnd)
	for rest := []byte(nil); end > 0 && err == nil; {
		block := make([]byte, min(end, blockSize))
		end -= int64(len(block))
		if _, err = file.ReadAt(block, end); err != nil {
			break
		}
		lines := bytes.Split(append(block, rest...), []byte("\n"))
		if end > 0 {
			rest, lines = lines[0], lines[1:]
		}
		for _, line := range slices.Backward(lines) {
			if more, err := visit(line); !more || err != nil {
				return err
			}
		}
	}
	return unreadable(err)
}
