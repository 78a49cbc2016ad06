package graph

import "slices"

// edges lists each node's neighbours in ascending order.
type edges struct {
	parents, children [][]int
}

// reduce drops the edges that others imply, as far as two linear tests find
// them. An implied edge that is missed costs a lane, and is still true.
func reduce(nodes []Node) edges {
	parents := validParents(nodes)
	dropImpliedNearby(parents)
	dropImpliedAlongChains(parents)
	return edges{parents: parents, children: invert(parents)}
}

func validParents(nodes []Node) [][]int {
	parents := make([][]int, len(nodes))
	all := make([]int, 0, len(nodes))
	for node := range nodes {
		start := len(all)
		for _, parent := range nodes[node].After {
			if 0 <= parent && parent < node {
				all = append(all, parent)
			}
		}
		slices.Sort(all[start:])
		parents[node] = slices.Compact(all[start:])
	}
	return parents
}

// dropImpliedNearby finds every implied edge that spans at most 64 nodes.
func dropImpliedNearby(parents [][]int) {
	// Bit n is set if the node n+1 rows up is an ancestor.
	ancestors := make([]uint64, len(parents))
	for node := range parents {
		var direct, indirect uint64
		for _, parent := range parents[node] {
			direct |= 1 << (node - parent - 1)
			indirect |= ancestors[parent] << (node - parent)
		}
		ancestors[node] = direct | indirect
		parents[node] = slices.DeleteFunc(parents[node], func(parent int) bool {
			return indirect&(1<<(node-parent-1)) != 0
		})
	}
}

// dropImpliedAlongChains finds implied edges of any span in the forest that
// links each node to its last parent. With that forest numbered in preorder, a
// node's descendants are the numbers that follow its own.
func dropImpliedAlongChains(parents [][]int) {
	descendants := make([]int, len(parents))
	for node, own := range slices.Backward(parents) {
		if len(own) > 0 {
			descendants[own[len(own)-1]] += descendants[node] + 1
		}
	}
	number, nextChild := make([]int, len(parents)), make([]int, len(parents))
	nextRoot := 0
	for node, own := range parents {
		next := &nextRoot
		if len(own) > 0 {
			next = &nextChild[own[len(own)-1]]
		}
		number[node], nextChild[node] = *next, *next+1
		*next += descendants[node] + 1
	}
	for node, own := range parents {
		slices.SortFunc(own, func(a, b int) int { return number[a] - number[b] })
		kept := own[:0]
		for i, parent := range own {
			if i+1 == len(own) || number[own[i+1]] > number[parent]+descendants[parent] {
				kept = append(kept, parent)
			}
		}
		slices.Sort(kept)
		parents[node] = kept
	}
}

func invert(parents [][]int) [][]int {
	counts, total := make([]int, len(parents)), 0
	for _, own := range parents {
		total += len(own)
		for _, parent := range own {
			counts[parent]++
		}
	}
	children, room := make([][]int, len(parents)), make([]int, total)
	for node, own := range parents {
		children[node], room = room[:0], room[counts[node]:]
		for _, parent := range own {
			children[parent] = append(children[parent], node)
		}
	}
	return children
}
