package tour

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/ui"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func TestOnlyItsOwnRunMovesTheTour(t *testing.T) {
	started := ui.Started{Document: Document("/shop"), Run: "/runs/1"}
	failed := feed.Runs{{Dir: "/runs/1", Status: kernel.Failed}}
	for _, c := range []struct {
		name, want string
		messages   []tea.Msg
	}{
		{"another document", "<run>", []tea.Msg{ui.Started{Document: "/shop/other.jos", Run: "/runs/2"}}},
		{"another's gate", "steps live", []tea.Msg{started, feed.Queue{Waiting: []seat.Gate{{RunDir: "/runs/2"}}}}},
		{"its gate", "<approve>", []tea.Msg{started, feed.Queue{Waiting: []seat.Gate{{RunDir: "/runs/1"}}}}},
		{"a failure", "<run>", []tea.Msg{started, failed}},
		{"a rejection, heard of late", "<file>", []tea.Msg{started, failed, feed.Queue{Answered: []seat.Gate{{RunDir: "/runs/1", Status: "rejected"}}}}},
		{"a verdict out of turn", "<run>", []tea.Msg{feed.Guard{All: []seat.Decision{{ID: "1", Seat: Agent}}}}},
	} {
		tour := New("/shop")
		tour.Update(Begun{})
		for _, msg := range c.messages {
			tour.Update(msg)
		}
		if line := tour.Line(uitest.Look(), func(action string) string { return "<" + action + ">" }); !strings.Contains(line, c.want) {
			t.Errorf("after %s it says: %s", c.name, line)
		}
	}
}
