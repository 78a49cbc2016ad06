package pattern

import (
	"strings"
	"testing"
)

func TestInsideTheDialect(t *testing.T) {
	for expr, subject := range map[string]string{
		`^(?:get|put)\b`: "put it", `a{2,3}?b{1,}c{2}`: "aabcc", `(-\d+)?$`: "x", `(ab)+`: "abab", `(a|b){0,1}c`: "c",
		`[{}\]]\{`: "]{", `\u00e9\x41`: "éA", `[(+]+\)*`: "(+", `\\u1`: `\u1`,
	} {
		if compiled, err := Compile(expr); err != nil || !compiled.MatchString(subject) {
			t.Errorf("%s on %q: %v", expr, subject, err)
		}
	}
}

func TestOutsideTheDialect(t *testing.T) {
	for expr, construct := range map[string]string{
		`(?i)a`: "inline flags", `(a)\1`: "back-reference", `a(?=b)`: "look-ahead", `(?P<n>a)`: "named group",
		`a{`: "bare brace", `a}`: "bare brace", `a{x}`: "bare brace", `a{,3}`: "{,n}", `[]`: "empty class", `[^]a]`: "empty class",
		`(a+)+`: "repeated group", `(a|b)*`: "repeated group", `((a?))+`: "repeated group", `(?:a*){2}`: "repeated group",
		`\p{L}`: `\p`, `\Aa`: `\A`, `[[:alpha:]]`: "POSIX", `(a`: "missing closing )", `a)`: "closes no group", `a\`: "backslash", `\u12`: `\u`,
	} {
		if _, err := Compile(expr); err == nil || !strings.Contains(err.Error(), construct) {
			t.Errorf("%s: %v, want it to name %s", expr, err, construct)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{`(a|b)?\u0041[\]x]{1,2}`, `\`, `[\u`, `(?:`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expr string) {
		if compiled, err := Compile(expr); (compiled == nil) == (err == nil) {
			t.Fatalf("%q gave %v and %v", expr, compiled, err)
		}
	})
}
