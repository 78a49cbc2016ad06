package gates_test

import (
	"testing"
	"time"

	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/gates"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func gate(step string, minutes time.Duration) seat.Gate {
	return seat.Gate{ID: step, Kind: seat.FlowGate, Name: "release", Step: step, Status: "waiting", Asked: uitest.Now().Add(-minutes * time.Minute)}
}

func TestAGateAnsweredElsewhereKeepsTheCursor(t *testing.T) {
	pane, east, west := gates.New(uitest.Look()), gate("east", 9), gate("west", 2)
	pane.Update(feed.Queue{Waiting: []seat.Gate{east, west}})
	pane.Update(pane.Subject())
	east.Status, east.Answered = "approved", uitest.Now()
	pane.Update(feed.Queue{Waiting: []seat.Gate{gate("older", 70), west}, Answered: []seat.Gate{east}})
	uitest.Frame(t, pane.View(40, 5), `
  ◆ release › older                  1h
▸ ✓ release › east         approved <1m
  ◆ release › west                   2m`)

	pane.Move(1)
	pane.Update(pane.Subject())
	uitest.Frame(t, pane.View(40, 5), `
  ◆ release › older                  1h
▸ ◆ release › west                   2m`)

	pane.Turn(1)
	uitest.Frame(t, pane.View(40, 5), `
▸ ✓ release › east         approved <1m`)
}

func TestAGateWithNoRunTellsItsTimeLeft(t *testing.T) {
	pane, request := gates.New(uitest.Look()), gate("grant alice close=own", 1)
	request.Kind, request.Name, request.Deadline = seat.GrantGate, "bot", uitest.Now().Add(45*time.Second)
	pane.Update(feed.Queue{Waiting: []seat.Gate{request}})
	uitest.Frame(t, pane.View(44, 5), `
▸ ◆ bot: grant alice close=own     45s left`)
	if !pane.CountsDown() || !pane.Subject().IsRequest() {
		t.Errorf("counts down: %v, subject: %+v", pane.CountsDown(), pane.Subject())
	}
}

func TestJumpGoesFromTheOldestRound(t *testing.T) {
	pane := gates.New(uitest.Look())
	pane.Update(feed.Queue{Waiting: []seat.Gate{gate("east", 9), gate("west", 2)}})
	pane.Turn(1)
	for _, want := range []string{"east", "west", "east"} {
		pane.Jump()
		if pane.Update(pane.Subject()); pane.ID() != want {
			t.Errorf("jumped to %q, want %q", pane.ID(), want)
		}
	}
}
