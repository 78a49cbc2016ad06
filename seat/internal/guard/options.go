package guard

import (
	"slices"
	"strings"
)

// options is a program's arguments as getopt would read them.
type options struct {
	given    []option
	operands []string
	// beforeDashes counts the operands in front of --, or is -1 with none.
	beforeDashes int
}

type option struct{ name, value string }

// readOptions takes options from anywhere in args. valued lists those that take
// a value, as in "-m --message"; one that ends in ? takes it only when attached.
func readOptions(args []string, valued string) options { return scanOptions(args, valued, false) }

// leadingOptions stops at the first operand, as a program does that runs another.
func leadingOptions(args []string, valued string) options { return scanOptions(args, valued, true) }

func scanOptions(args []string, valued string, stopAtOperand bool) options {
	o := options{beforeDashes: -1}
	for i := 0; i < len(args); i++ {
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch arg := args[i]; {
		case arg == "--":
			o.beforeDashes, o.operands = len(o.operands), append(o.operands, args[i+1:]...)
			return o
		case !isOption(arg) && stopAtOperand:
			o.operands = args[i:]
			return o
		case !isOption(arg):
			o.operands = append(o.operands, arg)
		case strings.HasPrefix(arg, "--") || among(arg, valued):
			name, value, attached := strings.Cut(arg, "=")
			if !attached && among(name, valued) {
				value = next()
			}
			o.given = append(o.given, option{name, value})
		default:
			o.cluster(arg[1:], valued, next)
		}
	}
	return o
}

func (o *options) cluster(letters, valued string, next func() string) {
	const longest = 32
	for i := 0; i < min(len(letters), longest); i++ {
		name, rest := "-"+letters[i:i+1], letters[i+1:]
		if needs := among(name, valued); needs || among(name+"?", valued) {
			if needs && rest == "" {
				rest = next()
			}
			o.given = append(o.given, option{name, rest})
			return
		}
		o.given = append(o.given, option{name: name})
	}
}

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// is allows for the abbreviations that git and GNU's programs take.
func (o option) is(names string) bool {
	const shortest = len("--har")
	for name := range strings.SplitSeq(names, " ") {
		if name == o.name || len(o.name) >= shortest && strings.HasPrefix(name, o.name) && name[len(o.name)] != '-' {
			return true
		}
	}
	return false
}

func (o options) has(names string) bool {
	return slices.ContainsFunc(o.given, func(given option) bool { return given.is(names) })
}

func (o options) values(names string) (values []string) {
	for _, given := range o.given {
		if given.is(names) {
			values = append(values, given.value)
		}
	}
	return values
}

// value is the last that was given, or "".
func (o options) value(names string) string { return last(o.values(names)) }

func (o options) operand(i int) string { return first(after(o.operands, i)) }

func after(words []string, count int) []string { return words[min(count, len(words)):] }

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func last(words []string) string { return first(after(words, max(len(words)-1, 0))) }
