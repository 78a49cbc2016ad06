package binding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/document"
	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/jsontree"
	"github.com/jos-workstation/jos/kernel/internal/plan"
	"github.com/jos-workstation/jos/kernel/internal/progress"
	"github.com/jos-workstation/jos/kernel/internal/schema"
	"github.com/jos-workstation/jos/kernel/internal/slots"
)

// instantiate reads a step's task again, from its source with the slots filled.
func (b *Binder) instantiate(step *progress.Step, bound *Bound) *fault.Error {
	unit, source := step.Unit, step.Unit.Source
	var values *jsontree.Value
	if unit.Template {
		var err *fault.Error
		if values, err = b.slotValues(step, bound); err != nil {
			return err
		}
		outer := bound.slots
		bound.slots = func(name string) *jsontree.Value {
			if value := values.Get(name); value != nil || outer == nil {
				return value
			}
			return outer(name)
		}
		source = source.With(jsontree.NewText("atom"), "jos", "kind").With(jsontree.NewObject(), "execution", "inputs")
		if unit.Flow != nil {
			source = source.With(jsontree.NewText("flow"), "jos", "kind")
		}
	}
	if bound.slots == nil {
		return nil
	}
	// A slot among the steps is theirs to fill or miss, as it may name an output.
	strict, lenient := slots.Filler{Lookup: bound.slots}, slots.Filler{Lookup: bound.slots}
	own := strict.Value(source.Without("orchestration"), false).With(values, "execution", "inputs")
	if len(strict.Missing) > 0 && !bound.Guessed {
		return invalidSlots(fault.Problem{Pointer: "/with", Message: "unresolved slot {{ " + strict.Missing[0] + " }}", Hint: "give it a value in `with`, or a default in the template"})
	}
	if problems := document.Recheck(own.Without("jos")); len(problems) > 0 && !bound.Guessed {
		return invalidSlots(problems...)
	}
	instance := own.With(lenient.Value(source.Get("orchestration"), false), "orchestration")
	task, err := plan.ReadTask(instance, unit.Dir, unit.Policy.Permissions != nil)
	task.Engine = unit.Engine
	bound.Task, bound.Script = task, strict.ShellLine(unit.Line)
	return err
}

func invalidSlots(problems ...fault.Problem) *fault.Error {
	err := fault.InvalidDocument(problems...)
	err.Reason = "template: " + err.Problems[0].Brief()
	return err
}

// slotValues is the `with` that a template gets, with its defaults, checked
// against the template's schema.
func (b *Binder) slotValues(step *progress.Step, bound *Bound) (*jsontree.Value, *fault.Error) {
	values := b.run.State.Plan.With
	if step.Parent != nil {
		var missing []string
		b.guessed, b.failed = false, nil
		values, missing = b.with(step)
		if err := b.trouble(missing); err != nil {
			return nil, err
		}
		bound.Guessed = bound.Guessed || b.guessed
	}
	values = cmp.Or(values, jsontree.NewObject())
	declared := step.Unit.Source.Get("execution", "inputs")
	for _, slot := range declared.Get("properties").Fields() {
		if !values.Has(slot.Name) {
			values = values.With(slot.Value.Get("default"), slot.Name)
		}
	}
	if problems := checkSlots(declared, values); len(problems) > 0 && !bound.Guessed {
		return nil, invalidSlots(problems...)
	}
	return values, nil
}

// checkSlots checks one slot at a time, so that a problem names its slot.
func checkSlots(declared, values *jsontree.Value) []fault.Problem {
	var problems []fault.Problem
	names := declared.Get("properties").Names()
	report := func(pointer, message, hint string) {
		problems = append(problems, fault.Problem{Pointer: pointer, Message: message, Hint: hint})
	}
	for _, name := range declared.Get("required").Strings() {
		if !values.Has(name) {
			report("/with", fmt.Sprintf("the slot %q has no value", name), fmt.Sprintf(`give it one in "with", or on the command line: --with '{"%s": …}'`, name))
		}
	}
	for _, value := range values.Members {
		if !slices.Contains(names, value.Name) {
			continue
		}
		slot := declared.Get("properties", value.Name)
		err := schema.CheckReferences(declared, slot)
		if err == nil && schema.CheckReferences(declared, declared) == nil {
			alone := jsontree.NewObject().With(declared.Get("properties"), "properties").
				With(declared.Get("$defs"), "$defs").With(declared.Get("definitions"), "definitions")
			err = fits(alone, jsontree.NewObject().With(value.Value, value.Name))
		}
		if err != nil {
			report(jsontree.Pointer("/with", value.Name), err.Error(), "the template declares it as "+fmt.Sprintf("%.200s", slot.Compact()))
		}
	}
	if len(problems) == 0 {
		if err := fits(declared, values); err != nil {
			report("/with", err.Error(), "the template's slots are "+strings.Join(names, ", "))
		}
	}
	return problems
}

func fits(declared, values *jsontree.Value) error {
	compiled, err := schema.Compile(declared)
	if err != nil {
		return err
	}
	return compiled.Check(values.Compact())
}
