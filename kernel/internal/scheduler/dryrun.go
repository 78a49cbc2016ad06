package scheduler

import (
	"slices"
	"strings"
	"time"

	"github.com/jos-workstation/jos/kernel/internal/binding"
	"github.com/jos-workstation/jos/kernel/internal/capability"
	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/progress"
	"github.com/jos-workstation/jos/kernel/internal/record"
)

// Rehearsal is one step as it would run, or why it would not.
type Rehearsal struct {
	Step *progress.Step
	// Bound is nil for a step that could not be given its values.
	Bound   *binding.Bound
	Limits  capability.Limits
	Refusal *fault.Error
	// Served says that a crystal would stand in; if one could and none does, Unserved says why.
	Served   bool
	Unserved string
}

// Rehearse checks every step of a run as far as that is possible before any
// has run. It starts nothing and writes nothing.
func Rehearse(run *record.Run, now time.Time) []Rehearsal {
	binder := binding.Ahead(run)
	all := make([]Rehearsal, len(run.State.Steps))
	admitted := capability.Admit("", "", nil, capability.Limits{}, now)
	checked := map[int]*Rehearsal{}
	for i, step := range run.State.Steps {
		r := &all[i]
		// Occurrences of one step come out alike, and there may be thousands.
		if first := checked[step.Entry.Unit]; step.Entry.Occurrence > 1 && len(run.State.Plan.Crystals) == 0 && first != nil && first.Step.Parent == step.Parent && first.Step.Entry.Name == step.Entry.Name {
			*r = *first
			r.Step = step
			continue
		}
		checked[step.Entry.Unit], r.Step = r, step
		if r.Bound, r.Refusal = binder.Bind(step); r.Refusal != nil {
			continue
		}
		r.Limits = budget(run.State.Plan, step, r.Bound)
		if step.Entry.With != nil {
			_, r.Refusal = binder.Input(step)
		}
		if step.Unit.Flow != nil || r.Refusal != nil {
			continue
		}
		p := run.State.Plan
		unservable := Servable(p, r.Bound, p.Crystallized)
		servable := unservable == nil && p.Scope != "" && (step.Parent == nil || step.Parent.Fallback != step)
		if servable {
			r.Unserved = "its input comes from a step that runs"
		} else if p.Crystallized && unservable != nil {
			r.Unserved = unservable.Error()
		}
		if r.Bound.Guessed {
			continue
		}
		granted := *admitted
		granted.Object.Artifact, granted.Budget = r.Bound.Artifact, r.Limits
		granted.Permissions = admitted.Permissions.Narrow(r.Bound.Effective.Permissions)
		var dir string
		if dir, r.Refusal = checkLaunch(step, r.Bound, &granted, now); servable && r.Refusal == nil {
			r.lookForCrystal(feeder{run, binder, now, func(storageRead) {}}, &granted, dir)
		}
		if r.Refusal != nil && i > 1 && strings.HasSuffix(r.Refusal.Reason, errNoFolder) {
			r.Refusal = nil
		}
	}
	return all
}

func (r *Rehearsal) lookForCrystal(source feeder, granted *capability.Capability, dir string) {
	p := source.run.State.Plan
	source.binder.Guessed()
	stdin, refusal := source.stdin(r.Step, r.Bound, granted, dir)
	if refusal != nil || source.binder.Guessed() {
		return
	}
	crystal, err := findCrystal(p, crystalKey(p, r.Bound.Artifact, stdin), r.Bound, r.Limits, dir, source.now)
	if err != nil {
		r.Unserved = err.Error()
		return
	}
	r.Served, r.Unserved = true, ""
	source.binder.Assume(r.Step, string(crystal.stdout))
}

// LacksInput reports whether the step is refused only because the run has no input.
func (r Rehearsal) LacksInput() bool {
	return len(r.Refusal.Problems) > 0 && !slices.ContainsFunc(r.Refusal.Problems, func(p fault.Problem) bool {
		return !strings.Contains(p.Message, "{{ input") && !strings.Contains(p.Message, "{{ last")
	})
}
