// Package scaffold drafts first documents: one to fill in, or one that runs
// the checks that a project already has.
package scaffold

import (
	"github.com/go-json-experiment/json"
)

// Draft is the JSON of a new document, and what a person should know of it.
type Draft struct {
	Source []byte
	Notes  []string
}

type atom struct {
	Header struct {
		Version string `json:"version"`
		Kind    string `json:"kind"`
	} `json:"jos"`
	Meta struct {
		Name string `json:"name"`
	} `json:"meta"`
	Intention struct {
		Objective string           `json:"objective"`
		Criteria  []map[string]int `json:"success_criteria"`
	} `json:"intention"`
	Guardrails struct {
		Limit limit `json:"limit"`
	} `json:"guardrails"`
	Execution struct {
		Run []string `json:"run"`
		Env []string `json:"env"`
	} `json:"execution"`
}

type limit struct {
	Seconds     int `json:"seconds"`
	OutputBytes int `json:"output_bytes,omitzero"`
}

func draft(name, objective string, run, env []string, limits limit) Draft {
	var a atom
	a.Header.Version, a.Header.Kind, a.Meta.Name = "2.0.0", "atom", name
	a.Intention.Objective, a.Intention.Criteria = objective, []map[string]int{{"exit": 0}}
	a.Guardrails.Limit, a.Execution.Run, a.Execution.Env = limits, run, env
	source, _ := json.Marshal(a) // a name that is not UTF-8 leaves text that the caller's check refuses
	return Draft{Source: source}
}

// Named drafts a document that runs as it is, for a person to fill in.
func Named(name string) Draft {
	return draft(name, "Say here what this is for", []string{"echo", "hello from " + name}, []string{"PATH", "HOME"}, limit{Seconds: 60})
}
