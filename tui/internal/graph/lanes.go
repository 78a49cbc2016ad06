package graph

// lane is a line on its way down.
type lane struct {
	// targets are the nodes that it has yet to reach, in order. A free lane has none.
	targets []int
	// afterSiblings is set from a group of siblings to the lane's next junction.
	afterSiblings bool
}

func (l lane) busy() bool { return len(l.targets) > 0 }

func (l lane) leadsTo(node int) bool { return l.busy() && l.targets[0] == node }

func (l lane) endsAt(node int) bool { return len(l.targets) == 1 && l.targets[0] == node }

// addRow starts a row on which every busy lane passes straight through.
func (r *router) addRow(node int) []cell {
	width := len(r.lanes)
	if r.budget.sharedLane {
		width = r.budget.lanes + 1
	}
	row := r.canvas.add(node, width)
	for i, l := range r.lanes {
		if l.busy() {
			row[i] = vertical
		}
	}
	if r.sharedTargets > 0 {
		row[r.budget.lanes] = vertical | dashed
	}
	return row
}

// connect completes a connector row.
func (r *router) connect(row []cell) {
	tie(row)
	for i := range r.lanes {
		if row[i]&tied != 0 {
			r.lanes[i].afterSiblings = false
		}
	}
}

func (r *router) isFree(at int) bool { return at >= len(r.lanes) || !r.lanes[at].busy() }

func (r *router) freeLanes() int {
	free := r.budget.lanes
	for _, l := range r.lanes {
		if l.busy() {
			free--
		}
	}
	return free
}

// open makes sure that the lane exists.
func (r *router) open(at int) int {
	for len(r.lanes) <= at {
		r.lanes = append(r.lanes, lane{})
	}
	return at
}

// firstFree returns the leftmost free lane; the caller has made room.
func (r *router) firstFree() int {
	at := 0
	for !r.isFree(at) {
		at++
	}
	return r.open(at)
}

// freeForGlyph returns a free lane for a node that no line enters from above,
// to the right of beside if it can; -1 stands for the left edge. Directly under
// another node it would seem to wait for that one, so it takes the next lane
// or leaves a row between.
func (r *router) freeForGlyph(beside int) int {
	underGlyph := none
	for step := range r.budget.lanes {
		at := (beside + 1 + step) % r.budget.lanes
		if at == beside || !r.isFree(at) {
			continue
		}
		if !r.canvas.glyphAbove(at) {
			return r.open(at)
		}
		underGlyph = at
	}
	r.addRow(none)
	return underGlyph
}

// makeRoom frees lanes until count are free, or reports that it cannot.
func (r *router) makeRoom(count int) bool {
	for r.freeLanes() < count {
		if !r.budget.sharedLane {
			return false
		}
		r.moveToShared(r.neededLast())
	}
	return true
}

// neededLast returns the busy lane whose next target is furthest down.
func (r *router) neededLast() int {
	last := none
	for at, l := range r.lanes {
		if l.busy() && (last == none || l.targets[0] >= r.lanes[last].targets[0]) {
			last = at
		}
	}
	return last
}

func (r *router) moveToShared(at int) {
	row := r.addRow(none)
	row[at] = up | tied
	row[r.budget.lanes] |= down | tied
	r.connect(row)
	for _, target := range r.lanes[at].targets {
		if !r.viaShared[target] {
			r.viaShared[target] = true
			r.sharedTargets++
		}
	}
	r.lanes[at] = lane{}
}
