package jsontree

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const prettyWidth = 100

// Pretty is v as people write it: members in their order, indented by two
// spaces, with what fits on one line kept there.
func (v *Value) Pretty() []byte { return append(v.pretty(nil, 0), '\n') }

func (v *Value) pretty(out []byte, depth int) []byte {
	count := len(v.Items) + len(v.Members)
	lineStart := bytes.LastIndexByte(out, '\n') + 1
	room := prettyWidth - utf8.RuneCount(out[lineStart:]) - 1
	if line, fits := v.inline(nil, room); count == 0 || fits && depth > 0 {
		return append(out, line...)
	}
	brackets, indent := "{}", "\n"+strings.Repeat("  ", depth)
	if v.Is(Array) {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i := range count {
		if i > 0 {
			out = append(out, ',')
		}
		if out = append(out, indent+"  "...); v.Is(Array) {
			out = v.Items[i].pretty(out, depth+1)
		} else {
			out = v.Members[i].Value.pretty(append(AppendText(out, v.Members[i].Name), ": "...), depth+1)
		}
	}
	return append(append(out, indent...), brackets[1])
}

// inline writes v on one line, and gives up once that is longer than room.
func (v *Value) inline(out []byte, room int) (line []byte, fits bool) {
	count := len(v.Items) + len(v.Members)
	if count == 0 {
		out = v.append(out, false)
		return out, utf8.RuneCount(out) <= room
	}
	start, end := "{ ", " }"
	if v.Is(Array) {
		start, end = "[", "]"
	}
	out = append(out, start...)
	for i := range count {
		if i > 0 {
			out = append(out, ", "...)
		}
		if v.Is(Array) {
			out, fits = v.Items[i].inline(out, room)
		} else {
			out, fits = v.Members[i].Value.inline(append(AppendText(out, v.Members[i].Name), ": "...), room)
		}
		if !fits {
			return out, false
		}
	}
	out = append(out, end...)
	return out, utf8.RuneCount(out) <= room
}
