package kernel_test

import (
	"slices"
	"testing"
	"time"

	"github.com/jos-workstation/jos/kernel"
)

func TestSpansEndWhereAFallbackTakesOver(t *testing.T) {
	step := kernel.Step{Receipts: []*kernel.Receipt{
		{TS: "2026-03-01T12:00:02.000Z", DurationMS: 2000, Then: "retry"},
		{TS: "2026-03-01T12:00:05.000Z", DurationMS: 1000, Then: "fallback"},
		{TS: "2026-03-01T12:00:09.000Z", DurationMS: 7000, OK: true},
	}}
	at := func(second int) time.Time { return time.Date(2026, 3, 1, 12, 0, second, 0, time.UTC) }
	want := []kernel.Span{{Start: at(0), End: at(2), Failed: true}, {Start: at(4), End: at(5), Failed: true}}
	if got := step.Spans(at(30)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHoldups(t *testing.T) {
	state := kernel.State{Steps: []kernel.Step{
		{Parent: -1, Status: kernel.StepRunning},
		{Status: kernel.StepOK},
		{Status: kernel.StepRunning},
		{Status: kernel.StepPending, After: []int{1, 2}, Gate: kernel.StepGate{Status: kernel.StepPending}},
		{Status: kernel.StepPending, After: []int{1}, Flow: true},
		{Parent: 4, Status: kernel.StepPending},
	}}
	for index, want := range [][]kernel.Holdup{nil, nil, nil, {{Step: 2}}, {{Step: 3, Gate: true}}, {{Step: 3, Gate: true}}} {
		if got := state.Holdups(index); !slices.Equal(got, want) {
			t.Errorf("step %d waits for %v, want %v", index, got, want)
		}
	}
}
