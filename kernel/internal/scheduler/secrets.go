package scheduler

import (
	"slices"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/plan"
	"github.com/jos-workstation/jos/kernel/internal/progress"
	"github.com/jos-workstation/jos/sandbox"
)

// secretRead is the body of a secret_read entry: that a value was given, never the value.
type secretRead struct {
	Step string `json:"step"`
	Ref  string `json:"ref"`
}

// secretsOf names the plan's secrets that a step declares and is meant to get.
func secretsOf(p *plan.Plan, step *progress.Step) []string {
	var names []string
	for _, secret := range p.Secrets {
		meant := secret.Step == "" || strings.HasPrefix(step.Path+"/", plainPath(secret.Step)+"/")
		if meant && step.Unit.Flow == nil && slices.Contains(step.Unit.Variables(), secret.Name) && !slices.Contains(names, secret.Name) {
			names = append(names, secret.Name)
		}
	}
	return names
}

// CheckSecrets refuses a secret that would reach no step.
func CheckSecrets(p *plan.Plan) error {
	if len(p.Secrets) == 0 || p.Refusal != nil {
		return nil
	}
	steps := progress.New(p).Steps
	for _, secret := range p.Secrets {
		alone := plan.Plan{Secrets: []plan.Secret{secret}}
		if !slices.ContainsFunc(steps, func(step *progress.Step) bool { return len(secretsOf(&alone, step)) > 0 }) {
			// What follows = is not repeated: someone may have put the value there.
			return fault.New(fault.Invalid, "--secret %s would reach no step", secret.Name).
				Try("list %q in the execution.env of each step that is to get it; after = comes a step's name, never a value", secret.Name)
		}
	}
	return nil
}

// environmentOf is what a step sees. A secret takes the place of the caller's
// variable of that name, also in the steps that it is not meant for.
func (e *Execution) environmentOf(step *progress.Step, task plan.Task) []string {
	p := e.state.Plan
	pairs := e.env.only(slices.DeleteFunc(slices.Clone(variables(p, task)), p.HasSecret))
	for _, name := range secretsOf(p, step) {
		e.recorder.Append("secret_read", secretRead{Step: step.Path, Ref: "vault://" + name})
		if !slices.ContainsFunc(e.options.Confinement.Held, func(held sandbox.Held) bool { return held.Name == name }) {
			pairs = append(pairs, name+"="+e.options.Secrets[name])
		}
	}
	return pairs
}
