package plan

import "errors"

// Sound checks what the rest of the kernel takes for granted in a plan that
// was read from a file: that each position in it names something earlier.
func (p *Plan) Sound() error {
	unsound := errors.New("the plan does not hold together")
	sizes := make([]int, len(p.Units))
	for i, unit := range p.Units {
		earlier := func(other int) bool {
			if other < 0 || other >= i {
				return false
			}
			sizes[i] = min(sizes[i]+1+sizes[other], MaxSteps+1)
			return true
		}
		if unit == nil || unit.Fallback != nil && !earlier(*unit.Fallback) || unit.Flow != nil && !unit.Flow.sound(earlier) {
			return unsound
		}
	}
	if len(sizes) == 0 || sizes[len(sizes)-1] > MaxSteps {
		return unsound
	}
	return nil
}

func (f *Flow) sound(earlierUnit func(int) bool) bool {
	seen := map[string]bool{}
	for i, step := range f.Steps {
		ok := earlierUnit(step.Unit)
		for _, need := range step.Needs {
			ok = ok && seen[need]
		}
		for _, source := range step.Reads {
			ok = ok && source >= 0 && source < i
		}
		if gate := step.Gate; !ok || gate != nil && gate.OnFail == "goto" && (gate.Goto <= i || gate.Goto >= len(f.Steps)) {
			return false
		}
		seen[step.Name] = true
	}
	return true
}
