package feed

import (
	"context"
	"slices"
	"time"

	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

const (
	mostDecisions = 1000
	// notableDays bounds the search for notable decisions, which may be few in a huge log.
	notableDays = 30
	// gathering makes one frame of a burst of decisions.
	gathering = 100 * time.Millisecond
)

// Guard is the guard's latest decisions, newest first, and how it stands.
type Guard struct {
	// Notable reaches further back than All, so that no flood of harmless commands pushes a denial out.
	All, Notable []seat.Decision
	// Reading is set until the log has been read as far back as it will be.
	Reading     bool
	Observing   bool
	PausedUntil time.Time
	// Err is why the log is not being followed; the rest is then as last seen.
	Err error
}

// with takes in decisions of any age, in any order.
func (g Guard) with(decisions []seat.Decision) Guard {
	g.All, g.Notable = latest(decisions, g.All, seat.DecisionFilter{}), latest(decisions, g.Notable, seat.DecisionFilter{Notable: true})
	return g
}

// latest has each decision once, as it last stood.
func latest(added, known []seat.Decision, filter seat.DecisionFilter) []seat.Decision {
	all := slices.DeleteFunc(slices.Concat(added, known), func(d seat.Decision) bool { return !filter.Matches(d) })
	slices.SortStableFunc(all, func(a, b seat.Decision) int { return b.At.Compare(a.At) })
	seen := make(map[string]bool, len(all))
	all = slices.DeleteFunc(all, func(d seat.Decision) bool {
		again := seen[d.ID]
		seen[d.ID] = true
		return again
	})
	return slices.Clone(all[:min(len(all), mostDecisions)])
}

func (f *Feeds) guard(ctx context.Context) {
	var last Guard
	for retry := time.Duration(0); ctx.Err() == nil; rest(ctx, retry) {
		began := time.Now()
		if last = f.followGuard(ctx, last); ctx.Err() != nil {
			return
		}
		if f.send(last); time.Since(began) > time.Minute {
			retry = 0
		}
		retry = longer(retry)
	}
}

// followGuard sends a [Guard] whenever it changes, and returns the last, with the error that ended that.
func (f *Feeds) followGuard(ctx context.Context, last Guard) Guard {
	added, earlier, ended := make(chan []seat.Decision), make(chan excerpt, 2), make(chan error)
	go func() { ended <- f.seat.Guard.Follow(ctx, func(decisions []seat.Decision) { added <- decisions }) }()
	var gathered []seat.Decision
	var due <-chan time.Time
	for watching, doubtful := false, false; ; {
		select {
		case last.Err = <-ended:
			return last
		case decisions := <-added:
			if !watching {
				go f.readLog(earlier) // not waited for, so that no size of log holds up quitting
				if last.Err != nil {
					f.presence.renew()
					f.send(ui.Notice{Text: "The guard's log is followed again"})
				}
				watching, last = true, Guard{Reading: true}
				continue
			}
			slices.Reverse(decisions)
			gathered, doubtful = append(decisions, gathered...), doubtful || len(decisions) == 0
		case read := <-earlier:
			last.Reading = read.more
			if gathered = append(gathered, read.decisions...); read.err != nil {
				f.send(ui.Notice{Err: read.err})
			}
		case <-after(sooner(0, last.PausedUntil, f.seat.Env.Clock())):
		case <-due:
			// A change that adds no line may be the folder's removal, which is not reported while a file in it is open.
			if doubtful {
				f.presence.renew()
			}
			last = last.with(gathered)
			last.Observing, last.PausedUntil = f.seat.Guard.Mode()
			f.send(last)
			gathered, due, doubtful = nil, nil, false
			continue
		}
		if due == nil {
			due = time.After(gathering)
		}
	}
}

type excerpt struct {
	decisions []seat.Decision
	more      bool
	err       error
}

// readLog reads the end of the log, and then, if there is more of it, what is notable before that.
func (f *Feeds) readLog(into chan<- excerpt) {
	recent, err := f.seat.Guard.Log(seat.DecisionFilter{}, mostDecisions)
	more := len(recent) == mostDecisions
	if into <- (excerpt{recent, more, err}); more {
		notable, err := f.seat.Guard.Log(seat.DecisionFilter{Notable: true, Since: f.seat.Env.Clock().AddDate(0, 0, -notableDays)}, mostDecisions)
		into <- excerpt{notable, false, err}
	}
}
