package main

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
)

// shape reports whether a point has ink, in pixels right of and below the middle of a cell.
type shape func(x, y float64) bool

func (s shape) fill(mask *image.Alpha) {
	const grid = 4
	for y := range cellHeight {
		for x := range cellWidth {
			inked := 0
			for i := range grid * grid {
				if s(float64(x)+(float64(i%grid)+0.5)/grid-cellWidth/2.0, float64(y)+(float64(i/grid)+0.5)/grid-cellHeight/2.0) {
					inked++
				}
			}
			mask.SetAlpha(x, y, color.Alpha{uint8(inked * 0xff / (grid * grid))})
		}
	}
}

// shapeOf draws what Go Mono lacks, and the lines and blocks that must meet
// their neighbours. For any other character it is nil.
func shapeOf(r rune) shape {
	switch {
	case r >= '▁' && r <= '█':
		return func(_, y float64) bool { return y > cellHeight*(0.5-float64(r-'▁'+1)/8) }
	case r >= '▉' && r <= '▏':
		return func(x, _ float64) bool { return x < cellWidth*(0.5-float64(r-'█')/8) }
	case r >= '─' && r <= '╿':
		return boxLine(r)
	}
	return symbol(r)
}

func symbol(r rune) shape {
	switch r {
	case '✓':
		return stroke(1.6, -3.4, 0.6, -1.2, 3.4, 3.4, -3.8)
	case '✗':
		return either(stroke(1.6, -3, -3.4, 3, 3.4), stroke(1.6, 3, -3.4, -3, 3.4))
	case '●':
		return ring(0, 4)
	case '○':
		return ring(2.8, 4)
	case '⊘':
		return either(ring(3, 4.2), stroke(1.1, -2.4, 2.4, 2.4, -2.4))
	case '◆':
		return func(x, y float64) bool { return math.Abs(x)/4.4+math.Abs(y)/5 < 1 }
	case '◇':
		return stroke(1, 0, -4.4, 3.8, 0, 0, 4.4, -3.8, 0, 0, -4.4)
	case '▸':
		return func(x, y float64) bool { return x > -2.5 && math.Abs(y) < (3.5-x)*0.6 }
	case '▹':
		return stroke(1, -2, -3, 3, 0, -2, 3, -2, -3)
	case '▿':
		return stroke(1, -3, -2, 3, -2, 0, 3, -3, -2)
	case '↯':
		return either(stroke(1.2, 1, -5, -2.5, 0, 2.5, -1, -0.5, 5), stroke(1.2, -1.5, 2, -0.5, 5, 2.5, 3.5))
	}
	return nil
}

func boxLine(r rune) shape {
	switch r {
	case '╭':
		return corner(1, 1)
	case '╮':
		return corner(-1, 1)
	case '╰':
		return corner(1, -1)
	case '╯':
		return corner(-1, -1)
	case '━':
		return stroke(3, -cellWidth, 0, cellWidth, 0)
	case '┃':
		return stroke(3, 0, -cellHeight, 0, cellHeight)
	case '┄', '┈', '╌':
		return func(x, y float64) bool { return math.Abs(y) < 0.5 && int(x+cellWidth/2.0)%3 == 1 }
	case '┆', '┊', '╎':
		return func(x, y float64) bool { return math.Abs(x) < 0.5 && int(y+cellHeight/2.0)%5 < 2 }
	}
	var arms []shape
	for _, arm := range []struct {
		in   string
		x, y float64
	}{{"─┐┘┤┬┴┼╴", -cellWidth, 0}, {"─┌└├┬┴┼╶", cellWidth, 0}, {"│└┘├┤┴┼╵", 0, -cellHeight}, {"│┌┐├┤┬┼╷", 0, cellHeight}} {
		if strings.ContainsRune(arm.in, r) {
			arms = append(arms, stroke(1, 0, 0, arm.x, arm.y))
		}
	}
	if arms == nil {
		return nil
	}
	return either(arms...)
}

// corner is a rounded one whose arms go right and down, or with -1 the other way.
func corner(right, down float64) shape {
	const radius = 4
	return func(x, y float64) bool {
		return math.Abs(math.Hypot(max(radius-x*right, 0), max(radius-y*down, 0))-radius) < 0.5
	}
}

func ring(inner, outer float64) shape {
	return func(x, y float64) bool { return math.Hypot(x, y) >= inner && math.Hypot(x, y) < outer }
}

func either(shapes ...shape) shape {
	return func(x, y float64) bool { return slices.ContainsFunc(shapes, func(s shape) bool { return s(x, y) }) }
}

// stroke is a line through points, each an x and a y.
func stroke(width float64, points ...float64) shape {
	return func(x, y float64) bool {
		for p := points; len(p) >= 4; p = p[2:] {
			px, py, dx, dy := x-p[0], y-p[1], p[2]-p[0], p[3]-p[1]
			along := min(max((px*dx+py*dy)/(dx*dx+dy*dy), 0), 1)
			if math.Hypot(px-along*dx, py-along*dy) < width/2 {
				return true
			}
		}
		return false
	}
}
