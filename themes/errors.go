package themes

import (
	"fmt"
	"strings"
)

// Error is why a theme cannot be used.
type Error struct {
	// File, Line and Key say where, as far as is known.
	File          string
	Line          int
	Key           string
	Message, Hint string
}

// Cause is the place and the message, without the hint.
func (e *Error) Cause() string {
	cause := e.Message
	if e.Key != "" {
		cause = e.Key + ": " + cause
	}
	switch {
	case e.Line > 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, cause)
	case e.File != "":
		return e.File + ": " + cause
	}
	return cause
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Cause()
	}
	return e.Cause() + "; " + e.Hint
}

// suggest names the choice that word is a slip for, or else all of them.
func suggest(word string, choices []string) string {
	if near := nearest(word, choices); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use one of " + strings.Join(choices, ", ")
}

func nearest(word string, choices []string) (best string) {
	least := 3
	for _, choice := range choices {
		if edits := distance(strings.ToLower(word), choice); edits < least && edits < len(word) {
			best, least = choice, edits
		}
	}
	return best
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
