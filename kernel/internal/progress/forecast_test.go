package progress

import (
	"fmt"
	"testing"

	"github.com/jos-workstation/jos/kernel/internal/plan"
	"github.com/jos-workstation/jos/kernel/ledger"
)

// A power cut can lose the last write, which holds a step's receipt together
// with the start of the steps that this set free.
func TestImminentSteps(t *testing.T) {
	state := New(&plan.Plan{Units: []*plan.Unit{{}, {Flow: &plan.Flow{Steps: []plan.Step{
		{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "beside", Needs: []string{}, Gate: &plan.Gate{Human: true}}, {Name: "gated"},
	}}}}})
	if _, err := state.Apply(ledger.Entry{Kind: "start", TS: "2026-01-01T00:00:00.000Z", Body: []byte(`{"node":1,"attempt":1}`)}); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, step := range append(state.Unfinished(), state.Imminent()...) {
		names = append(names, step.Name)
	}
	if got := fmt.Sprint(names); got != "[a b beside]" {
		t.Errorf("unknown after a reboot: %s", got)
	}
}
