package graph

import "slices"

// groupSiblings finds the runs of neighbouring nodes that are to hang off one
// lane: they have the same parents and children, in a fan wider than widestFan.
// The first node of a run stands for it and gets the run's size; the others get
// 0, and a node on its own gets 1.
func groupSiblings(flow edges, widestFan int) []int {
	sizes := make([]int, len(flow.parents))
	for first := 0; first < len(sizes); first += sizes[first] {
		sizes[first] = 1
		if !flow.inWideFan(first, widestFan) {
			continue
		}
		for next := first + 1; next < len(sizes) && flow.interchangeable(first, next); next++ {
			sizes[first]++
		}
	}
	return sizes
}

func (e edges) interchangeable(a, b int) bool {
	return slices.Equal(e.parents[a], e.parents[b]) && slices.Equal(e.children[a], e.children[b])
}

func (e edges) inWideFan(node, widestFan int) bool {
	return slices.ContainsFunc(e.parents[node], func(parent int) bool { return len(e.children[parent]) > widestFan }) ||
		slices.ContainsFunc(e.children[node], func(child int) bool { return len(e.parents[child]) > widestFan })
}
