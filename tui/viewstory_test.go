package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/tui/internal/uitest"
)

// withTwoRuns is a desk with a flow that passed once, and then failed for want of a file.
func withTwoRuns(t *testing.T) (d desk, latest string) {
	t.Parallel()
	d = newDesk(t)
	d.write("check.jos", uitest.Flow("check", `"read": {"run": ["cat", "notes"]}, "tell": {"needs": ["read"], "run": ["true"]}`, `"steps": ["read", "tell"]`))
	d.write("notes", "all is well\n")
	d.jos("run check.jos", 0, "done")
	d.must(os.Remove(filepath.Join(d.dir, "notes")))
	d.jos("run check.jos", 1, "failed")
	runs, err := filepath.Glob(filepath.Join(d.home, "runs", "run_*"))
	d.must(err)
	return d, runs[1]
}

func TestAFailureIsFoundSearchedAndCompared(t *testing.T) {
	d, _ := withTwoRuns(t)
	term := d.open("tui").expect("needs read")
	term.press("Fj").expect("skipped: needs read, which failed")
	term.press("b").expect("critical path", "×")
	term.press("F6").expect("$ cat notes")
	term.press("/NOTES\r").expect("1 of 2").press("n").expect("2 of 2")
	term.press("1\r").expect("2 runs").press("=j=").expect("now failed, other output", "now skipped")
}

func TestTheScreenOutlivesWhatItShows(t *testing.T) {
	d, latest := withTwoRuns(t)
	term := d.open("tui").expect("needs read")
	term.press("]]").expect("The chain holds")

	ledger := filepath.Join(latest, "ledger.jsonl")
	entries, err := os.ReadFile(ledger)
	d.must(err)
	d.must(os.WriteFile(ledger, []byte(strings.Replace(string(entries), `"kind":"start"`, `"kind":"begin"`, 1)), 0o600))
	term.expect("3 is the first bad entry")

	d.must(os.RemoveAll(latest))
	term.expect("was deleted", "✓ done")

	source, err := os.ReadFile(filepath.Join(d.dir, "check.jos"))
	d.must(err)
	d.write("check.jos", string(source[:40]))
	term.expect("check.jos is no longer valid", "✗ invalid")
	d.write("check.jos", string(source))
	term.expect("valid again", "✓ done")
}
