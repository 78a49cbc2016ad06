package feed

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/jos-workstation/jos/kernel/ledger"
)

const mostEntries = 5000

// chain checks one ledger, each entry once for as long as the file only grows.
type chain struct {
	path    string
	seen    os.FileInfo
	file    *os.File
	offset  int64
	reader  *ledger.Reader
	entries []Entry
}

// Read goes on from where the last look ended, though the file was closed in between.
func (c *chain) Read(buffer []byte) (int, error) {
	n, err := c.file.ReadAt(buffer, c.offset)
	c.offset += int64(n)
	return n, err
}

func (c *chain) look(dir string) *Ledger {
	path := filepath.Join(dir, ledger.FileName)
	file, err := os.Open(path)
	if err != nil {
		return &Ledger{Err: err}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return &Ledger{Err: err}
	}
	if path != c.path || !c.continues(info) {
		*c = chain{path: path}
		c.reader = ledger.NewReader(c)
	}
	for c.file, c.seen = file, info; ; {
		entry, err := c.reader.Next()
		if err != nil {
			if c.entries = c.entries[max(len(c.entries)-mostEntries, 0):]; errors.Is(err, io.EOF) {
				err = nil
			}
			return &Ledger{Entries: c.entries, Err: err} // appending touches none of these
		}
		var body struct {
			Step string `json:"step"`
		}
		_ = json.Unmarshal(entry.Body, &body) // not every entry is about a step
		c.entries = append(c.entries, Entry{entry.Seq, entry.Time(), entry.Kind, body.Step, entry.Hash})
	}
}

// continues reports whether the file is the one last seen, untouched or grown. One that has ended cannot grow.
func (c *chain) continues(now os.FileInfo) bool {
	ended := len(c.entries) > 0 && c.entries[len(c.entries)-1].Kind == "end"
	untouched := now.Size() == c.seen.Size() && now.ModTime().Equal(c.seen.ModTime())
	return os.SameFile(now, c.seen) && (untouched || now.Size() > c.seen.Size() && !ended)
}
