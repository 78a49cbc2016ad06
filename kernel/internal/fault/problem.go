package fault

import (
	"cmp"
	"fmt"
	"slices"
)

// maxProblems keeps a document that is wrong everywhere from flooding the screen.
const maxProblems = 100

// Problem is one thing wrong with a document.
type Problem struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
	Pointer string `json:"pointer"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Via is File relative to the document that was asked for, when it is another one.
	Via string `json:"via,omitempty"`
}

// Brief is the problem as the format's result object lists it.
func (p Problem) Brief() string {
	text := cmp.Or(p.Pointer, "/") + ": " + p.Message
	if p.Via != "" {
		return p.Via + ": " + text
	}
	return text
}

// String is the problem as a compiler would print it.
func (p Problem) String() string {
	text := cmp.Or(p.Pointer, "/") + ": " + p.Message
	switch {
	case p.File == "":
		return text
	case p.Line == 0:
		return p.File + ": " + text
	}
	return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, text)
}

// Briefs lists problems in the result object's form.
func Briefs(problems []Problem) []string {
	briefs := make([]string, len(problems))
	for i, p := range problems {
		briefs[i] = p.Brief()
	}
	return briefs
}

// InvalidDocument gathers problems into one error, ordered by pointer.
func InvalidDocument(problems ...Problem) *Error {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Brief(), b.Brief()) })
	problems = slices.Compact(problems)
	problems = problems[:min(len(problems), maxProblems)]
	return &Error{Code: Invalid, Reason: "invalid document", Hint: problems[0].Hint, Problems: problems}
}
