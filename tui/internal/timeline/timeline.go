// Package timeline sets the steps of a run on a time axis, and finds the chain
// of them that decided how long it took.
package timeline

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/jos-workstation/jos/kernel"
)

// Timeline is a run's bars. Its axis leaves out the time in which no process
// ran, or an hour at a gate would squeeze every step into one cell.
type Timeline struct {
	// Bars has one for each step, by index.
	Bars   []Bar
	Length time.Duration
}

// Bar is the attempts of a step. That of a flow is one piece, from its first step to its last.
type Bar struct {
	Pieces []Piece
	// Critical marks the step that ended last, and in turn the last that each such step waited for.
	Critical bool
}

// Piece is a stretch of the axis.
type Piece struct {
	From, To time.Duration
	Failed   bool
}

// New lays out steps as they stand at now.
func New(steps []kernel.Step, now time.Time) Timeline {
	spans := make([][]kernel.Span, len(steps))
	for i := range steps {
		spans[i] = steps[i].Spans(now)
	}
	axis, line := newAxis(slices.Concat(spans...)), Timeline{Bars: make([]Bar, len(steps))}
	// whole covers a step and all that is under it, which comes later in the plan.
	whole := make([]*Piece, len(steps))
	for i := len(steps) - 1; i >= 0; i-- {
		bar := &line.Bars[i]
		for _, span := range spans[i] {
			piece := Piece{axis.place(span.Start), axis.place(span.End), span.Failed}
			bar.Pieces, whole[i] = append(bar.Pieces, piece), cover(whole[i], piece)
		}
		if whole[i] == nil {
			continue
		}
		if steps[i].Flow {
			bar.Pieces = []Piece{*whole[i]}
		}
		if parent := steps[i].Parent; parent >= 0 {
			whole[parent] = cover(whole[parent], *whole[i])
		} else {
			line.Length, bar.Critical = whole[i].To, true
		}
	}
	line.markCritical(steps, whole)
	return line
}

func cover(sofar *Piece, more Piece) *Piece {
	if sofar == nil {
		return &Piece{From: more.From, To: more.To}
	}
	sofar.From, sofar.To = min(sofar.From, more.From), max(sofar.To, more.To)
	return sofar
}

func (t Timeline) markCritical(steps []kernel.Step, whole []*Piece) {
	// latest is the one of two that ended last. Of two at once it is the later in the plan, which may follow the other.
	latest := func(a, b int) int {
		if b < 0 || whole[b] == nil || a >= 0 && cmp.Or(cmp.Compare(whole[a].To, whole[b].To), a-b) > 0 {
			return a
		}
		return b
	}
	// For each step: the last of its own steps, the last of those with a gate, and the last that it waited for.
	none := slices.Repeat([]int{-1}, len(steps))
	last, gated, awaited := none, slices.Clone(none), slices.Clone(none)
	for i := 1; i < len(steps); i++ {
		step := &steps[i]
		if awaited[i] = gated[step.Parent]; step.Fallback {
			awaited[i] = last[step.Parent]
		}
		for _, before := range step.After {
			awaited[i] = latest(awaited[i], before)
		}
		if last[step.Parent] = latest(last[step.Parent], i); step.Gate.Status != "" {
			gated[step.Parent] = latest(gated[step.Parent], i)
		}
	}
	for i := range steps {
		for on := last[i]; t.Bars[i].Critical && on >= 0; on = awaited[on] {
			t.Bars[on].Critical = true
		}
	}
}

// axis is the stretches in which something ran, in order.
type axis []stretch

type stretch struct {
	start, end time.Time
	place      time.Duration
}

func newAxis(spans []kernel.Span) axis {
	slices.SortFunc(spans, func(a, b kernel.Span) int { return a.Start.Compare(b.Start) })
	var a axis
	for _, span := range spans {
		switch last := len(a) - 1; {
		case last < 0:
			a = axis{{span.Start, span.End, 0}}
		case span.Start.After(a[last].end):
			a = append(a, stretch{span.Start, span.End, a.place(a[last].end)})
		case span.End.After(a[last].end):
			a[last].end = span.End
		}
	}
	return a
}

func (a axis) place(at time.Time) time.Duration {
	within := a[max(sort.Search(len(a), func(i int) bool { return a[i].start.After(at) })-1, 0)]
	return within.place + at.Sub(within.start)
}
