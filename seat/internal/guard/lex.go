package guard

import "strings"

// token is a piece of a program in Python, JavaScript, Ruby, Perl, PHP or awk.
// Telling code from strings and comments is all that the guard needs of their grammars.
type token struct {
	kind tokenKind
	text string
}

type tokenKind int

const (
	punctuation tokenKind = iota
	word
	literal
	// template is a literal in which {name} may stand for a value.
	template
	// backticks is a command for the shell.
	backticks
)

func tokenAt(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

func (t token) is(marks string) bool { return t.kind == punctuation && among(t.text, marks) }

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func lex(language, code string) (tokens []token) {
	for code != "" {
		var t token
		before := tokenAt(tokens, len(tokens)-1)
		switch b := code[0]; {
		case b == ' ' || b == '\t' || b == '\r':
			code = code[1:]
			continue
		case b == '#' && language != "node", strings.HasPrefix(code, "//") && among(language, "node php"):
			_, code, _ = strings.Cut(code, "\n")
			t.text = "\n"
		case strings.HasPrefix(code, "/*") && among(language, "node php"):
			_, code, _ = strings.Cut(code, "*/")
			continue
		case b == '"' || b == '\'' || b == '`':
			prefixed := language == "python" && before.kind == word && among(strings.ToLower(before.text), "f r b rb br fr rf u")
			if t, code = lexString(language, code); prefixed {
				if tokens = tokens[:len(tokens)-1]; strings.ContainsAny(before.text, "fF") {
					t.kind = template
				}
			}
		case language == "ruby" && strings.HasPrefix(code, "%x") && len(code) > 2, language == "perl" && strings.HasPrefix(code, "qx") && len(code) > 2 && !isWordByte(code[2]):
			t.kind = backticks
			t.text, code, _ = strings.Cut(code[3:], closerOf(code[2]))
		case isWordByte(b):
			end := 1
			for end < len(code) && isWordByte(code[end]) {
				end++
			}
			t, code = token{word, code[:end]}, code[end:]
		default:
			t.text, code = code[:1], code[1:]
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func closerOf(opener byte) string {
	if at := strings.IndexByte("([{<", opener); at >= 0 {
		return ")]}>"[at : at+1]
	}
	return string([]byte{opener})
}

func lexString(language, code string) (t token, rest string) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); language == "python" && strings.HasPrefix(code, triple) {
		quote = triple
	}
	end := len(quote)
	for ; end < len(code) && !strings.HasPrefix(code[end:], quote); end++ {
		if code[end] == '\\' {
			end++
		}
	}
	end = min(end, len(code))
	t = token{literal, decodeEscapes(code[len(quote):end])}
	switch {
	case quote == "`" && language != "node":
		t.kind = backticks
	case quote == "`" || quote == `"` && among(language, "ruby perl php"):
		t.kind = template
	}
	return t, code[min(end+len(quote), len(code)):]
}
