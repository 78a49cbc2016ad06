package ledger_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jos-workstation/jos/kernel/ledger"
)

// write makes a sealed ledger with an admit entry, the given receipts and an end.
func write(t testing.TB, receipts ...string) string {
	t.Helper()
	dir, at := t.TempDir(), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	w, err := ledger.Create(dir, "run_1")
	if err != nil {
		t.Fatal(err)
	}
	w.Append("admit", at, []byte(`{"note":"é,\"hash\":\"x"}`))
	for _, receipt := range receipts {
		w.Append("receipt", at, []byte(receipt))
	}
	if !ledger.Alive(dir) {
		t.Error("a ledger that is being written is not alive")
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	if err := errors.Join(w.End(at, []byte(`{"ok":true}`), "art_1", "cap_1", key), w.Close()); err != nil || ledger.Alive(dir) {
		t.Fatalf("after Close: %v, alive %t", err, ledger.Alive(dir))
	}
	return filepath.Join(dir, ledger.FileName)
}

func edit(t *testing.T, path string, change func([]string) []string) {
	t.Helper()
	source, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.Join(change(strings.SplitAfter(string(source), "\n")), "")), 0o600); err != nil {
		t.Fatal(err)
	}
}

func verify(t testing.TB, path string) ledger.Report {
	t.Helper()
	report, err := ledger.Verify(path)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// The standard library sorts keys, which for this text is the canonical form.
func TestAnotherReaderAgrees(t *testing.T) {
	path := write(t, `{"step":"a"}`)
	source, _ := os.ReadFile(path)
	blanked := func(line []byte, member string) (string, []byte) {
		var fields map[string]any
		if err := json.Unmarshal(line, &fields); err != nil {
			t.Fatal(err)
		}
		value := fmt.Sprint(fields[member])
		fields[member] = ""
		canonical, _ := json.Marshal(fields)
		return value, canonical
	}
	for line := range bytes.Lines(source) {
		if hash, canonical := blanked(line, "hash"); hash != fmt.Sprintf("sha256:%x", sha256.Sum256(canonical)) {
			t.Errorf("the hash of %s is not that of its canonical form", line)
		}
	}
	seal, _ := os.ReadFile(filepath.Join(filepath.Dir(path), ledger.SealName))
	encoded, message := blanked(seal, "signature")
	signature, _ := base64.StdEncoding.DecodeString(encoded)
	if key, ok := ledger.ParseKey(verify(t, path).Signer); !ok || !ed25519.Verify(key, message, signature) {
		t.Errorf("the signature is not over the canonical seal: %s", seal)
	}
}

func TestTampering(t *testing.T) {
	replace := func(i int, from, to string) func([]string) []string {
		return func(l []string) []string { l[i] = strings.Replace(l[i], from, to, 1); return l }
	}
	for name, c := range map[string]struct {
		file   string
		change func([]string) []string
		want   string
	}{
		"laid out otherwise": {ledger.FileName, replace(1, `{"body":`, `{ "body" : `), " 0"},
		"a changed body":     {ledger.FileName, replace(1, `"a"`, `"c"`), "hash_mismatch 2"},
		"a changed link":     {ledger.FileName, replace(2, `"prev":"sha256:`, `"prev":"sha256:0`), "prev_mismatch 3"},
		"a dropped entry":    {ledger.FileName, func(l []string) []string { return slices.Delete(l, 1, 2) }, "seq_gap 2"},
		"swapped entries":    {ledger.FileName, func(l []string) []string { l[1], l[2] = l[2], l[1]; return l }, "seq_gap 2"},
		"a cut tail":         {ledger.FileName, func(l []string) []string { return l[:3] }, "no_end_entry 4"},
		"emptied":            {ledger.FileName, func([]string) []string { return nil }, "no_end_entry 1"},
		"more after the end": {ledger.FileName, func(l []string) []string { return append(l, "{") }, "after_end 5"},
		"a changed seal":     {ledger.SealName, replace(0, "art_1", "art_2"), "bad_signature 4"},
		"a newer seal":       {ledger.SealName, replace(0, `"format":1`, `"format":2`), "newer_format 4"},
		"another's seal": {ledger.SealName, func([]string) []string {
			other, _ := os.ReadFile(filepath.Join(filepath.Dir(write(t, `{}`, `{}`)), ledger.SealName))
			return []string{string(other)}
		}, "seal_mismatch 4"},
	} {
		path := write(t, `{"step":"a"}`, `{"step":"b"}`)
		edit(t, filepath.Join(filepath.Dir(path), c.file), c.change)
		if r := verify(t, path); fmt.Sprint(r.Reason, " ", r.FirstBadSeq) != c.want || r.OK != (r.Reason == "") {
			t.Errorf("%s: %+v, want %s", name, r, c.want)
		}
	}
}

func TestEveryChangedByteFails(t *testing.T) {
	path := write(t, `{"step":"a"}`)
	for _, file := range []string{path, filepath.Join(filepath.Dir(path), ledger.SealName)} {
		source, _ := os.ReadFile(file)
		for i := range source {
			changed := slices.Clone(source)
			changed[i] ^= 1
			edit(t, file, func([]string) []string { return []string{string(changed)} })
			if line := 1 + bytes.Count(source[:i], []byte("\n")); verify(t, path).OK || file == path && verify(t, path).FirstBadSeq != line {
				t.Fatalf("byte %d of %s, on line %d: %+v", i, file, line, verify(t, path))
			}
		}
		edit(t, file, func([]string) []string { return []string{string(source)} })
	}
}

func TestReaderFollowsAGrowingLedger(t *testing.T) {
	source, _ := os.ReadFile(write(t, `{"long":"`+strings.Repeat("x", 100_000)+`"}`))
	var growing bytes.Buffer
	reader, seen := ledger.NewReader(&growing), 0
	for chunk := range slices.Chunk(source, 997) {
		growing.Write(chunk)
		for _, err := reader.Next(); !errors.Is(err, io.EOF); _, err = reader.Next() {
			if seen++; err != nil {
				t.Fatal(err)
			}
		}
	}
	if seen != 3 {
		t.Errorf("read %d entries, want 3", seen)
	}
}

func TestMeter(t *testing.T) {
	path := write(t, `{"duration_ms":5,"engine":"shell","step":"a"}`, `{"duration_ms":7,"engine":"shell","step":"a","tokens_in":3}`,
		`{"duration_ms":12,"engine":"jos","flow":"main","step":"doc"}`)
	s, _, _ := ledger.Meter(path)
	if s.Attempts != 2 || s.DurationMS != 12 || *s.TokensIn != 3 || s.CostUSD != nil || len(s.Steps) != 1 || fmt.Sprint(s.Engines) != "[shell]" {
		t.Errorf("%+v", s)
	}
	edit(t, path, func(l []string) []string { return l[:2] })
	if s, report, _ := ledger.Meter(path); report.OK || s.Attempts != 0 {
		t.Errorf("a cut ledger was added up: %+v", s)
	}
}

func ExampleReader() {
	_, err := ledger.NewReader(strings.NewReader(`{"seq": 2, "kind": "start"}` + "\n")).Next()
	fmt.Println(err)
	// Output: entry 1: it is missing or moved; entry 2 stands in its place
}
