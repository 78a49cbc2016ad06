package guard

import "strings"

// Working out the paths and commands that inline code builds.

// list is the members of a list, or else the one value.
func (p program) list(expression []token) (values []string) {
	if named, ok := p.names[tokenAt(expression, 0).text]; ok && len(expression) == 1 && expression[0].kind == word {
		return named
	}
	if !tokenAt(expression, 0).is("[") {
		return []string{p.value(expression)}
	}
	inner := p
	inner.tokens = expression
	for _, member := range inner.split(1) {
		values = append(values, p.value(member))
	}
	return values
}

// value joins an expression's strings, and the places that it names. Of calls it
// keeps only the arguments, so Path("a") / "b" and join("a", "b") are both a/b.
func (p program) value(expression []token) string {
	var value strings.Builder
	for i := 0; i < len(expression) && p.spend(commandCost+value.Len()); i++ {
		t, next, before := expression[i], tokenAt(expression, i+1), tokenAt(expression, i-1)
		switch {
		case t.text == "require" && t.kind == word:
			i += len("(s)")
		case t.text == "HOME" && !before.is("/ ,") || t.kind == word && among(t.text, "home homedir"):
			value.WriteString(p.home)
		case t.kind == word && among(t.text, "cwd getcwd pwd __dirname"):
			value.WriteString(p.dir)
		case t.kind == word && among(t.text, "mkdtemp mkdtempSync mktmpdir tempdir TemporaryDirectory"):
			return "/tmp/" + someName
		case t.kind == word && among(t.text, "tmpdir gettempdir"):
			value.WriteString("/tmp")
		case t.kind == word && among(t.text, "parent parents") && !next.is("("):
			value.WriteString("/..")
		case t.kind == word && among(t.text, "glob rglob iterdir") && value.Len() > 0:
			value.WriteString(map[string]string{"iterdir": "/*", "glob": "/", "rglob": "/" + someName + "/"}[t.text])
		case t.kind == literal || t.kind == template:
			if tokenAt(expression, i-2).kind == word && among(tokenAt(expression, i-2).text, "environ getenv get env ENV") {
				t = token{literal, anything}
			}
			value.WriteString(p.literal(t))
		case t.is("/ ,") && value.Len() > 0:
			value.WriteString("/")
		case t.kind == word && p.names[t.text] != nil && !before.is("."):
			value.WriteString(last(p.names[t.text]))
		case t.kind == word && !before.is(".") && !next.is(". ( { :") && !among(t.text, "ENV await new"):
			value.WriteString(anything)
		}
	}
	if value.Len() == 0 {
		return anything
	}
	return value.String()
}

func (p program) literal(t token) string {
	if t.kind == template {
		t.text = p.fill(t.text)
	}
	if t.text == "~" || strings.HasPrefix(t.text, "~/") {
		return p.tilde(t.text)
	}
	return t.text
}

// fill puts values in the place of {x}, ${x} and #{x}.
func (p program) fill(text string) string {
	var filled strings.Builder
	for p.spend(filled.Len()) {
		before, rest, opened := strings.Cut(text, "{")
		inner, rest, closed := strings.Cut(rest, "}")
		if !opened || !closed || inner == "" {
			break
		}
		value := p.nested(func() string { return p.value(lex(p.language, inner)) })
		filled.WriteString(strings.TrimRight(strings.TrimSuffix(before, "$ENV"), "$#") + value)
		text = rest
	}
	return filled.String() + text
}

// receiver is the expression in front of the dot before a method's name.
func (p program) receiver(at int) []token {
	const longest = 100
	end := max(at-1, 0)
	start := end
	for depth := 0; start > max(end-longest, 0); start-- {
		switch t := p.tokens[start-1]; {
		case t.is(") ]"):
			depth++
		case t.is("( [") && depth > 0:
			depth--
		case depth == 0 && !t.is(".") && (t.kind != word || p.tokens[start].kind == word):
			return p.tokens[start:end]
		}
	}
	return p.tokens[start:end]
}
