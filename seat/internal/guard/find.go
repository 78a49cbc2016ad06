package guard

import (
	"cmp"
	"slices"
	"strings"
)

// search is what find or fd is asked for.
type search struct {
	roots []string
	// names is the globs that it looks for, and narrowed says that it has some other test.
	names             []string
	narrowed, deletes bool
	commands          [][]string
}

func (s *shell) find(c call) string {
	q := readFind(c.args)
	if c.name != "find" {
		q = readFd(c.args)
	}
	if len(q.roots) == 0 {
		q.roots = []string{"."}
	}
	var printed strings.Builder
	for _, root := range q.roots {
		for _, found := range q.under(root) {
			if !s.spend(commandCost) {
				return ""
			}
			printed.WriteString(found + "\n")
			if q.deletes {
				s.remove(found, true)
			}
			for _, argv := range q.commands {
				s.runFor(argv, "{}", found)
				if programName(first(argv)) == "rm" { // file by file, it empties folders all the same
					s.remove(found, true)
				}
			}
		}
	}
	return printed.String()
}

// under stands for what would be found in a folder: all of it, unless a test picks some.
func (q search) under(root string) (found []string) {
	for _, name := range q.names {
		if strings.Trim(name, "*") == "" {
			return []string{root + "/*"}
		}
		found = append(found, root+"/"+someName+"/"+name)
	}
	switch {
	case len(found) > 0:
		return found
	case q.narrowed:
		return []string{root + "/" + someName + "/" + someName}
	}
	return []string{root + "/*"}
}

func readFind(args []string) (q search) {
	for len(args) > 0 && among(args[0], "-L -H -P -E -x") {
		args = args[1:]
	}
	for ; len(args) > 0 && !isOption(args[0]) && !among(args[0], "( !"); args = args[1:] {
		q.roots = append(q.roots, args[0])
	}
	for i := 0; i < len(args); i++ {
		negated := i > 0 && among(args[i-1], "! -not")
		switch arg, rest := args[i], args[i+1:]; {
		case arg == "-delete":
			q.deletes = true
		case among(arg, "-exec -execdir -ok -okdir"):
			end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" })
			if end < 0 {
				end = len(rest)
			}
			q.commands, i = append(q.commands, rest[:end]), i+end+1
		case negated || first(after(rest, 1)) == "-prune" && first(after(rest, 2)) == "-o":
		case among(arg, "-name -iname"):
			q.names, i = append(q.names, first(rest)), i+1
		case among(arg, "-path -ipath -wholename -regex -iregex -empty -size -newer -xtype -lname -mtime -mmin") || arg == "-type" && first(rest) == "l":
			q.narrowed = true
		}
	}
	return q
}

func readFd(args []string) (q search) {
	if at := slices.IndexFunc(args, func(arg string) bool { return among(arg, "-x -X --exec --exec-batch") }); at >= 0 {
		command := slices.Clone(args[at+1:])
		if !containsAny(strings.Join(command, " "), "{}") {
			command = append(command, "{}")
		}
		args, q.commands = args[:at], [][]string{command}
	}
	o := readOptions(args, "-e -t -d -E -S --extension --type --max-depth --exclude")
	q.roots, q.narrowed = after(o.operands, 1), o.has("-e --extension") || cmp.Or(o.operand(0), ".") != "."
	return q
}
