package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// builtin is the shell's own commands, and the small programs whose output the guard can work out.
func (s *shell) builtin(c call) (printed string, handled bool) {
	switch o := leadingOptions(c.args, ""); c.name {
	case "cd", "pushd":
		s.changeFolder(cmp.Or(o.operand(0), s.home))
	case "popd":
		s.changeFolder("-")
	case "eval":
		printed = s.script(strings.Join(c.args, " "), c.stdin)
	case "source", ".":
		if script, written := s.contentOf(first(c.args), c.stdin); written {
			printed = s.script(script, "")
		}
	case "trap":
		if len(o.operands) > 1 && o.operands[0] != "-" {
			s.subshell().script(o.operands[0], "")
		}
	case "alias":
		for _, definition := range o.operands {
			_, line, _ := strings.Cut(definition, "=")
			s.subshell().script(line, "")
		}
	case "read", "mapfile", "readarray":
		for _, name := range leadingOptions(c.args, "-d -n -N -p -u").operands {
			s.variables[name] = []string{cmp.Or(strings.TrimSpace(c.stdin), anything)}
		}
	case "set":
		if o.beforeDashes == 0 {
			s.arguments = o.operands
		}
	case "unset":
		for _, name := range o.operands {
			s.variables[name] = []string{""}
			s.setSeat(name, "")
		}
	default:
		return s.printer(c, o)
	}
	return printed, true
}

func (s *shell) changeFolder(to string) {
	if to == "-" {
		to = cmp.Or(s.previous, anything)
	}
	const longest = 4096
	if s.dir, s.previous = s.abs(to), s.dir; len(s.dir) > longest || !s.spend(len(s.dir)) {
		s.dir = anything
	}
}

func (s *shell) printer(c call, o options) (printed string, handled bool) {
	switch c.name {
	case ":", "true", "false", "test", "[", "exit", "return", "sleep", "mkdir", "wait", "man", "type":
		return "", true
	case "echo", "yes":
		if printed = strings.Join(o.operands, " "); o.has("-e") {
			printed = decodeEscapes(printed)
		}
	case "printf":
		return s.printf(o.operand(0), after(o.operands, 1)), true
	case "pwd":
		printed = s.dir
	case "which":
		printed = o.operand(0)
	case "realpath", "readlink":
		printed = s.abs(o.operand(0))
	case "dirname":
		printed = path.Dir(o.operand(0))
		if !known(o.operand(0)) && printed == "." {
			printed = anything
		}
	case "basename":
		printed = strings.ReplaceAll(path.Base(o.operand(0)), anything, someName)
	case "mktemp":
		printed = temporaryName(readOptions(c.args, "-p --suffix"))
	case "date", "whoami", "id", "hostname", "uname", "uuidgen", "seq", "nproc":
		printed = someName
	case "ls":
		printed = listed(readOptions(c.args, "-I -w"))
	default:
		return "", false
	}
	return printed + "\n", true
}

func temporaryName(o options) string {
	folder, template := o.value("-p --tmpdir"), o.operand(0)
	if template == "" || folder != "" || o.has("-t --tmpdir") {
		return cmp.Or(folder, "/tmp") + "/tmp." + someName
	}
	return template
}

func listed(o options) string {
	if o.has("-d") || slices.ContainsFunc(o.operands, isGlob) {
		return strings.Join(o.operands, "\n")
	}
	return "*"
}

func (s *shell) printf(format string, args []string) string {
	var printed strings.Builder
	for format = decodeEscapes(format); s.spend(len(format)); {
		before := len(args)
		for i, piece := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%") {
			if verb := strings.IndexAny(piece, "sdbqfxc"); i > 0 && verb >= 0 {
				piece, args = first(args)+piece[verb+1:], after(args, 1)
			}
			printed.WriteString(piece)
		}
		if len(args) == 0 || len(args) == before {
			break
		}
	}
	return printed.String()
}
