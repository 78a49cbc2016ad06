package jsontree

import (
	"errors"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical is v in the form of RFC 8785, which is what gets hashed.
func (v *Value) Canonical() []byte { return v.append(nil, true) }

// Compact is v on one line, with its members in written order.
func (v *Value) Compact() []byte { return v.append(nil, false) }

func (v *Value) append(out []byte, sorted bool) []byte {
	switch {
	case v.Is(Bool):
		return strconv.AppendBool(out, v.Bool)
	case v.Is(Number):
		if v.Number == 0 {
			return append(out, '0') // also for -0
		}
		return jsontext.AppendFloat(out, v.Number, 64)
	case v.Is(String):
		return AppendText(out, v.Text)
	case v.Is(Array):
		out = append(out, '[')
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.append(out, sorted)
		}
		return append(out, ']')
	case v.Is(Object):
		members := v.Members
		if sorted {
			members = slices.Clone(members)
			slices.SortFunc(members, func(a, b Member) int { return compareUTF16(a.Name, b.Name) })
		}
		out = append(out, '{')
		for i, m := range members {
			if i > 0 {
				out = append(out, ',')
			}
			out = m.Value.append(append(AppendText(out, m.Name), ':'), sorted)
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

// AppendText appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendText(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // the only error reports that replacement
	return out
}

// compareUTF16 orders names by UTF-16 code unit, which differs from byte order
// only from U+E000 up.
func compareUTF16(a, b string) int {
	const firstDivergingByte = 0xee
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			continue
		}
		if a[i] >= firstDivergingByte && b[i] >= firstDivergingByte {
			return slices.Compare(utf16.Encode([]rune(a[i:])), utf16.Encode([]rune(b[i:])))
		}
		return int(a[i]) - int(b[i])
	}
	return len(a) - len(b)
}

// MarshalJSON writes v with its members in written order.
func (v *Value) MarshalJSON() ([]byte, error) { return v.Compact(), nil }

// UnmarshalJSON reads v under the rules of Parse.
func (v *Value) UnmarshalJSON(source []byte) error {
	parsed, problem := Parse(source)
	if problem != nil {
		return errors.New(problem.String())
	}
	*v = *parsed
	return nil
}
