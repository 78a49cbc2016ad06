package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/themes"
	"github.com/jos-workstation/jos/tui/internal/dialog"
	"github.com/jos-workstation/jos/tui/internal/feed"
	"github.com/jos-workstation/jos/tui/internal/uitest"
)

func commandGate(id string) seat.Gate {
	return seat.Gate{
		ID: id, Kind: seat.CommandGate, Status: "waiting", Name: "claude", Step: "git push --force origin main",
		Asked: uitest.Now(), Deadline: uitest.Now().Add(59 * time.Minute),
	}
}

// withDecisions is a screen on which keys have selected a decision, and its scene has come.
func withDecisions(t *testing.T, options themes.Options, keys string) *model {
	m := blank(t, options)
	m.Update(feed.Documents{})
	m.Update(feed.Board{})
	m.Update(feed.Queue{Waiting: []seat.Gate{commandGate("push")}})
	m.Update(feed.Guard{Notable: uitest.Decisions(), PausedUntil: uitest.Now().Add(time.Hour)})
	press(m, keys)
	m.Update(feed.Scene{Subject: m.subject})
	return m
}

func TestPolicyFrames(t *testing.T) {
	golden(t, "policy", press(withDecisions(t, themes.Options{}, "4"), ""))
	golden(t, "rewrite", press(withDecisions(t, themes.Options{ASCII: true}, "4 j j"), ""))
}

func TestEverySizeIsFilledWithDecisions(t *testing.T) {
	for _, keys := range []string{"j", "z", "T", "L", "/ z z"} {
		m := withDecisions(t, themes.Options{Color: true}, "4")
		press(m, keys)
		fillsEverySize(t, m, keys)
	}
}

func TestWhatCanBeAllowed(t *testing.T) {
	for keys, want := range map[string]string{"4": "yR", "4 j j": "", "4 j j j": "R", "4 j j j j": "", "4 G": ""} {
		m, offered := withDecisions(t, themes.Options{}, keys+" A"), ""
		if question, ok := m.dialog.(*dialog.Dialog); ok {
			for _, choice := range question.Load().Choices {
				offered += choice.Key
			}
		}
		if offered != want {
			t.Errorf("after %q it offers %q, want %q", keys, offered, want)
		}
	}
}

func TestOnlyACommandThatCannotBeMistakenIsAnsweredFromAnywhere(t *testing.T) {
	for keys, want := range map[string]bool{"": true, "3": true, "4": true, "4 j": false, "z": false, "2 ]": false} {
		if _, got := withDecisions(t, themes.Options{}, keys).gateOnScreen(); got != want {
			t.Errorf("after %q it is answered: %v", keys, got)
		}
	}
	m := withDecisions(t, themes.Options{}, "")
	m.Update(feed.Queue{Waiting: []seat.Gate{commandGate("push"), commandGate("other")}})
	if screen := press(m, "a"); m.dialog != nil {
		t.Errorf("it picks one of two:\n%s", screen)
	}

	m = atAGate(t, themes.Options{})
	passed := m.flow.Scene()
	passed.Gates, passed.State.Steps[1].Gate.Status = nil, kernel.StepOK
	m.Update(passed)
	m.Update(feed.Queue{Waiting: []seat.Gate{commandGate("push")}})
	if screen := press(m, "a"); m.dialog != nil {
		t.Errorf("a key for the run's gate went to the command:\n%s", screen)
	}
}

func TestACommandsGateTicksSlowlyAndDecisionsNotAtAll(t *testing.T) {
	if m := withDecisions(t, themes.Options{}, "4"); m.tick < 30*time.Second {
		t.Errorf("a redraw is due in %v", m.tick)
	}
	m := blank(t, themes.Options{})
	m.Update(feed.Guard{Notable: uitest.Decisions(), Observing: true})
	if screen := press(m, "4"); m.tick != 0 || !strings.Contains(screen, "guard observing") {
		t.Errorf("a redraw is due in %v:\n%s", m.tick, screen)
	}
}
