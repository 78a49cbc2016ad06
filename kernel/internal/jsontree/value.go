// Package jsontree reads strict JSON into a tree that remembers member order
// and where each value stood, and writes the canonical form that is hashed.
package jsontree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/fault"
)

// Kind is a JSON type. Kinds are bits, so that a set of them is a Kind too.
type Kind uint8

// The JSON types.
const (
	Null Kind = 1 << iota
	Bool
	Number
	String
	Array
	Object
)

// Value is a JSON value. Its methods read a nil Value as absent, so that a
// path of Get calls needs no checks. Values are shared and never changed once
// built: With and Without return copies.
type Value struct {
	Kind Kind
	Bool bool
	// Line and Column locate a member's name or an item; zero for a value that jos made.
	Line, Column int32
	Number       float64
	Text         string
	Items        []*Value
	Members      []Member
}

// Member is one name of an object with its value.
type Member struct {
	Name  string
	Value *Value
}

// NewText makes a string.
func NewText(text string) *Value { return &Value{Kind: String, Text: text} }

// NewNumber makes a number.
func NewNumber(number float64) *Value { return &Value{Kind: Number, Number: number} }

// NewBool makes true or false.
func NewBool(truth bool) *Value { return &Value{Kind: Bool, Bool: truth} }

// NewArray makes an array.
func NewArray(items ...*Value) *Value { return &Value{Kind: Array, Items: items} }

// NewObject makes an empty object.
func NewObject() *Value { return &Value{Kind: Object} }

// NewTexts makes an array of strings.
func NewTexts(texts ...string) *Value {
	items := make([]*Value, len(texts))
	for i, text := range texts {
		items[i] = NewText(text)
	}
	return NewArray(items...)
}

// Is reports whether v is present and of one of the kinds.
func (v *Value) Is(kinds Kind) bool { return v != nil && v.Kind&kinds != 0 }

// Get follows member names, and returns nil where one is missing.
func (v *Value) Get(path ...string) *Value {
	for _, name := range path {
		i := v.index(name)
		if i < 0 {
			return nil
		}
		v = v.Members[i].Value
	}
	return v
}

func (v *Value) index(name string) int {
	return slices.IndexFunc(v.Fields(), func(m Member) bool { return m.Name == name })
}

// Has reports whether the path of member names exists.
func (v *Value) Has(path ...string) bool { return v.Get(path...) != nil }

// Str is the text of a string, and "" for anything else.
func (v *Value) Str() string {
	if !v.Is(String) {
		return ""
	}
	return v.Text
}

// True reports whether v is the value true.
func (v *Value) True() bool { return v.Is(Bool) && v.Bool }

// List is the items of an array.
func (v *Value) List() []*Value {
	if v == nil {
		return nil
	}
	return v.Items
}

// Fields is the members of an object, in written order.
func (v *Value) Fields() []Member {
	if v == nil {
		return nil
	}
	return v.Members
}

// Names is the member names of an object, in written order.
func (v *Value) Names() []string {
	var names []string
	for _, m := range v.Fields() {
		names = append(names, m.Name)
	}
	return names
}

// Strings is the items of an array as text. It is nil only when v is no array.
func (v *Value) Strings() []string {
	if !v.Is(Array) {
		return nil
	}
	texts := make([]string, len(v.Items))
	for i, item := range v.Items {
		texts[i] = item.Str()
	}
	return texts
}

// With returns a copy of the object with value at path, making objects on the
// way. A nil value changes nothing.
func (v *Value) With(value *Value, path ...string) *Value {
	if value == nil {
		return v
	}
	if len(path) == 0 {
		return value
	}
	changed := Value{Kind: Object}
	if v.Is(Object) {
		changed = *v
		changed.Members = slices.Clone(v.Members)
	}
	if i := changed.index(path[0]); i >= 0 {
		changed.Members[i].Value = changed.Members[i].Value.With(value, path[1:]...)
	} else {
		changed.Members = append(changed.Members, Member{path[0], (*Value)(nil).With(value, path[1:]...)})
	}
	return &changed
}

// Without returns a copy of the object that lacks the named members.
func (v *Value) Without(names ...string) *Value {
	if !v.Is(Object) {
		return v
	}
	changed := *v
	changed.Members = slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool { return slices.Contains(names, m.Name) })
	return &changed
}

// At returns a copy of v that stands where other stood, for error positions.
func (v *Value) At(other *Value) *Value {
	moved := *v
	moved.Line, moved.Column = other.Line, other.Column
	return &moved
}

// Pointer appends member names to a JSON Pointer.
func Pointer(base string, names ...string) string {
	for _, name := range names {
		if strings.ContainsAny(name, "~/") {
			name = strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
		}
		base += "/" + name
	}
	return base
}

// Index appends an array index to a JSON Pointer.
func Index(base string, i int) string { return base + "/" + strconv.Itoa(i) }

// Problem describes something wrong at v, which has the given pointer.
func (v *Value) Problem(pointer, message, hint string) fault.Problem {
	problem := fault.Problem{Pointer: pointer, Message: message, Hint: hint}
	if v != nil {
		problem.Line, problem.Column = int(v.Line), int(v.Column)
	}
	return problem
}

// Describe names a set of kinds in words.
func (k Kind) Describe() string {
	var words []string
	for i, word := range [...]string{"null", "true or false", "a number", "a string", "a list", "an object"} {
		if k&(1<<i) != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " or ")
}
