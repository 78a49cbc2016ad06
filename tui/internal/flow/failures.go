package flow

import (
	"cmp"
	"slices"

	"github.com/jos-workstation/jos/kernel"
)

// failures lists where things went wrong, earliest first. A flow counts only if none of its steps is to blame.
func (p *Pane) failures() []node {
	steps := p.scene.State.Steps
	var found []node
	excused := map[int]bool{}
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		own := p.status(node{step: i})
		switch {
		case (own == kernel.StepFailed || own == kernel.StepContinued) && (!excused[i] || !step.Flow):
			found = append(found, node{step: i})
		case step.Gate.Status == kernel.StepFailed:
			found = append(found, node{step: i, gate: true})
		case !excused[i]:
			continue
		}
		excused[step.Parent] = true
	}
	ended := func(n node) string {
		if receipt := steps[n.step].Receipt; receipt != nil {
			return receipt.TS // these times sort as text
		}
		return ""
	}
	slices.SortFunc(found, func(a, b node) int { return cmp.Or(cmp.Compare(ended(a), ended(b)), a.step-b.step) })
	return found
}

// HasFailure reports whether a step or a gate has failed.
func (p *Pane) HasFailure() bool { return len(p.failed) > 0 }

// GoToFailure selects the first failure or, from one that it selected, the next, wherever that is hidden.
func (p *Pane) GoToFailure() {
	next := 0
	if r, ok := p.Selected(); ok && p.byHand {
		next = (slices.Index(p.failed, r.node) + 1) % len(p.failed)
	}
	failure, steps := p.failed[next], p.scene.State.Steps
	for outer := steps[failure.step].Parent; outer >= 0; outer = steps[outer].Parent {
		delete(p.folded, outer)
	}
	p.SetFilter("")
	p.layOut()
	p.Select(failure.id())
}
