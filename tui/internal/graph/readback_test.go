package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/themes"
)

const (
	mark         = '●'
	reachesUp    = "│┆↓├┤┼┴╰╯"
	reachesDown  = "│┆↓├┤┼┬╭╮"
	reachesLeft  = "─┤┼┴┬╮╯"
	reachesRight = "─├┼┴┬╭╰"
	junctions    = "├┤┼┴┬╭╮╰╯"
)

func among(shapes string, shape rune) bool { return strings.ContainsRune(shapes, shape) }

// nodeSet has a bit for each node.
type nodeSet uint64

// reader follows the drawn text as a person would, by the package's legend.
type reader struct {
	above     []rune
	hungAbove bool
	// For each column: the nodes upstream, and the siblings that hang off it.
	upstream, hanging []nodeSet
	ancestors         []nodeSet
}

func (r *reader) read(line []rune, node int) error {
	at := slices.Index(line, mark)
	var tiedColumns []int
	for x, shape := range line {
		if among(junctions, shape) {
			tiedColumns = append(tiedColumns, x)
		}
	}
	hung := at >= 0 && len(tiedColumns) > 0
	if err := r.checkLines(line, hung); err != nil {
		return err
	}
	for x, shape := range line {
		if !among("│┆", shape) && !hung {
			r.upstream[x], r.hanging[x] = r.upstream[x]|r.hanging[x], 0
		}
		if !among(reachesUp, shape) && (shape != mark || hung) {
			r.upstream[x], r.hanging[x] = 0, 0
		}
	}
	switch {
	case hung:
		r.ancestors = append(r.ancestors, r.upstream[tiedColumns[0]])
		r.hanging[tiedColumns[0]] |= 1 << node
		r.upstream[at] = 1 << node
	case at >= 0:
		r.ancestors = append(r.ancestors, r.upstream[at])
		r.upstream[at] |= 1 << node
	default:
		r.mix(line, tiedColumns)
	}
	for x, shape := range line {
		if !among(reachesDown, shape) && shape != mark {
			r.upstream[x], r.hanging[x] = 0, 0
		}
	}
	r.above, r.hungAbove = line, hung
	return nil
}

// mix lets every lane of a connector row feed the others, or the one pointed at.
func (r *reader) mix(line []rune, columns []int) {
	var all nodeSet
	for _, x := range columns {
		all |= r.upstream[x]
	}
	if x := slices.Index(line, '→'); x >= 0 {
		columns = []int{x + 1}
	} else if x := slices.Index(line, '←'); x >= 0 {
		columns = []int{x - 1}
	}
	for _, x := range columns {
		r.upstream[x] = all
	}
}

// checkLines finds lines that start or end in the air.
func (r *reader) checkLines(line []rune, hung bool) error {
	for x, shape := range line {
		fromAbove, toAbove := among(reachesDown, r.above[x]), among(reachesUp, shape)
		switch {
		case fromAbove && !toAbove && (shape != mark || hung), toAbove && !fromAbove && r.above[x] != mark:
			return fmt.Errorf("loose end in column %d", x)
		case shape == mark && r.above[x] == mark && hung != r.hungAbove:
			return fmt.Errorf("unrelated nodes touch in column %d", x)
		case among(reachesLeft, shape) && line[x-1] == ' ', among(reachesRight, shape) && line[x+1] == ' ':
			return fmt.Errorf("gap beside column %d", x)
		}
	}
	return nil
}

// readBack returns the ancestors that the picture gives each node.
func readBack(rows []Row) (ancestors []nodeSet, drawn string, err error) {
	width := rows[0].Width()
	blank := []rune(strings.Repeat(" ", width))
	r := reader{above: blank, upstream: make([]nodeSet, width), hanging: make([]nodeSet, width)}
	for _, row := range rows {
		line := row.Gutter(string(mark), themes.Style{}, false)
		drawn += line + "\n"
		marks := strings.Count(line, string(mark))
		inTurn := (row.Node == none && marks == 0) || (row.Node == len(r.ancestors) && marks == 1)
		if !inTurn || len([]rune(line)) != width {
			return nil, drawn, fmt.Errorf("malformed row for node %d", row.Node)
		}
		if err := r.read([]rune(line), row.Node); err != nil {
			return nil, drawn, err
		}
	}
	return r.ancestors, drawn, r.checkLines(blank, false)
}

// randomFlow mixes short edges, long edges, roots and runs of siblings.
func randomFlow(random *rand.Rand) []Node {
	var nodes []Node
	var groups [][]int
	for size := 1 + random.IntN(50); len(nodes) < size; {
		var after, group []int
		for range min(random.IntN(4), len(groups)) {
			reach := min(len(groups), 1<<random.IntN(5))
			after = append(after, groups[len(groups)-1-random.IntN(reach)]...)
		}
		for range max(1, random.IntN(24)-16) {
			group, nodes = append(group, len(nodes)), append(nodes, Node{After: after})
		}
		groups = append(groups, group)
	}
	return nodes
}

func TestPictureReadsBackAsTheFlow(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes, maxLanes := randomFlow(random), random.IntN(12)-1
		rows := Layout(nodes, maxLanes)
		got, drawn, err := readBack(rows)
		if err != nil || len(got) != len(nodes) || rows[0].Width() >= 2*max(maxLanes, minLanes) {
			t.Fatalf("seed %d, %d lanes, %v: %v\n%s", seed, maxLanes, nodes, err, drawn)
		}
		// The shared lane may suggest more than is so, but never less.
		exact := !usesSharedLane(rows)
		want := make([]nodeSet, len(nodes))
		for node := range nodes {
			for _, parent := range nodes[node].After {
				want[node] |= want[parent] | 1<<parent
			}
			if want[node]&^got[node] != 0 || (exact && got[node] != want[node]) {
				t.Fatalf("seed %d, %v: node %d follows %b, want %b\n%s", seed, nodes, node, got[node], want[node], drawn)
			}
		}
	}
}

func usesSharedLane(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool { return row.cells[len(row.cells)-1]&dashed != 0 })
}
