package guard

import (
	"path"
	"slices"
	"strings"
)

// call is one program with its arguments.
type call struct {
	// name is the program without its folder, and path as it was written.
	name, path string
	args       []string
	stdin      string
}

func (c call) String() string {
	return strings.Join(append([]string{c.name}, c.args[:min(len(c.args), 8)]...), " ")
}

// run judges one command whose words are expanded.
func (s *shell) run(argv []string, stdin string) string {
	if len(argv) == 0 || !s.spend(commandCost+16*len(argv)) {
		return ""
	}
	c := call{name: programName(argv[0]), path: argv[0], args: argv[1:], stdin: stdin}
	switch script, written := s.files[s.abs(c.path)]; {
	case strings.Contains(c.path, fetched):
		s.flag(ruleUnreadCode, "")
		return anything
	case c.path == anything: // it may be empty, or a wrapper, as in $SUDO rm
		return s.runInner(c.args, stdin)
	case written && strings.Contains(c.path, "/"):
		return s.runFile(script, c.args, stdin)
	}
	excused := s.excused
	defer func() { s.excused = excused }()
	s.applyOwnRules(c)
	if c.asksForHelp() {
		return anything
	}
	s.applyPatterns(c)
	for _, family := range []func(call) (string, bool){s.builtin, s.wrapper, s.interpreter, s.fileProgram, s.reader, s.network, s.database, s.system} {
		if printed, handled := family(c); handled {
			return printed
		}
	}
	switch dashes := slices.Index(c.args, "--"); {
	case c.name == "git":
		return s.git(c)
	case strings.HasPrefix(c.name, "git-"):
		c.args = append([]string{strings.TrimPrefix(c.name, "git-")}, c.args...)
		return s.git(c)
	case c.name == "jos":
		s.jos(c)
	case dashes >= 0 && !among(c.name, "go cargo npm pnpm yarn bun dotnet"): // what follows is mostly a command
		s.runInner(c.args[dashes+1:], stdin)
	}
	return derived(stdin)
}

func (s *shell) runInner(argv []string, stdin string) string {
	return s.nested(func() string { return s.run(argv, stdin) })
}

// programName leaves out the folder, a package's version, and the g of GNU's programs on a Mac.
func programName(word string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(path.Base(word), ".exe"), "@")
	if among(name, "grm gfind gsed gxargs gchmod gchown gdd gtimeout gcp gmv gcat gshred") {
		return name[1:]
	}
	return name
}

// asksForHelp is true only where --help cannot be a value, or belong to an inner command.
func (c call) asksForHelp() bool {
	return len(c.args) == 1 && among(c.args[0], "--help --version")
}

func (s *shell) applyPatterns(c call) {
	for _, rule := range toolRules() {
		for _, pattern := range rule.Patterns {
			if matches(pattern, c) && !c.mentions("--dry-run|--dryrun|--help|-help|--preview-only|--what-if|--generate-cli-skeleton") && last(c.args) != "help" && last(c.args) != "-h" {
				s.flag(rule.Name, c.String())
			}
		}
	}
}

func (s *shell) applyOwnRules(c call) {
	for _, rule := range s.policy.Rules {
		if !slices.ContainsFunc(rule.Patterns, func(pattern string) bool { return matches(pattern, c) }) {
			continue
		}
		if !s.excused || rule.Source == FromRepository {
			s.note(rule, c.String())
		}
		s.excused = s.excused || rule.Verdict == Allow
	}
}
