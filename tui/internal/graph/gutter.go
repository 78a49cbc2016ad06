package graph

import (
	"strings"

	"github.com/jos-workstation/jos/themes"
)

// Width returns the width of the gutter in cells, which is the same for every
// row of a layout.
func (r Row) Width() int { return max(2*len(r.cells)-1, 0) }

// Gutter draws the row, [Row.Width] cells wide. The mark stands for the node: it
// is one cell wide and already styled. A connector row ignores it.
func (r Row) Gutter(mark string, lines themes.Style, ascii bool) string {
	var done string
	var run strings.Builder
	put := func(shape rune) {
		if ascii {
			shape = asciiShape(shape)
		}
		run.WriteRune(shape)
	}
	for i, c := range r.cells {
		if i > 0 {
			put(gapShape(r.cells[i-1], c))
		}
		if c&glyph == 0 {
			put(c.shape())
			continue
		}
		done = lines.Render(run.String()) + mark
		run.Reset()
	}
	return done + lines.Render(run.String())
}

// Between returns a connector row that only carries on the lanes from one row
// to the next, for setting the two apart.
func Between(above, below Row) Row {
	reaches := func(c, side cell) bool { return c&side != 0 || c&(glyph|tied) == glyph }
	cells := make([]cell, len(above.cells))
	for i, c := range above.cells {
		if i < len(below.cells) && reaches(c, down) && reaches(below.cells[i], up) {
			cells[i] = vertical | c&dashed
		}
	}
	return Row{Node: -1, cells: cells}
}

func (c cell) shape() rune {
	switch {
	case c&boundary != 0:
		return '↓'
	case c&dashed != 0 && c&tied == 0:
		return '┆'
	case c&crossed != 0:
		return '│'
	}
	// Indexed by the bits up, down, left and right.
	shapes := [...]rune{' ', '╵', '╷', '│', '╴', '╯', '╮', '┤', '╶', '╰', '╭', '├', '─', '┴', '┬', '┼'}
	return shapes[c&(vertical|horizontal)]
}

// gapShape returns what stands between two neighbouring lanes.
func gapShape(before, after cell) rune {
	switch {
	case before&right == 0:
		return ' '
	case after&fed != 0:
		return '→'
	case before&fed != 0:
		return '←'
	default:
		return '─'
	}
}

func asciiShape(shape rune) rune {
	switch shape {
	case ' ':
		return ' '
	case '│':
		return '|'
	case '─':
		return '-'
	case '┆':
		return ':'
	case '╭', '╮':
		return '.'
	case '╰', '╯':
		return '\''
	case '→':
		return '>'
	case '←':
		return '<'
	case '↓':
		return 'V'
	default:
		return '+'
	}
}
