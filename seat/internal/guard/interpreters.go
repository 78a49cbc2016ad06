package guard

import (
	"slices"
	"strings"
)

// interpreter is the shells and languages, which are given code as an argument, on stdin or in a file.
func (s *shell) interpreter(c call) (printed string, handled bool) {
	if among(c.name, "sh bash zsh dash ksh ash mksh fish csh tcsh") {
		return s.innerShell(c), true
	}
	language, inline, valued := languageOf(c.name)
	if language == "" {
		return "", false
	}
	args := c.args
	if language == "node" && among(first(args), "eval run") {
		args = append(map[string][]string{"eval": {"-e"}}[args[0]], args[1:]...)
	}
	switch o := leadingOptions(args, inline+" "+valued); {
	case o.has(inline):
		code := strings.Join(o.values(inline), "\n")
		if among(language, "perl ruby") && o.has("-i") {
			forEach(o.operands, s.write)
		} else if among(language, "perl ruby") && o.has("-n -p") {
			s.showAll(o.operands, "")
		}
		if s.inline(language, code); strings.Contains(c.stdin, fetched) && containsAny(code, "exec(", "eval(") {
			s.flag(ruleUnreadCode, "")
		}
	case language == "python" && o.has("-m"):
		at := slices.Index(args, o.value("-m"))
		s.runInner(append([]string{o.value("-m")}, after(args, at+1)...), c.stdin)
	case o.has("-c --check") && language != "python":
	case len(o.operands) == 0:
		s.inline(language, c.stdin)
	default:
		code, _ := s.contentOf(o.operands[0], c.stdin)
		s.inline(language, code)
		s.applyPatterns(call{name: programName(o.operands[0]), args: o.operands[1:]})
	}
	return derived(c.stdin), true
}

// languageOf also gives the options that hold code, and the others that take a value.
func languageOf(program string) (language, inline, valued string) {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy":
		return "python", "-c", "-m -W -X"
	case "node", "nodejs", "bun", "deno", "tsx", "ts-node":
		return "node", "-e -p -pe --eval --print", "-r --require --import --input-type"
	case "ruby":
		return "ruby", "-e", "-r -I -i?"
	case "perl":
		return "perl", "-e -E", "-I -M? -m? -i? -F?"
	case "php":
		return "php", "-r", "-d"
	}
	return "", "", ""
}

func (s *shell) innerShell(c call) string {
	args := slices.Clone(c.args)
	for i, arg := range args {
		if arg == "+o" || arg == "+x" || arg == "+e" {
			args[i] = "-" + arg[1:]
		}
	}
	switch o := leadingOptions(args, "-o -O --rcfile --init-file"); {
	case o.has("-n"):
		return ""
	case o.has("-c"):
		return s.runFile(o.operand(0), after(o.operands, 2), c.stdin)
	case o.has("-s") || len(o.operands) == 0:
		return s.runFile(c.stdin, o.operands, "")
	default:
		script, _ := s.contentOf(o.operands[0], c.stdin)
		return s.runFile(script, o.operands[1:], c.stdin) + anything
	}
}

// runFile reads a script in a shell of its own, or in the language that its first line names.
func (s *shell) runFile(script string, arguments []string, stdin string) string {
	if line, _, _ := strings.Cut(script, "\n"); strings.HasPrefix(line, "#!") {
		if language, _, _ := languageOf(programName(last(strings.Fields(line)))); language != "" {
			s.inline(language, script)
			return anything
		}
	}
	inner := s.subshell()
	inner.arguments = arguments
	for _, pair := range s.environ {
		name, value, _ := strings.Cut(pair, "=")
		inner.variables[name] = []string{value}
	}
	return inner.script(script, stdin)
}
