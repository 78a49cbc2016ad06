package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A step is one definition of a flow that a test writes.
type step struct {
	name, members string
	gated         bool
}

func shell(name, script string) step {
	quoted, _ := json.Marshal(script) // a string always encodes
	return step{name: name, members: fmt.Sprintf(`"shell": true, "run": %s`, quoted)}
}

// noted is a step that appends its name to the file ran.
func noted(name string) step { return shell(name, "echo "+name+" >> ran") }

// nested is a flow as a step.
func nested(name string, steps ...step) step {
	var definitions, names, gates []string
	for _, s := range steps {
		definitions = append(definitions, fmt.Sprintf("%q: {%s}", s.name, s.members))
		names = append(names, fmt.Sprintf("%q", s.name))
		if s.gated {
			gates = append(gates, fmt.Sprintf(`%q: {"kind": "human"}`, s.name))
		}
	}
	return step{name: name, members: fmt.Sprintf(`"jos": {"version": "2.0.0", "kind": "flow"}, "meta": {"name": %q},
		"orchestration": {"definitions": {%s}, "flows": {"main": {"steps": [%s], "gates": {%s}}}}`,
		name, strings.Join(definitions, ",\n"), strings.Join(names, ", "), strings.Join(gates, ", "))}
}

func (s step) with(members string) step {
	s.members += ", " + members
	return s
}

func (s step) limit(members string) step { return s.with(`"guardrails": {"limit": {` + members + `}}`) }

// beside lets the step start at once, beside those before it.
func (s step) beside() step { return s.with(`"needs": []`) }

// thenAsk puts a human gate after the step.
func (s step) thenAsk() step {
	s.gated = true
	return s
}

// document writes a flow as a file named after it.
func (d *desk) document(flow step) { d.write(flow.name+".jos", "{"+flow.members+"}") }

// flow writes flow.jos.
func (d *desk) flow(steps ...step) { d.document(nested("flow", steps...)) }

// gatedFlow writes a flow.jos that asks between plan and publish.
func (d *desk) gatedFlow() {
	d.flow(shell("plan", "echo plan >> ran; echo version 1.4.0").thenAsk(), shell("publish", "echo publish >> ran; cat"))
}
