package tui

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func (term *terminal) expectNo(text string) *terminal {
	term.t.Helper()
	return term.until(func(screen string) string {
		if strings.Contains(screen, text) {
			return text + " is still on screen"
		}
		return ""
	})
}

func TestAKilledKeeperIsToldAndTheGateCanStillBeAnswered(t *testing.T) {
	d := withRelease(t)
	screen := d.open("tui").expect("release.jos plan").press("r").expect("1 waiting for you", "a approve")
	if !d.killKeeper() {
		t.Fatal("there was no keeper")
	}
	screen.expect("keeper stopped", "1 waiting for you")
	d.output(d.command("file", "Filed afterwards"))
	screen.expect("1 ready").press("ay").expect("✓ done", "Nothing waits").press("q").exits(0)
	d.published(true)
}

func TestTicketsAreFollowedIntoAStoreThatStartsOver(t *testing.T) {
	d := repository(t)
	for range 3 {
		d.output(d.command("file", "Old"))
	}
	screen := d.open("tui").expect("3 ready")
	d.must(os.Rename(filepath.Join(d.home, "store"), filepath.Join(d.home, "store.old")))
	screen.expectNo("3 ready")
	d.output(d.command("file", "Fresh"))
	screen.expect("1 ready", "Fresh").press("q").exits(0)
}

func TestDeletedRunsLeaveTheLists(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only here is the folder of all runs watched")
	}
	d := withRelease(t)
	d.write("another.jos", release("other"))
	d.jos("run release.jos", 1, "waiting")
	screen := d.open("tui").expect("1 waiting for you", "◆ waiting")
	runs, _ := filepath.Glob(filepath.Join(d.home, "runs", "run_*"))
	d.must(os.RemoveAll(runs[0]))
	screen.expect("was deleted", "Nothing waits").expectNo("◆ waiting")
	d.jos("run release.jos", 1, "waiting")
	screen.expect("1 waiting for you", "◆ waiting")
	d.must(os.RemoveAll(filepath.Join(d.home, "runs")))
	screen.expect("Nothing waits").expectNo("◆ waiting")
	d.jos("run release.jos", 1, "waiting")
	screen.expect("1 waiting for you", "◆ waiting").press("q").exits(0)
}

func TestDocumentsComeBackWithTheirFolder(t *testing.T) {
	d := withRelease(t)
	screen := d.open("tui").expect("release.jos plan")
	d.write("release.jos", "{")
	screen.expect("✗ invalid")
	d.write("release.jos", release("published"))
	screen.expectNo("✗ invalid")
	d.must(os.RemoveAll(d.dir))
	screen.expect("The folder has gone")
	d.must(os.Mkdir(d.dir, 0o700))
	d.write("again.jos", release("published"))
	screen.expect("again.jos plan").press("q").exits(0)
}
