package graph

// cell is what one lane shows on one row.
type cell uint16

const (
	up cell = 1 << iota
	down
	left
	right
	glyph    // the row's node stands here
	tied     // takes part in the row's horizontal line
	crossed  // that line passes behind this lane
	fed      // that line flows into this lane only
	dashed   // the shared lane
	boundary // between two groups of siblings

	vertical   = up | down
	horizontal = left | right
)

// tie draws one horizontal line through the tied cells of a row.
func tie(row []cell) {
	first, last := len(row), -1
	for i, c := range row {
		if c&tied != 0 {
			first, last = min(first, i), i
		}
	}
	for i := first; i <= last; i++ {
		if row[i]&tied == 0 && row[i]&vertical != 0 {
			row[i] |= crossed
		}
		if i > first {
			row[i] |= left
		}
		if i < last {
			row[i] |= right
		}
	}
}

// canvas collects rows before their common width is known.
type canvas struct {
	rows  []Row
	spare []cell
}

// add appends a blank row and returns its cells.
func (c *canvas) add(node, lanes int) []cell {
	const rowsPerAllocation = 256
	if len(c.spare) < lanes {
		c.spare = make([]cell, lanes*rowsPerAllocation)
	}
	cells := c.spare[:lanes]
	c.spare = c.spare[lanes:]
	c.rows = append(c.rows, Row{Node: node, cells: cells})
	return cells
}

// glyphAbove reports whether the last row has its node in the lane.
func (c *canvas) glyphAbove(lane int) bool {
	if len(c.rows) == 0 {
		return false
	}
	cells := c.rows[len(c.rows)-1].cells
	return lane < len(cells) && cells[lane]&glyph != 0
}

// finish widens every row to the last, as rows only ever grow.
func (c *canvas) finish() []Row {
	if len(c.rows) == 0 {
		return nil
	}
	lanes := len(c.rows[len(c.rows)-1].cells)
	for i := range c.rows {
		if row := &c.rows[i]; len(row.cells) < lanes {
			row.cells = append(make([]cell, 0, lanes), row.cells...)[:lanes]
		}
	}
	return c.rows
}
