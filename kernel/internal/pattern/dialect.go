package pattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func checkDialect(expr string) error {
	// branching[i] says whether the i-th open group holds a quantifier or a |.
	branching := []bool{false}
	afterBranchingGroup := false
	for rest := expr; rest != ""; {
		size, closedBranching := 1, false
		var err error
		switch rest[0] {
		case '\\':
			size, err = escape(rest)
		case '[':
			size, err = class(rest)
		case '(':
			size, err = groupStart(rest)
			branching = append(branching, false)
		case ')':
			last := len(branching) - 1
			if last == 0 {
				return errors.New("a ) closes no group")
			}
			closedBranching, branching = branching[last], branching[:last]
			branching[last-1] = branching[last-1] || closedBranching
		case '|':
			branching[len(branching)-1] = true
		case '*', '+', '?', '{':
			var repeats bool
			size, repeats, err = quantifier(rest)
			if err == nil && repeats && afterBranchingGroup {
				err = errors.New("a repeated group holds a quantifier or |")
			}
			branching[len(branching)-1] = true
		case '}':
			err = errBareBrace
		}
		if err != nil {
			return err
		}
		rest, afterBranchingGroup = rest[size:], closedBranching
	}
	return nil
}

var errBareBrace = errors.New(`a bare brace (write \{ or \} for the character)`)

func groupStart(rest string) (size int, err error) {
	switch {
	case !strings.HasPrefix(rest, "(?"):
		return 1, nil
	case strings.HasPrefix(rest, "(?:"):
		return 3, nil
	case strings.HasPrefix(rest, "(?="), strings.HasPrefix(rest, "(?!"), strings.HasPrefix(rest, "(?<="), strings.HasPrefix(rest, "(?<!"):
		return 0, errors.New("a look-ahead or look-behind")
	case strings.HasPrefix(rest, "(?<"), strings.HasPrefix(rest, "(?P"):
		return 0, errors.New("a named group")
	}
	return 0, errors.New("inline flags such as (?i)")
}

func quantifier(rest string) (size int, repeats bool, err error) {
	size, repeats = 1, rest[0] != '?'
	if rest[0] == '{' {
		bounds, _, closed := strings.Cut(rest[1:], "}")
		low, high, ranged := strings.Cut(bounds, ",")
		if closed && low == "" && isCount(high) {
			return 0, false, errors.New("{,n} (write {0,n})")
		}
		if !closed || !isCount(low) || high != "" && !isCount(high) {
			return 0, false, errBareBrace
		}
		if !ranged {
			high = low
		}
		size, repeats = len(bounds)+2, high != "0" && high != "1"
	}
	if strings.HasPrefix(rest[size:], "?") {
		size++
	}
	return size, repeats, nil
}

func isCount(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

func class(rest string) (size int, err error) {
	size = 1
	if strings.HasPrefix(rest, "[^") {
		size++
	}
	if strings.HasPrefix(rest[size:], "]") {
		return 0, errors.New(`an empty class (write \] for the character)`)
	}
	for size < len(rest) {
		switch {
		case rest[size] == ']':
			return size + 1, nil
		case strings.HasPrefix(rest[size:], "[:"):
			return 0, errors.New("a POSIX class such as [:alpha:]")
		case rest[size] == '\\':
			escaped, err := escape(rest[size:])
			if err != nil {
				return 0, err
			}
			size += escaped
		default:
			size++
		}
	}
	return 0, errors.New("a [ is never closed")
}

func escape(rest string) (size int, err error) {
	if len(rest) < 2 {
		return 0, errors.New("a backslash at the end")
	}
	switch c := rest[1]; {
	case strings.IndexByte("dDwWsSbBnrtfv", c) >= 0:
		return 2, nil
	case c == 'x' && hexDigits(rest[2:], 2):
		return 4, nil
	case c == 'u' && hexDigits(rest[2:], 4):
		return 6, nil
	case c >= '1' && c <= '9' || c == 'k':
		return 0, errors.New("a back-reference")
	case c == '0' || c|0x20 >= 'a' && c|0x20 <= 'z':
		return 0, fmt.Errorf(`the escape \%c`, c)
	}
	return 2, nil
}

func hexDigits(text string, count int) bool {
	return len(text) >= count && strings.Trim(text[:count], "0123456789abcdefABCDEF") == ""
}
