package guard

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell is the state of one shell. Its methods take what is on stdin, and return what is printed.
type shell struct {
	*trial
	place
	variables map[string][]string
	arguments []string
	functions map[string]*function
	// environ is the assignments in front of the command that is being read.
	environ []string
	// loading is set while text goes into variables, where nobody sees it.
	loading bool
}

type function struct {
	body   *syntax.Stmt
	called bool
}

func newShell(world World, policy Policy) *shell {
	t := &trial{world: world, policy: policy, verdict: Judgement{Verdict: Allow}, files: map[string]string{}, branches: map[string]string{}}
	return &shell{trial: t, place: localPlace(world), variables: map[string][]string{}, functions: map[string]*function{}}
}

// subshell is a copy whose changes do not come back.
func (s *shell) subshell() *shell {
	copied := *s
	s.spend(16 * len(s.variables))
	copied.variables = maps.Clone(s.variables)
	return &copied
}

func (s *shell) script(text, stdin string) string {
	if !s.spend(len(text) + commandCost) {
		return ""
	}
	file, err := parse(text)
	if err != nil {
		s.flag(ruleUnreadable, err.Error())
		return anything
	}
	return s.nested(func() string { return s.statements(file.Stmts, stdin) })
}

// runUncalled reads the functions that the line only defines: a later line may call them.
func (s *shell) runUncalled() {
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if f := s.functions[name]; !f.called {
			s.subshell().callFunction(f, []string{someName}, "")
		}
	}
}

func (s *shell) callFunction(f *function, arguments []string, stdin string) string {
	outer := s.arguments
	f.called, s.arguments = true, arguments
	defer func() { s.arguments = outer }()
	return s.nested(func() string { return s.statement(f.body, stdin) })
}

func (s *shell) statements(list []*syntax.Stmt, stdin string) string {
	var printed strings.Builder
	for _, statement := range list {
		printed.WriteString(s.statement(statement, stdin))
	}
	return printed.String()
}

func (s *shell) statement(statement *syntax.Stmt, stdin string) string {
	if statement == nil || !s.spend(commandCost+len(stdin)) {
		return ""
	}
	const longestChain = 5000
	if s.chained++; s.chained > longestChain {
		s.spend(budget)
	}
	defer func() { s.chained-- }()
	stdin, outputs := s.redirect(statement.Redirs, stdin)
	printed := s.command(statement.Cmd, stdin)
	if statement.Cmd == nil {
		printed = stdin // as in $(< file)
	}
	if !s.spend(len(printed)) {
		return ""
	}
	for _, output := range outputs {
		output(printed)
	}
	return printed
}

// redirect returns the new stdin, and what is to be done with stdout.
func (s *shell) redirect(redirects []*syntax.Redirect, stdin string) (_ string, outputs []func(string)) {
	for _, r := range redirects {
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			stdin = s.hereDocument(r)
			continue
		}
		switch target := s.text(r.Word); r.Op {
		case syntax.WordHdoc:
			stdin = target + "\n"
		case syntax.RdrIn:
			stdin = s.show(target)
		case syntax.DplIn:
		case syntax.AppOut, syntax.AppAll, syntax.AppClob, syntax.AppAllClob, syntax.RdrInOut:
			s.write(target)
			outputs = append(outputs, func(printed string) { s.remember(target, s.files[s.abs(target)]+printed) })
		default:
			if r.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
				s.overwrite(target)
				outputs = append(outputs, func(printed string) { s.remember(target, printed) })
			}
		}
	}
	return stdin, outputs
}

// command takes every branch, and goes round each loop once for each of its words.
func (s *shell) command(command syntax.Command, stdin string) string {
	switch c := command.(type) {
	case nil:
		return ""
	case *syntax.CallExpr:
		return s.simple(c, stdin)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return s.subshell().statement(c.Y, s.subshell().statement(c.X, stdin))
		}
		return s.statement(c.X, stdin) + s.statement(c.Y, stdin)
	case *syntax.Block:
		return s.statements(c.Stmts, stdin)
	case *syntax.Subshell:
		return s.nested(func() string { return s.subshell().statements(c.Stmts, stdin) })
	case *syntax.IfClause:
		var printed strings.Builder
		for ; c != nil; c = c.Else {
			printed.WriteString(s.statements(c.Cond, stdin) + s.statements(c.Then, stdin))
		}
		return printed.String()
	case *syntax.WhileClause:
		var printed strings.Builder
		for _, line := range items(stdin, isNewline) {
			printed.WriteString(s.statements(c.Cond, line) + s.statements(c.Do, line))
		}
		return printed.String()
	case *syntax.ForClause:
		return s.loop(c, stdin)
	case *syntax.CaseClause:
		var printed strings.Builder
		s.text(c.Word)
		for _, item := range c.Items {
			printed.WriteString(s.statements(item.Stmts, stdin))
		}
		return printed.String()
	case *syntax.FuncDecl:
		if c.Name == nil {
			return s.statement(c.Body, stdin)
		}
		s.functions[c.Name.Value] = &function{body: c.Body}
	case *syntax.DeclClause:
		s.declare(c)
	case *syntax.TimeClause:
		return s.statement(c.Stmt, stdin)
	case *syntax.CoprocClause:
		return s.statement(c.Stmt, stdin)
	default:
		s.substitutionsIn(c)
	}
	return ""
}

func isNewline(r rune) bool { return r == '\n' || r == 0 }

// items is the pieces of a text, or else one that could be anything.
func items(text string, separates func(rune) bool) []string {
	if pieces := strings.FieldsFunc(text, separates); len(pieces) > 0 {
		return pieces
	}
	return []string{anything}
}

func (s *shell) loop(loop *syntax.ForClause, stdin string) string {
	words, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		s.substitutionsIn(loop.Loop)
		return s.statements(loop.Do, stdin)
	}
	values := s.fields(words.Items)
	if len(values) == 0 {
		values = append(slices.Clone(s.arguments), anything)
	}
	var printed strings.Builder
	for _, value := range values {
		s.variables[words.Name.Value] = []string{value}
		printed.WriteString(s.statements(loop.Do, stdin))
	}
	return printed.String()
}

func (s *shell) declare(declaration *syntax.DeclClause) {
	loading := s.loading
	for _, assignment := range declaration.Args {
		s.loading = assignment.Name == nil // as in export $(cat .env)
		s.assign(assignment)
	}
	s.loading = loading
}

func (s *shell) assign(assignment *syntax.Assign) {
	var values []string
	switch {
	case assignment.Name == nil:
		s.text(assignment.Value)
		return
	case assignment.Naked:
		return
	case assignment.Array != nil:
		for _, element := range assignment.Array.Elems {
			values = append(values, s.fields([]*syntax.Word{element.Value})...)
		}
	default:
		values = []string{s.text(assignment.Value)}
	}
	switch before := s.variables[assignment.Name.Value]; {
	case assignment.Append && assignment.Array == nil && len(before) == 1:
		values[0] = before[0] + values[0]
	case assignment.Append || assignment.Index != nil:
		values = slices.Concat(before, values)
	}
	s.spend(16 * len(values))
	s.variables[assignment.Name.Value] = values
	s.setSeat(assignment.Name.Value, strings.Join(values, " "))
}

func (s *shell) simple(c *syntax.CallExpr, stdin string) string {
	if len(c.Args) == 0 {
		for _, assignment := range c.Assigns {
			s.assign(assignment)
		}
		return ""
	}
	loading, environ := s.loading, s.environ
	s.loading = loading || among(c.Args[0].Lit(), "env eval source .") && !slices.ContainsFunc(c.Args[1:], func(w *syntax.Word) bool { return w.Lit() == "echo" })
	argv := s.fields(c.Args)
	s.loading = loading
	for _, assignment := range c.Assigns {
		if assignment.Name != nil {
			s.environ = append(slices.Clip(s.environ), assignment.Name.Value+"="+s.text(assignment.Value))
		}
	}
	defer func() { s.environ = environ }()
	if len(argv) > 0 && s.functions[argv[0]] != nil {
		return s.callFunction(s.functions[argv[0]], argv[1:], stdin)
	}
	return s.run(argv, stdin)
}

// setting is a variable as the command that is being read would see it, if the line has set it.
func (s *shell) setting(name string) (value string, set bool) {
	for _, pair := range slices.Backward(s.environ) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value, true
		}
	}
	values, set := s.variables[name]
	return strings.Join(values, " "), set
}
