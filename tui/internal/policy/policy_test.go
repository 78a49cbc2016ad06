package policy_test

import (
	"testing"

	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/policy"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func paneOf(decisions []seat.Decision) *policy.Pane {
	pane := policy.New(uitest.Look())
	pane.Update(feed.Guard{Notable: decisions})
	return pane
}

func TestRowsFitTheirWidth(t *testing.T) {
	pane := paneOf(uitest.Decisions())
	uitest.Frame(t, pane.View(46, 9), `
▸ ◆ ask   claude git push --force or… waiting
  ✗ deny  codex sudo id \x1b[2J\u202e
  › rewrite codex pytest
  ◆ ask   codex read .env            prompted
  ✗ deny  ada touch forbidden
  ▲ FAULT gemini not JSON             allowed`)
	uitest.Frame(t, pane.View(90, 1), `
▸ Mar 1 12:00 ◆ ask   claude git push --force origin main          git-force-push waiting`)
	uitest.Frame(t, pane.View(28, 4), `
▸ ◆ ask claude      waiting
    git push --force origin…
  ✗ deny codex
    sudo id \x1b[2J\u202e`)
	if pane.Click(0, 3); pane.ID() != "b" || pane.Remark(30) != "1 unjudged" {
		t.Errorf("a click selected %q, and the remark is %q", pane.ID(), pane.Remark(30))
	}
}

func TestFilters(t *testing.T) {
	for filter, want := range map[string]string{"codex ask": "read .env", "kernel": "touch forbidden", "uv": "pytest", "ORIGIN": "git push --force origin main"} {
		pane := paneOf(uitest.Decisions())
		pane.SetFilter(filter)
		if got, _ := pane.Copy(); got != want || pane.Len() != 1 {
			t.Errorf("%s leaves %d rows, from %q", filter, pane.Len(), got)
		}
	}
}

func TestTheCursorFollowsTheNewestUnlessItIsBeingRead(t *testing.T) {
	all := uitest.Decisions()
	pane := paneOf(all[3:])
	if pane.Update(feed.Guard{Notable: all[2:]}); pane.ID() != "c" {
		t.Errorf("unread, it is on %q", pane.ID())
	}
	pane.Update(pane.Subject())
	pane.Update(feed.Guard{Notable: all[:2]})
	if pane.View(46, 1); pane.ID() != "c" || pane.Remark(30) != "2 newer" {
		t.Errorf("pushed out of the list, it is on %q, and the remark is %q", pane.ID(), pane.Remark(30))
	}
}

func TestAnAnswerAfterTheHookHasGivenUpShows(t *testing.T) {
	late := uitest.Decisions()[:1]
	late[0].Outcome = "unanswered"
	pane := paneOf(late)
	pane.Update(feed.Queue{Answered: []seat.Gate{{ID: "push", Status: "rejected", By: "ada"}}})
	if d := pane.Subject().Decision; d.Outcome != "rejected" || d.By != "ada" {
		t.Errorf("it is %s by %q", d.Outcome, d.By)
	}
}
