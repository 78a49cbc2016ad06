package guard

import "strings"

// Marks stand in text for what cannot be known without running the line. They are
// characters of private use, so they pass through joining, quoting and parsing again.
const (
	// anything may be empty, or any path at all.
	anything = "\uE000"
	// someName is one name, of a file say: never empty, and with no slash.
	someName = "\uE001"
	// fetched is text from the network, or decoded: nobody has read it.
	fetched = "\uE002"
	marks   = anything + someName + fetched
)

func known(text string) bool { return !strings.ContainsAny(text, marks) }

func replaceMarks(text string, with rune) string {
	if known(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(marks, r) {
			return with
		}
		return r
	}, text)
}

// unmarked keeps a line's own characters from passing for marks.
func unmarked(text string) string { return replaceMarks(text, '\uFFFD') }

func readable(text string) string { return replaceMarks(text, '?') }

// derived is what a program makes of its input when the guard does not follow how.
func derived(input ...string) string {
	for _, text := range input {
		if strings.Contains(text, fetched) {
			return fetched
		}
	}
	return anything
}

// among reports whether word is in a list that spaces separate.
func among(word, list string) bool {
	for each := range strings.SplitSeq(list, " ") {
		if each == word && each != "" {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
