package feed

import (
	"slices"
	"time"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/seat"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// AnyStep in a [Want] leaves the choice to the feed, which goes where things happen.
const AnyStep = -1

// Want is what the screen needs to see.
type Want struct {
	ui.Subject
	Step   int
	Ledger bool
}

// Scene is a subject at one moment.
type Scene struct {
	// Subject is as it was asked for. State may be of a run that has resumed that one.
	Subject ui.Subject
	// State has no steps if Err is set, and no ID if it is only a plan.
	State kernel.State
	Err   error
	// Validation is there for a document that is shown without a run.
	Validation kernel.Validation
	Source     string
	// Gates is those at which the run waits.
	Gates []kernel.Gate
	// Replayed is the findings of a replay that has ended, unless NotCompared says why there are none.
	Replayed    *kernel.Replayed
	NotCompared error
	// Tails is the last line of each running step, by index, as it was printed.
	Tails map[int]string

	// Step is the one that Output and Evidence are of.
	Step   int
	Output Output
	// Evidence is set while that step waits at its gate, and for a gate with no run.
	Evidence *seat.Evidence
	Ledger   *Ledger

	// Ticket is set if the subject is one.
	Ticket *seat.Dossier
	// Unread says why a ticket, or a gate with no run, could not be read.
	Unread error
}

// Runless reports whether the subject is a ticket, a decision or a gate with no run to draw.
func (s Scene) Runless() bool {
	return s.Subject.IsRecord() && len(s.State.Steps) == 0 || s.Subject.IsRequest()
}

// Finding is what the replay on screen found for a step, if anything.
func (s Scene) Finding(step kernel.Step) (kernel.Comparison, bool) {
	if s.Replayed != nil {
		for _, found := range s.Replayed.Steps {
			if found.Step == step.Path && !step.Flow {
				return found, true
			}
		}
	}
	return kernel.Comparison{}, false
}

// Output is the end of what a step has printed.
type Output struct {
	Stdout, Stderr string
	Omitted        int64
	// Err says that it cannot be read, or is not what its receipt hashed.
	Err error
}

// Ledger is the last entries of one, as far as its chain holds.
type Ledger struct {
	Entries []Entry
	// Err is where the chain breaks, or why it cannot be read.
	Err error
}

// Entry is a ledger entry in short.
type Entry struct {
	Seq              int
	At               time.Time
	Kind, Step, Hash string
}

// liveliest is the step that most deserves a look. It stays on a running one until that ends.
func liveliest(state kernel.State, gate string, current int) int {
	if state.ReplayOf != "" && !state.Alive {
		return 0 // the document's own row has the findings
	}
	steps := state.Steps
	is := func(status kernel.StepStatus) func(kernel.Step) bool {
		return func(step kernel.Step) bool { return step.Status == status && !step.Flow }
	}
	for _, deserves := range []func(kernel.Step) bool{
		func(step kernel.Step) bool { return step.Gate.Status == kernel.StepWaiting && step.Gate.ID == gate },
		func(step kernel.Step) bool { return step.Gate.Status == kernel.StepWaiting },
		func(step kernel.Step) bool { return step.Index == current && is(kernel.StepRunning)(step) },
		is(kernel.StepRunning), is(kernel.StepFailed), is(kernel.StepInterrupted), is(kernel.StepCancelled),
	} {
		if index := slices.IndexFunc(steps, deserves); index >= 0 {
			return index
		}
	}
	latest, ended := 0, ""
	for i, step := range steps {
		if !step.Flow && step.Receipt != nil && step.Receipt.TS >= ended { // these times sort as text
			latest, ended = i, step.Receipt.TS
		}
	}
	return latest
}
