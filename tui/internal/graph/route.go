package graph

import "slices"

// none stands for no node, or no lane.
const none = -1

// budget says how freely a layout may spend lanes.
type budget struct {
	lanes int
	// widestFan is the most edges of one node that get a lane each. In a wider
	// fan, children branch off one lane when their row comes, and parents join
	// one lane as soon as they can.
	widestFan int
	// sharedLane adds a lane at the right for the edges that find no other.
	sharedLane bool
}

// router draws the nodes from the top down.
type router struct {
	flow       edges
	budget     budget
	groupSizes []int
	lanes      []lane
	canvas     canvas

	// viaShared marks the nodes that the shared lane leads to, and
	// sharedTargets counts those that it has yet to reach.
	viaShared     []bool
	sharedTargets int
}

func route(flow edges, allowed budget) (rows []Row, fits bool) {
	count := len(flow.parents)
	r := router{
		flow:       flow,
		budget:     allowed,
		groupSizes: groupSiblings(flow, allowed.widestFan),
		canvas:     canvas{rows: make([]Row, 0, count)},
		viaShared:  make([]bool, count),
	}
	for node := 0; node < count; node += r.groupSizes[node] {
		if !r.place(node) {
			return nil, false
		}
		r.joinEarly()
	}
	return r.canvas.finish(), true
}

// place draws a node, or the group that it stands for, with the connector rows
// around it. It reports whether there was room.
func (r *router) place(node int) bool {
	grouped := r.groupSizes[node] > 1
	at, fits := r.arrive(node)
	if !fits {
		return false
	}
	if grouped {
		if !r.hangSiblings(node, at) {
			return false
		}
	} else {
		r.addRow(node)[at] = glyph
	}
	r.lanes[at] = lane{targets: r.targetsOf(node), afterSiblings: grouped}
	r.fork(at)
	return true
}

// arrive chooses the node's lane and brings its incoming edges there.
func (r *router) arrive(node int) (at int, fits bool) {
	at = slices.IndexFunc(r.lanes, func(l lane) bool { return l.endsAt(node) })
	if at == none {
		if !r.makeRoom(1) {
			return none, false
		}
		if len(r.flow.parents[node]) == 0 {
			return r.freeForGlyph(none), true
		}
		at = r.firstFree()
	}
	r.join(node, at, lane.leadsTo, r.viaShared[node])
	return at, true
}

// join leads the lanes that feed node into the lane at, if there are any others.
func (r *router) join(node, at int, feeds func(lane, int) bool, fromShared bool) {
	isSource := func(l lane) bool { return feeds(l, node) }
	if !fromShared && !slices.ContainsFunc(r.lanes[:at], isSource) && !slices.ContainsFunc(r.lanes[at+1:], isSource) {
		return
	}
	row := r.addRow(none)
	entering, goingOn := 0, 0
	tap := func(source int, goesOn bool) {
		row[source] = up | tied
		entering++
		if goesOn {
			row[source] |= down
			goingOn++
		}
	}
	for source := range r.lanes {
		if l := &r.lanes[source]; source != at && isSource(*l) {
			l.targets = l.targets[1:]
			tap(source, l.busy())
		}
	}
	if fromShared {
		r.sharedTargets--
		tap(r.budget.lanes, r.sharedTargets > 0)
	}
	if r.lanes[at].busy() {
		entering++
	} else {
		r.lanes[at].targets = []int{node}
	}
	row[at] |= down | tied
	// With several lanes both above and below, lines alone would say that all feed all.
	if entering > 1 && goingOn > 0 {
		row[at] |= fed
	}
	r.connect(row)
}

// joinEarly merges the lanes that have only the same wide join left to reach.
func (r *router) joinEarly() {
	for at, l := range r.lanes {
		if len(l.targets) == 1 && len(r.flow.parents[l.targets[0]]) > r.budget.widestFan {
			r.join(l.targets[0], at, lane.endsAt, false)
		}
	}
}

// hangSiblings draws the group that starts at first beside the lane at.
func (r *router) hangSiblings(first, at int) bool {
	hasParents := r.lanes[at].busy()
	room := 2
	if hasParents {
		room = 1
	}
	if !r.makeRoom(room) {
		return false
	}
	if r.lanes[at].afterSiblings && hasParents {
		r.addRow(none)[at] |= boundary
	}
	beside := r.freeForGlyph(at)
	last := first + r.groupSizes[first] - 1
	for node := first; node <= last; node++ {
		row := r.addRow(node)
		row[at], row[beside] = vertical|tied, glyph|tied
		if node == first && !hasParents {
			row[at] &^= up
		}
		if node == last && len(r.flow.children[node]) == 0 {
			row[at] &^= down
		}
		tie(row)
	}
	return true
}

// targetsOf returns the node's children, with one node for each group.
func (r *router) targetsOf(node int) []int {
	children := r.flow.children[node]
	followsInGroup := func(child int) bool { return r.groupSizes[child] == 0 }
	if slices.ContainsFunc(children, followsInGroup) {
		return slices.DeleteFunc(slices.Clone(children), followsInGroup)
	}
	return children
}

// fork gives each target of the lane a lane of its own, if the budget allows.
func (r *router) fork(from int) {
	targets := r.lanes[from].targets
	if len(targets) < 2 || len(targets) > r.budget.widestFan || len(targets)-1 > r.freeLanes() {
		return
	}
	branches := []int{from}
	for at := 0; len(branches) < len(targets); at++ {
		if r.isFree(at) {
			branches = append(branches, r.open(at))
		}
	}
	slices.Sort(branches)
	row := r.addRow(none)
	for i, at := range branches {
		row[at] |= down | tied
		r.lanes[at].targets = targets[i : i+1]
	}
	r.connect(row)
}
