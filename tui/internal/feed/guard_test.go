package feed

import (
	"strconv"
	"testing"
	"time"

	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func TestAFloodLeavesTheNotableAndAnAnswerOneRow(t *testing.T) {
	waiting := uitest.Decisions()[0]
	approved := waiting
	approved.Outcome, approved.At = "approved", waiting.At.Add(time.Second)
	flood := make([]seat.Decision, 2*mostDecisions)
	for i := range flood {
		flood[i].ID, flood[i].At = strconv.Itoa(i), approved.At.Add(time.Duration(i+1))
	}
	// Reading the log can end after the answer has come.
	guard := Guard{}.with([]seat.Decision{approved}).with(flood).with([]seat.Decision{waiting})
	if len(guard.All) != mostDecisions || guard.All[0] != flood[len(flood)-1] || len(guard.Notable) != 1 || guard.Notable[0] != approved {
		t.Errorf("%d in all, from %s; notable: %+v", len(guard.All), guard.All[0].ID, guard.Notable)
	}
}
