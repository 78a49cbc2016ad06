// Package versions matches versions against ranges as npm writes them. The
// usual library for this compiles its patterns at start-up, which every command
// would pay for.
package versions

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// Compare orders two versions; one that is absent comes first.
func Compare(a, b string) int { return semver.Compare("v"+a, "v"+b) }

// Range is alternatives, each a list of bounds that must all hold.
type Range [][]bound

type bound struct {
	operator, version string
}

// Parse reads a range such as 1.2.3, ^1.2, ~1.2.3, 1.x, >=1.0 <2.0 or 1 || 2.
// The empty range takes every version.
func Parse(text string) (Range, error) {
	var r Range
	for alternative := range strings.SplitSeq(text, "||") {
		bounds := []bound{}
		for _, term := range terms(alternative) {
			more, ok := expand(term)
			if !ok {
				return nil, fmt.Errorf("%q is not a version range", text)
			}
			bounds = append(bounds, more...)
		}
		r = append(r, bounds)
	}
	return r, nil
}

func terms(alternative string) []string {
	if low, high, ok := strings.Cut(alternative, " - "); ok {
		return []string{">=" + strings.TrimSpace(low), "<=" + strings.TrimSpace(high)}
	}
	// A `use` can hold no space, so a comma or the next operator also ends a term.
	spaced := strings.NewReplacer(",", " ", "<", " <", ">", " >").Replace(alternative)
	var all []string
	operator := ""
	for word := range strings.FieldsSeq(spaced) {
		if operator += word; strings.Trim(word, "<>=^~") != "" {
			all, operator = append(all, operator), ""
		}
	}
	if operator != "" {
		all = append(all, operator+"?")
	}
	return all
}

func expand(term string) ([]bound, bool) {
	version := strings.TrimLeft(term, "<>=^~")
	operator := term[:len(term)-len(version)]
	core, prerelease, _ := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	var parts []int
	for part := range strings.SplitSeq(core, ".") {
		if part == "x" || part == "X" || part == "*" {
			break
		}
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil || len(parts) == 3 {
			return nil, false
		}
		parts = append(parts, int(n))
	}
	if len(parts) == 0 {
		return nil, true
	}
	low, exact := join(parts), len(parts) == 3
	if prerelease != "" {
		low += "-" + prerelease
	}
	fixed := len(parts) // how many leading numbers may not change
	switch operator {
	case ">=", "<":
		return []bound{{operator, low}}, true
	case ">", "<=":
		if exact {
			return []bound{{operator, low}}, true
		}
		return []bound{{map[string]string{">": ">=", "<=": "<"}[operator], above(parts)}}, true
	case "", "=":
		if exact {
			return []bound{{">=", low}, {"<=", low}}, true
		}
	case "~":
		fixed = min(fixed, 2)
	case "^":
		for fixed = 1; fixed < len(parts) && parts[fixed-1] == 0; {
			fixed++
		}
	default:
		return nil, false
	}
	return []bound{{">=", low}, {"<", above(parts[:fixed])}}, true
}

func join(parts []int) string {
	var all [3]int
	copy(all[:], parts)
	return fmt.Sprintf("%d.%d.%d", all[0], all[1], all[2])
}

// above is the first version that does not begin with parts.
func above(parts []int) string {
	last := len(parts) - 1
	return join(append(parts[:last:last], parts[last]+1))
}

// Takes reports whether version is in the range. A pre-release is taken only
// by a range that names a pre-release of the same version, and a document with
// no version only by a range that takes all.
func (r Range) Takes(version string) bool {
	core, _, prerelease := strings.Cut(version, "-")
	for _, bounds := range r {
		holds, named := version != "", false
		for _, b := range bounds {
			order := Compare(version, b.version)
			holds = holds && (order == 0 && strings.HasSuffix(b.operator, "=") || order < 0 && b.operator[0] == '<' || order > 0 && b.operator[0] == '>')
			named = named || strings.HasPrefix(b.version, core+"-")
		}
		if len(bounds) == 0 || holds && (!prerelease || named) {
			return true
		}
	}
	return false
}
