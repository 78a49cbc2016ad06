package guard

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Expanding words. Globs stay as they are written, for the rules about paths to read.

// splitter gathers the fields of one word.
type splitter struct {
	fields []string
	open   strings.Builder
	begun  bool
}

func (f *splitter) add(text string) {
	f.open.WriteString(text)
	f.begun = true
}

func (f *splitter) end() {
	if f.begun {
		f.fields = append(f.fields, f.open.String())
	}
	f.open.Reset()
	f.begun = false
}

func (f *splitter) split(text string) {
	for _, r := range text {
		if r == ' ' || r == '\t' || r == '\n' {
			f.end()
		} else {
			f.open.WriteRune(r)
			f.begun = true
		}
	}
}

func (s *shell) fields(words []*syntax.Word) (fields []string) {
	for _, word := range words {
		for _, alternative := range s.braces(word) {
			var f splitter
			s.expandParts(&f, alternative.Parts, f.split)
			f.end()
			fields = append(fields, f.fields...)
		}
	}
	return fields
}

// braces is the first few of a word's alternatives; a long sequence has nothing new to show.
func (s *shell) braces(word *syntax.Word) (words []*syntax.Word) {
	const most, longest = 256, 4096
	if word == nil {
		return nil
	}
	copied := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if word.End().Offset()-word.Pos().Offset() > longest || !syntax.SplitBraces(copied) {
		return []*syntax.Word{word}
	}
	for alternative, err := range expand.BracesSeq(nil, copied) {
		if words = append(words, cmp.Or(alternative, word)); err != nil || len(words) == most || !s.spend(commandCost) {
			break
		}
	}
	return words
}

// text is a word that is not split, as in an assignment.
func (s *shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var f splitter
	s.expandParts(&f, word.Parts, f.add)
	f.end()
	return strings.Join(f.fields, " ")
}

// expandParts hands what is expanded outside quotes to unquoted.
func (s *shell) expandParts(f *splitter, parts []syntax.WordPart, unquoted func(string)) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := unescape(p.Value, "")
			if i == 0 && strings.HasPrefix(p.Value, "~") {
				text = s.tilde(text)
			}
			s.spend(len(text))
			f.add(text)
		case *syntax.SglQuoted:
			s.spend(len(p.Value))
			if p.Dollar {
				f.add(decodeEscapes(p.Value))
			} else {
				f.add(p.Value)
			}
		case *syntax.DblQuoted:
			f.add("")
			s.expandQuoted(f, p.Parts, "$`\"\\")
		default:
			unquoted(strings.Join(s.expansion(part), " "))
		}
	}
}

func (s *shell) expandQuoted(f *splitter, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			s.spend(len(literal.Value))
			f.add(unescape(literal.Value, escapable))
			continue
		}
		for i, value := range s.expansion(part) {
			if i > 0 {
				f.end()
			}
			f.add(value)
		}
	}
}

func (s *shell) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	var f splitter
	s.expandQuoted(&f, r.Hdoc.Parts, "$`\\")
	f.end()
	return strings.Join(f.fields, " ")
}

func (s *shell) expansion(part syntax.WordPart) (values []string) {
	switch p := part.(type) {
	case *syntax.ParamExp:
		values = s.parameter(p)
	case *syntax.CmdSubst:
		values = []string{strings.TrimRight(s.substitute(p.Stmts), "\n")}
	case *syntax.ProcSubst:
		name := "/dev/fd/" + strconv.Itoa(100+len(s.files))
		s.files[name] = s.substitute(p.Stmts)
		values = []string{name}
	case *syntax.ExtGlob:
		values = []string{"*"}
	default:
		s.substitutionsIn(part)
		values = []string{someName}
	}
	for _, value := range values {
		if !s.spend(len(value) + 16) {
			return nil
		}
	}
	return values
}

func (s *shell) substitute(statements []*syntax.Stmt) string {
	return s.nested(func() string { return s.subshell().statements(statements, "") })
}

// substitutionsIn reads the commands inside a test or a sum.
func (s *shell) substitutionsIn(node syntax.Node) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		if substitution, ok := inner.(*syntax.CmdSubst); ok {
			s.substitute(substitution.Stmts)
			return false
		}
		return s.spend(commandCost)
	})
}

func (s *shell) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil {
		s.substitutionsIn(p)
		return []string{anything}
	}
	values, set := s.variable(p.Param.Value)
	value := strings.Join(values, " ")
	switch index, _ := p.Index.(*syntax.Word); {
	case p.Repl != nil:
		return []string{s.replaced(value, p.Repl)}
	case p.Exp != nil:
		return []string{s.operated(value, set, p.Exp)}
	case p.Index != nil:
		s.substitutionsIn(p.Index)
		if at, err := strconv.Atoi(s.text(index)); err == nil && at >= 0 && at < len(values) {
			return values[at : at+1]
		}
	}
	return values
}

func (s *shell) replaced(value string, r *syntax.Replace) string {
	old, with := s.text(r.Orig), s.text(r.With)
	if old == "" || !s.spend(strings.Count(value, old)*len(with)) {
		return value
	}
	if r.All {
		return strings.ReplaceAll(value, old, with)
	}
	return strings.Replace(value, old, with, 1)
}

func (s *shell) operated(value string, set bool, e *syntax.Expansion) string {
	word := s.nested(func() string { return s.text(e.Word) })
	switch e.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if (!set || value == "") && word != "" {
			return word
		}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return word
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if word == "/*" {
			return path.Dir(value)
		}
		return strings.TrimSuffix(value, word)
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if word == "*/" {
			return path.Base(value)
		}
		return strings.TrimPrefix(value, word)
	}
	return value
}

// variable knows what the line has set, and the few that say where things are.
// The rest of the agent's environment need not be the hook's.
func (s *shell) variable(name string) (values []string, set bool) {
	if values, set := s.variables[name]; set {
		return values, true
	}
	value := ""
	switch position, err := strconv.Atoi(name); {
	case err == nil && position > 0 && position <= len(s.arguments):
		value = s.arguments[position-1]
	case (name == "@" || name == "*") && len(s.arguments) > 0:
		return s.arguments, true
	case name == "HOME":
		value = s.home
	case name == "PWD":
		value = s.dir
	case name == "JOS_HOME":
		value = s.world.JosHome
	case among(name, "$ ! ? # RANDOM BASHPID UID USER LOGNAME HOSTNAME"):
		value = someName
	case name == "TMPDIR":
		value = cmp.Or(s.world.Getenv(name), "/tmp")
	case among(name, "CLAUDE_PROJECT_DIR GITHUB_WORKSPACE"):
		value = s.tree
	}
	return []string{cmp.Or(value, anything)}, value != ""
}

func (s *shell) tilde(text string) string {
	first, rest, _ := strings.Cut(text, "/")
	switch {
	case !strings.HasPrefix(first, "~"):
		return text
	case first == "~":
		first = s.home
	case first == "~+":
		first = s.dir
	default:
		first = "/home/" + first[1:]
	}
	return strings.TrimSuffix(first+"/"+rest, "/")
}

// unescape drops the backslashes before the given characters, or before any.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// decodeEscapes reads those of C, as $'...', printf and most languages have them.
func decodeEscapes(text string) string {
	var plain strings.Builder
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found || after == "" {
			break
		}
		if r, _, rest, err := strconv.UnquoteChar(text[len(before):], 0); err == nil && !unicode.Is(unicode.Co, r) {
			plain.WriteRune(r)
			text = rest
			continue
		}
		if after[0] != '\'' && after[0] != '"' {
			plain.WriteByte('\\')
		}
		plain.WriteByte(after[0])
		text = after[1:]
	}
	return plain.String()
}
