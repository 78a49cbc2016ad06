package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"
	"strconv"
	"time"

	"github.com/jos-workstation/jos/kernel/internal/ids"
	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

// The files of a ledger, in its run's folder.
const (
	FileName = "ledger.jsonl"
	SealName = "seal.json"
)

// TimeLayout is how entries and receipts write a time, in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Entry is one line of a ledger.
type Entry struct {
	Seq  int             `json:"seq"`
	Run  string          `json:"run"`
	Kind string          `json:"kind"`
	TS   string          `json:"ts"`
	Body json.RawMessage `json:"body"`
	Prev string          `json:"prev"`
	Hash string          `json:"hash"`
}

// Time is when the entry was written.
func (e Entry) Time() time.Time {
	at, _ := time.Parse(time.RFC3339, e.TS) // a time is informative, so a bad one reads as zero
	return at
}

// appendLine appends e in canonical form, given that its body already is.
func (e Entry) appendLine(out []byte) []byte {
	out = append(append(out, `{"body":`...), e.Body...)
	out = jsontree.AppendText(append(out, `,"hash":`...), e.Hash)
	out = jsontree.AppendText(append(out, `,"kind":`...), e.Kind)
	out = jsontree.AppendText(append(out, `,"prev":`...), e.Prev)
	out = jsontree.AppendText(append(out, `,"run":`...), e.Run)
	out = strconv.AppendInt(append(out, `,"seq":`...), int64(e.Seq), 10)
	out = jsontree.AppendText(append(out, `,"ts":`...), e.TS)
	return append(out, '}')
}

// lineReader reads entries and recomputes their hashes.
type lineReader struct{ sum hash.Hash }

func newLineReader() lineReader { return lineReader{sha256.New()} }

// read returns the entry on a line, whose Body may share the line's memory,
// and whether its hash is right. ok is false for a line that is no entry.
func (r lineReader) read(line []byte) (entry Entry, intact, ok bool) {
	if entry, ok := r.readCanonical(line); ok {
		return entry, true, true
	}
	tree, problem := jsontree.Parse(line)
	if problem != nil || !tree.Get("seq").Is(jsontree.Number) {
		return Entry{}, false, false
	}
	entry = Entry{
		Seq: int(tree.Get("seq").Number), Run: tree.Get("run").Str(), Kind: tree.Get("kind").Str(), TS: tree.Get("ts").Str(),
		Body: tree.Get("body").Canonical(), Prev: tree.Get("prev").Str(), Hash: tree.Get("hash").Str(),
	}
	return entry, entry.Hash == ids.Hash(tree.With(jsontree.NewText(""), "hash").Canonical()), true
}

// readCanonical reads an intact line in the form that Writer gives it. Such a
// line is hashed as it stands, with no need to parse the body.
func (r lineReader) readCanonical(line []byte) (Entry, bool) {
	const bodyStart, hashStart = `{"body":`, `,"hash":"`
	at := bytes.LastIndex(line, []byte(hashStart))
	if at < len(bodyStart) || !bytes.HasPrefix(line, []byte(bodyStart)) {
		return Entry{}, false
	}
	tail := fields{rest: string(line[at+len(hashStart):]), ok: true}
	entry := Entry{Body: line[len(bodyStart):at]}
	entry.Hash = tail.until(`","kind":"`)
	entry.Kind = tail.until(`","prev":"`)
	entry.Prev = tail.until(`","run":"`)
	entry.Run = tail.until(`","seq":`)
	seq, err := strconv.Atoi(tail.until(`,"ts":"`))
	entry.Seq, entry.TS = seq, tail.until(`"}`)
	if err != nil || !tail.ok || tail.rest != "" {
		return Entry{}, false
	}
	r.sum.Reset()
	r.sum.Write(line[:at+len(hashStart)])
	r.sum.Write(line[at+len(hashStart)+len(entry.Hash):])
	var digest [sha256.Size]byte
	var text [len(ids.ZeroHash)]byte
	want := hex.AppendEncode(append(text[:0], ids.HashPrefix...), r.sum.Sum(digest[:0]))
	return entry, string(want) == entry.Hash
}

// fields cuts plain values, which hold no quote or escape, off a line's tail.
type fields struct {
	rest string
	ok   bool
}

func (f *fields) until(separator string) string {
	end := 0
	for end < len(f.rest) && f.rest[end] != '"' && f.rest[end] != ',' && f.rest[end] != '\\' {
		end++
	}
	value, rest := f.rest[:end], f.rest[end:]
	if len(rest) < len(separator) || rest[:len(separator)] != separator {
		f.ok = false
		return ""
	}
	f.rest = rest[len(separator):]
	return value
}
