package guard

import (
	"path"
	"slices"
	"strings"
)

// A pattern is words that describe a command, as in "docker compose down -v|--volumes".
//
// The first is the program. Those with a dash are options that must be given,
// anywhere, and those with ! must not be. The others are its first operands in
// order, where ** stands for any number. A word may have | between alternatives
// and * for any text. An option's value, and NAME=value, are stepped over.
func matches(pattern string, c call) bool {
	program, rest, _ := strings.Cut(strings.TrimSpace(pattern), " ")
	if !wordMatches(program, c.name) && !wordMatches(program, c.path) {
		return false
	}
	var operands []string
	for word := range strings.FieldsSeq(rest) {
		unwanted, negated := strings.CutPrefix(word, "!")
		switch {
		case negated && c.mentions(unwanted), !negated && isOption(word) && !c.mentions(word):
			return false
		case !negated && !isOption(word):
			operands = append(operands, word)
		}
	}
	return operandsMatch(operands, c.args)
}

func wordMatches(alternatives, word string) bool {
	for alternative := range strings.SplitSeq(alternatives, "|") {
		if alternative == word || strings.Contains(alternative, "*") && globMatches(alternative, word) {
			return true
		}
	}
	return false
}

// globMatches lets * match slashes too.
func globMatches(glob, text string) bool {
	matched, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00")) // a bad pattern matches nothing
	return matched
}

// mentions reports whether any argument is one of the alternatives, be it with a value or in a cluster of letters.
func (c call) mentions(alternatives string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		if wordMatches(alternatives, arg) || isOption(name) && wordMatches(alternatives, name) && !among(value, "false none") {
			return true
		}
		const longestCluster = len("-xyzw")
		if !isOption(arg) || arg[1] == '-' || len(arg) > longestCluster {
			return false
		}
		return strings.ContainsFunc(arg[1:], func(letter rune) bool { return wordMatches(alternatives, "-"+string(letter)) })
	})
}

// operandsMatch keeps, for each count of words, whether the arguments so far can have matched that many.
func operandsMatch(words, args []string) bool {
	reached, mayBeValue := make([]bool, len(words)+1), false
	reached[0] = true
	for _, arg := range args {
		if isOption(arg) || strings.HasPrefix(arg, "+") {
			mayBeValue = !strings.Contains(arg, "=") && arg != "--"
			continue
		}
		mayBeValue = mayBeValue || strings.Contains(arg, "=")
		next := make([]bool, len(reached))
		for i, word := range words {
			switch {
			case !reached[i]:
			case word == "**":
				next[i], reached[i+1] = true, true
			default:
				next[i], next[i+1] = next[i] || mayBeValue, next[i+1] || wordMatches(word, arg)
			}
		}
		if reached[len(words)] || !slices.Contains(next, true) {
			return reached[len(words)]
		}
		reached, mayBeValue = next, false
	}
	return reached[len(words)]
}
