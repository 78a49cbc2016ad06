// Package pattern compiles the format's regular expressions: a closed dialect
// that means the same, and takes linear time, in every kernel.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// Compile compiles expr, or names the construct that is outside the dialect.
func Compile(expr string) (*regexp.Regexp, error) {
	if err := checkDialect(expr); err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(goSyntax(expr))
	if broken, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(broken.Code.String())
	}
	return compiled, err
}

// Slashed returns the expression inside /…/, the way avoid and require tell
// one from a plain substring.
func Slashed(text string) (expr string, ok bool) {
	if len(text) > 2 && text[0] == '/' && text[len(text)-1] == '/' {
		return text[1 : len(text)-1], true
	}
	return "", false
}

// Found reports whether subject holds text, a substring or a /regex/.
func Found(text, subject string) (bool, error) {
	expr, ok := Slashed(text)
	if !ok {
		return strings.Contains(subject, text), nil
	}
	compiled, err := Compile(expr)
	if err != nil {
		return false, fmt.Errorf("pattern %s: %w", text, err)
	}
	return compiled.MatchString(subject), nil
}

// goSyntax rewrites \uXXXX, the one escape of the dialect that Go spells otherwise.
func goSyntax(expr string) string {
	var out strings.Builder
	for i := 0; i < len(expr); i++ {
		switch {
		case strings.HasPrefix(expr[i:], `\u`):
			out.WriteString(`\x{` + expr[i+2:i+6] + `}`)
			i += 5
		case expr[i] == '\\':
			out.WriteString(expr[i : i+2])
			i++
		default:
			out.WriteByte(expr[i])
		}
	}
	return out.String()
}
