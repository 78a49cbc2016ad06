// Package graph lays out a flow as lanes in a gutter, with one row for each
// node and connector rows where lanes fork or join. Lines run downwards, and a
// node directly under another waits for it.
//
//	├─┬─╮   a fork
//	├─┴─╯   a join
//	├─│─╮   a crossing: the middle lane takes no part
//	├→┤     one lane feeds another, and both go on
//	├─●     siblings hang off a lane: each waits for what is above
//	├─●     them, and what is below waits for them all
//	↓       ends one such group where the next follows at once
//	┆       the lane shared by all the edges that found no room
//
// Only the shared lane is vague: it does not tell which of the edges that
// entered it is the one that leaves.
package graph

// minLanes is room for a lane, the siblings that hang off it, and the shared lane.
const minLanes = 3

// Node is one step or gate.
type Node struct {
	// After holds the indices of the earlier nodes that it waits for. Repeats,
	// and indices of anything but an earlier node, are ignored.
	After []int
}

// Row is one line of the gutter.
type Row struct {
	// Node is the index of the node on this row, or -1 on a connector row.
	Node  int
	cells []cell
}

// Layout returns the rows for nodes, which keep their order. It uses at most
// maxLanes lanes, or up to three if maxLanes is lower than that.
func Layout(nodes []Node, maxLanes int) []Row {
	maxLanes = max(maxLanes, minLanes)
	flow := reduce(nodes)
	// From the clearest picture to the one that always fits.
	if rows, fits := route(flow, budget{lanes: maxLanes, widestFan: maxLanes}); fits {
		return rows
	}
	if rows, fits := route(flow, budget{lanes: maxLanes, widestFan: 1}); fits {
		return rows
	}
	rows, _ := route(flow, budget{lanes: maxLanes - 1, widestFan: 1, sharedLane: true})
	return rows
}
