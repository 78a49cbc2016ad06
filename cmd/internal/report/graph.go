package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jos-workstation/jos/kernel"
)

// Node is a step of a plan, or the gate after one.
type Node struct {
	ID   string `json:"id"`
	Step string `json:"step"`
	// Kind is command, flow, fallback or gate.
	Kind string `json:"kind"`
	// Label is the command, or the gate's condition or "human".
	Label string `json:"label,omitempty"`
	// After holds the ids of what it waits for, and In that of the flow that it is part of.
	After []string `json:"after"`
	In    string   `json:"in,omitempty"`

	depth int
	name  string
}

// NewGraph lists a plan in order, each flow before its steps and each gate after its step.
func NewGraph(state kernel.State) []Node {
	children := map[int][]kernel.Step{}
	for _, step := range state.Steps {
		children[step.Parent] = append(children[step.Parent], step)
	}
	var nodes []Node
	var add func(steps []kernel.Step, in string, depth int)
	add = func(steps []kernel.Step, in string, depth int) {
		// barrier is the last gate so far, which stands between its step and all that is later.
		barrier, gated := "", 0
		for _, step := range steps {
			node := Node{ID: fmt.Sprint("s", step.Index), Step: step.Path, Kind: "command", Label: step.Command, In: in, depth: depth, name: step.Name}
			if step.Flow {
				node.Kind = "flow"
			}
			for _, index := range step.After {
				if barrier == "" || index != gated {
					node.After = append(node.After, fmt.Sprint("s", index))
				}
			}
			if step.Fallback {
				node.Kind, node.After = "fallback", nil
			} else if barrier != "" && !slices.ContainsFunc(step.After, func(index int) bool { return index > gated }) {
				node.After = append(node.After, barrier)
			}
			nodes = append(nodes, node)
			if add(children[step.Index], node.ID, depth+1); step.Gate.Status != "" {
				barrier, gated = fmt.Sprint("g", step.Index), step.Index
				label := cmp.Or(map[bool]string{true: "human"}[step.Gate.Human], step.Gate.Expr)
				nodes = append(nodes, Node{ID: barrier, Step: step.Path, Kind: "gate", Label: label, After: []string{node.ID}, In: in, depth: depth, name: "gate after " + step.Name})
			}
		}
	}
	top := children[-1]
	if top[0].Flow {
		top = children[0]
	}
	add(top, "", 0)
	return nodes
}

// Graph prints a plan as an indented list, each step with what it waits for.
func (c *Console) Graph(nodes []Node) {
	theme, names := c.Theme(), map[string]string{}
	var rows [][]string
	for _, node := range nodes {
		names[node.ID] = node.name
		var after []string
		for _, id := range node.After {
			after = append(after, names[id])
		}
		glyph, note := theme.Glyphs.Pending, ""
		switch {
		case node.Kind == "gate":
			glyph, note = theme.Waiting.Render(theme.Glyphs.Waiting), node.Label
		case node.Kind == "fallback":
			note = "if " + names[node.In] + " fails"
		case len(after) > 0:
			note = "after " + strings.Join(after, ", ")
		}
		rows = append(rows, []string{strings.Repeat("  ", node.depth) + glyph + " " + Text(node.name), theme.Muted.Render(Text(note))})
	}
	c.Table(rows)
}

// Mermaid prints a plan as a flowchart, with each nested flow a subgraph.
func (c *Console) Mermaid(nodes []Node) {
	c.Line("flowchart TD")
	open := []string{""}
	closeUntil := func(in string) {
		for ; len(open) > 1 && open[len(open)-1] != in; open = open[:len(open)-1] {
			c.Line(strings.Repeat("  ", len(open)-1) + "end")
		}
	}
	for i, node := range nodes {
		closeUntil(node.In)
		indent := strings.Repeat("  ", len(open))
		switch {
		case node.Kind == "gate":
			c.Linef(`%s%s{"%s"}`, indent, node.ID, mermaidText(node.Label))
		case i+1 < len(nodes) && nodes[i+1].In == node.ID:
			c.Linef(`%ssubgraph %s ["%s"]`, indent, node.ID, mermaidText(node.name))
			open = append(open, node.ID)
		default:
			c.Linef(`%s%s["%s"]`, indent, node.ID, mermaidText(node.name))
		}
	}
	closeUntil("")
	for _, node := range nodes {
		for _, id := range node.After {
			c.Linef("  %s --> %s", id, node.ID)
		}
	}
}

// mermaidText writes as entity codes all that Mermaid would read as its own.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range cmp.Or(Text(text), " ") {
		if strings.ContainsRune("\"#<>&`%\\;:$", r) {
			fmt.Fprintf(&out, "#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
