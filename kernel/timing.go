package kernel

import (
	"time"

	"github.com/jos-workstation/jos/kernel/internal/progress"
	"github.com/jos-workstation/jos/kernel/ledger"
)

// Span is the time in which one attempt's process ran.
type Span struct {
	Start, End time.Time
	Failed     bool
}

// Spans lists the step's attempts in order. One that still runs ends at now. A flow has none.
func (s Step) Spans(now time.Time) []Span {
	if s.Flow {
		return nil
	}
	var spans []Span
	for _, receipt := range s.Receipts {
		if end, err := time.Parse(ledger.TimeLayout, receipt.TS); err == nil {
			spans = append(spans, Span{end.Add(-time.Duration(receipt.DurationMS) * time.Millisecond), end, !receipt.OK})
		}
		if receipt.Then == progress.ThenFallback {
			return spans // the time from here on is the fallback's
		}
	}
	if !s.since.IsZero() {
		spans = append(spans, Span{Start: s.since, End: s.since.Add(max(now.Sub(s.since), 0))})
	}
	return spans
}

// Holdup is a step, or the gate after one, that another waits for.
type Holdup struct {
	Step int
	Gate bool
}

// Holdups lists what keeps a pending step from starting: unfinished steps of its flow, or else
// the first gate before it that is still shut, or else what holds up the flow itself.
func (s State) Holdups(index int) []Holdup {
	step := &s.Steps[index]
	if step.Status != StepPending || step.Parent < 0 || step.Fallback {
		return nil
	}
	var holdups []Holdup
	for _, before := range step.After {
		if earlier := &s.Steps[before]; unfinished(earlier.Status) {
			holdups = append(holdups, Holdup{before, earlier.Gate.Status == StepWaiting})
		}
	}
	if holdups != nil {
		return holdups
	}
	for before := step.Parent + 1; before < index; before++ {
		if earlier := &s.Steps[before]; earlier.Parent == step.Parent && unfinished(earlier.Gate.Status) {
			return []Holdup{{before, true}}
		}
	}
	return s.Holdups(step.Parent)
}

func unfinished(status StepStatus) bool {
	return status == StepPending || status == StepRunning || status == StepWaiting || status == StepInterrupted
}
