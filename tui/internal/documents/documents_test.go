package documents_test

import (
	"testing"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/documents"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func filled() *documents.Pane {
	pane, then := documents.New(uitest.Look(), "/shop/release.jos"), uitest.Now().Add(-2*time.Minute)
	pane.Update(feed.Documents{
		{Path: "/shop/broken.jos", Invalid: true}, {Path: "/shop/ci/check.jos", Modified: uitest.Now(), Artifact: "edited"}, {Path: "/shop/release.jos"},
	})
	pane.Update(feed.Runs{
		{ID: "run_000003", Dir: "/runs/3", Document: "/shop/release.jos", Status: kernel.Waiting},
		{ID: "run_000002", Dir: "/runs/2", Document: "/shop/ci/check.jos", Status: kernel.Done, Started: then},
		{ID: "run_000001", Dir: "/runs/1", Document: "/shop/release.jos", Status: kernel.Failed, Started: then},
	})
	return pane
}

func TestADocumentOpensIntoItsRuns(t *testing.T) {
	pane := filled()
	uitest.Frame(t, pane.View(30, 5), `
  broken.jos        ✗ invalid
  ci/check.jos      ✓ done 2m
▸ release.jos       ◆ waiting`)
	pane.Open()
	pane.Move(1)
	uitest.Frame(t, pane.View(30, 5), `
  run_…000003       ◆ waiting
▸ run_…000001     ✗ failed 2m`)
	if run := pane.Subject().Run; run != "/runs/1" {
		t.Errorf("opened, it shows %q", run)
	}
	if pane.Close(); pane.Subject().Run != "/runs/3" {
		t.Errorf("closed, it shows %q", pane.Subject().Run)
	}
}

func TestAnEditedDocumentShowsItsPlan(t *testing.T) {
	pane := filled()
	pane.SetFilter("DONE")
	if subject := pane.Subject(); subject.Document != "/shop/ci/check.jos" || subject.Run != "" {
		t.Errorf("it shows %+v", subject)
	}
}

func TestAReplayIsLabelledAndIsNoOutcome(t *testing.T) {
	pane := filled()
	pane.Update(feed.Runs{
		{ID: "run_000002", Document: "/shop/release.jos", Status: kernel.Failed, Started: uitest.Now(), ReplayOf: "run_000001"},
		{ID: "run_000001", Document: "/shop/release.jos", Status: kernel.Done, Started: uitest.Now()},
	})
	uitest.Frame(t, pane.View(36, 5)[2:], `
▸ release.jos            ✓ done <1m`)
	pane.Open()
	uitest.Frame(t, pane.View(36, 5), `
▸ replay run_…000002   ✗ failed <1m
  run_…000001            ✓ done <1m`)
}
