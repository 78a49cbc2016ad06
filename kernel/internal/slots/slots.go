// Package slots fills {{ name }} in a document's strings. It makes one pass, so
// that a value which itself holds braces stays the text that it is.
package slots

import (
	"strconv"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

// Lookup gives the value of a name, or nil if it has none.
type Lookup func(name string) *jsontree.Value

// Filler fills slots, and keeps the ones that it could not.
type Filler struct {
	Lookup  Lookup
	Missing []string
}

// next finds the first slot in text. Braces around anything but a dotted name,
// such as another program's {{.Field}}, are no slot.
func next(text string) (start, end int, path string) {
	for from := 0; ; {
		open := strings.Index(text[from:], "{{")
		if open < 0 {
			return -1, -1, ""
		}
		start = from + open
		rest := strings.TrimLeft(text[start+2:], " ")
		after := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.")
		path = rest[:len(rest)-len(after)]
		if after = strings.TrimLeft(after, " "); path != "" && path[0] != '.' && path[0] != '-' && strings.HasPrefix(after, "}}") {
			return start, len(text) - len(after) + 2, path
		}
		from = start + 1
	}
}

// Names lists the names that the slots in v begin with.
func Names(v *jsontree.Value) []string {
	var names []string
	finder := Filler{Lookup: func(name string) *jsontree.Value {
		names = append(names, name)
		return nil
	}}
	finder.Value(v, true)
	return names
}

// Value fills every string in v. Where typed, and inside any "with", a string
// that is one slot and nothing else becomes that slot's value, whatever its type.
func (f *Filler) Value(v *jsontree.Value, typed bool) *jsontree.Value {
	if !v.Is(jsontree.String | jsontree.Array | jsontree.Object) {
		return v
	}
	filled := jsontree.Value{Kind: v.Kind, Line: v.Line, Column: v.Column}
	if start, end, path := next(v.Text); typed && start == 0 && end == len(v.Text) {
		if value := f.resolve(path); value != nil {
			return value
		}
		return v
	}
	filled.Text = f.Text(v.Text)
	for _, item := range v.Items {
		filled.Items = append(filled.Items, f.Value(item, typed))
	}
	for _, m := range v.Members {
		filled.Members = append(filled.Members, jsontree.Member{Name: m.Name, Value: f.Value(m.Value, typed || m.Name == "with")})
	}
	return &filled
}

// Text fills the slots in one string.
func (f *Filler) Text(text string) string {
	return f.replace(text, func(_, value string) string { return value })
}

// replace puts what insert returns, given the text since the last slot, in each slot's place.
func (f *Filler) replace(text string, insert func(before, value string) string) string {
	var out strings.Builder
	for {
		start, end, path := next(text)
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start])
		switch value := f.resolve(path); {
		case value == nil:
			out.WriteString(text[start:end])
		case value.Is(jsontree.String):
			out.WriteString(insert(text[:start], value.Text))
		default:
			out.WriteString(insert(text[:start], string(value.Canonical())))
		}
		text = text[end:]
	}
}

// resolve follows a dotted path. Text that is JSON, as a step's output may be,
// can be reached into as well.
func (f *Filler) resolve(path string) *jsontree.Value {
	parts := strings.Split(path, ".")
	value := f.Lookup(parts[0])
	for _, part := range parts[1:] {
		if value.Is(jsontree.String) {
			value, _ = jsontree.Parse([]byte(value.Text)) // other text has no parts
		}
		if i, err := strconv.Atoi(part); err == nil && i >= 0 && i < len(value.List()) {
			value = value.Items[i]
		} else {
			value = value.Get(part)
		}
	}
	if value == nil {
		f.Missing = append(f.Missing, path)
	}
	return value
}
