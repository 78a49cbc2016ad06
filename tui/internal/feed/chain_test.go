package feed

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jos-workstation/jos/kernel/ledger"
)

func TestAChainIsCheckedOnceUnlessItsFileIsRewritten(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	writer, err := ledger.Create(dir, "run_1")
	must(err)
	t.Cleanup(func() { must(writer.Close()) })
	var c chain
	var first *ledger.Reader
	for i, step := range []string{"lint", "test", "pack"} {
		writer.Append("start", time.Unix(0, 0), []byte(`{"step":"`+step+`"}`))
		must(writer.Flush())
		read := c.look(dir)
		if i == 0 {
			first = c.reader
		}
		if read.Err != nil || len(read.Entries) != i+1 || read.Entries[i].Step != step || c.reader != first {
			t.Fatalf("after %s: %+v, read from the start again: %v", step, read, c.reader != first)
		}
	}

	path := filepath.Join(dir, ledger.FileName)
	text, err := os.ReadFile(path)
	must(err)
	must(os.WriteFile(path, bytes.Replace(text, []byte("test"), []byte("rest"), 1), 0o600))
	must(os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
	var broken *ledger.Break
	if read := c.look(dir); !errors.As(read.Err, &broken) || broken.Seq != 2 || len(read.Entries) != 1 {
		t.Errorf("with entry 2 changed: %+v", read)
	}
}
