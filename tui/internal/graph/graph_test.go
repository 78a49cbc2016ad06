package graph

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jos-workstation/jos/themes"
)

// parse reads nodes named by a letter: "c:ab" waits for a and b.
func parse(flow string) (nodes []Node, names string) {
	for field := range strings.FieldsSeq(flow) {
		name, parents, _ := strings.Cut(field, ":")
		var node Node
		for _, parent := range parents {
			node.After = append(node.After, strings.IndexRune(names, parent))
		}
		nodes, names = append(nodes, node), names+name
	}
	return nodes, names
}

func picture(flow string, maxLanes int, ascii bool) string {
	nodes, names := parse(flow)
	var out strings.Builder
	for _, row := range Layout(nodes, maxLanes) {
		var name string
		if row.Node >= 0 {
			name = names[row.Node : row.Node+1]
		}
		out.WriteString("\n" + strings.TrimRight(row.Gutter(name, themes.Style{}, ascii), " "))
	}
	return out.String()
}

func TestPictures(t *testing.T) {
	for _, test := range []struct {
		name, flow string
		maxLanes   int
		ascii      bool
		want       string
	}{
		{name: "empty"},
		{name: "chain", flow: "a b:a c:b", want: `
a
b
c`},
		{name: "implied, repeated and unknown edges", flow: "a b:aa c:abz d:cab", want: `
a
b
c
d`},
		{name: "diamond", flow: "a b:a c:a d:bc", want: `
a
├─╮
b │
│ c
├─╯
d`},
		{name: "release", flow: "f l:f b:f t:f p:b g:flbtp u:g", maxLanes: 6, want: `
f
├─┬─╮
l │ │
│ b │
│ │ t
│ p │
├─┴─╯
g
u`},
		{name: "ASCII", flow: "f l:f b:f t:f p:b g:ltp", ascii: true, want: `
f
+-+-.
l | |
| b |
| | t
| p |
+-+-'
g`},
		{name: "long edge and crossing", flow: "a b:a c:a d:a e:bd f:e g:cf", want: `
a
├─┬─╮
b │ │
│ c │
│ │ d
├─│─╯
e │
f │
├─╯
g`},
		{name: "several roots", flow: "a b c:ab", want: `
a
│ b
├─╯
c`},
		{name: "unrelated neighbours", flow: "a b:a c d:c e", want: `
a
b
  c
  d
e`},
		{name: "wide fan", flow: "a b:a c:a d:a e:a f:bcde", want: `
a
├─b
├─c
├─d
├─e
f`},
		{name: "wide roots, then wide leaves", flow: "a b c d e:abcd f:abcd g:abcd h:abcd", want: `
╭─a
├─b
├─c
├─d
↓
├─e
├─f
├─g
╰─h`},
		{name: "wide fan of chains", flow: "a b:a c:b d:a e:d f:a g:f h:a i:cegh", want: `
a
├─╮
│ b
│ c
├─│─╮
│ │ d
│ │ e
│ ├─╯
├─│─╮
│ │ f
│ │ g
│ ├─╯
h │
├─╯
i`},
		{name: "one lane feeds another", flow: "a b c d:ab e:b f:c", want: `
a
│ b
│ │ c
├←┤ │
d │ │
  e │
    f`},
		{name: "too wide for any lanes", flow: "a b c d e:a f:b g:c h:d", want: `
a
│ b
│ ╰─╮
│ c ┆
│ ╰─┤
│ d ┆
e │ ┆
╭─│─┤
f │ ┆
╭─│─╯
g │
  h`},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := picture(test.flow, max(test.maxLanes, minLanes), test.ascii); got != test.want {
				t.Errorf("got:%s\nwant:%s", got, test.want)
			}
		})
	}
}

func TestGutterStylesLinesButNotTheMark(t *testing.T) {
	lines := themes.Default(themes.Options{Color: true}).Border
	nodes, _ := parse("a b:a c:a d:a e:bcd")
	got := Layout(nodes, 6)[3].Gutter("c", lines, false)
	if want := lines.Render("│ ") + "c" + lines.Render(" │"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestImpliedEdgesOfAnySpanTakeNoLane(t *testing.T) {
	nodes := generate(500, func(node int) []int { return []int{0, node / 2, node - 1} })
	if rows := Layout(nodes, 6); len(rows) != len(nodes) || rows[0].Width() != 1 {
		t.Errorf("got %d rows, %d wide", len(rows), rows[0].Width())
	}
}

func TestThirtyWayFanNeedsNoConnectorRows(t *testing.T) {
	nodes := fan(32, 1)
	if rows := Layout(nodes, 6); len(rows) != len(nodes) || rows[0].Width() != 3 {
		t.Errorf("got %d rows, %d wide", len(rows), rows[0].Width())
	}
}

func generate(count int, after func(node int) []int) []Node {
	nodes := make([]Node, count)
	for node := range nodes {
		nodes[node].After = after(node)
	}
	return nodes
}

// fan has a root, chains of the given length, and a last node that waits for all.
func fan(count, length int) []Node {
	var all []int
	return generate(count, func(node int) []int {
		all = append(all, node)
		switch {
		case node == count-1:
			return slices.Clone(all)
		case (node-1)%length == 0:
			return []int{0}
		default:
			return []int{node - 1}
		}
	})
}

func BenchmarkLayout(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		for _, shape := range []struct {
			name  string
			nodes []Node
		}{
			{"chain", generate(count, func(node int) []int { return []int{node - 1} })},
			{"fan", fan(count, 1)},
			{"fan of chains", fan(count, 2)},
			{"tangle", generate(count, func(node int) []int { return []int{node / 2, node - 30} })},
		} {
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					Layout(shape.nodes, 6)
				}
			})
		}
	}
}
