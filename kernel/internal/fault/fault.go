// Package fault holds the exit codes and the one error type that carries a
// code, a cause and a next step.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// The exit codes, the same for every command and every receipt.
const (
	Done         = 0
	NotDone      = 1
	Invalid      = 2
	Blocked      = 3
	Budget       = 4
	Unexecutable = 5
	Usage        = 64
	Internal     = 70
	Timeout      = 124
	Cancelled    = 130
	Killed       = 137
)

// Error is a failure that a person can act on.
type Error struct {
	Code     int       `json:"code"`
	Reason   string    `json:"reason"`
	Hint     string    `json:"hint,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	// InputVersion is the format version of an invalid document, where that could be told.
	InputVersion string `json:"input_version,omitempty"`
}

// New makes an Error with a formatted reason.
func New(code int, format string, args ...any) *Error {
	return &Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Try adds the next step and returns e.
func (e *Error) Try(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if len(e.Problems) > 0 {
		return e.Problems[0].String()
	}
	return e.Reason
}

// From returns the Error inside err. Anything else is taken for trouble with
// the machine, such as a full disk, and gets the code Unexecutable.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: Unexecutable, Reason: err.Error()}
}

// Cause strips the operation and path from a file system error, for messages
// that already name the file.
func Cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return link.Err
	}
	return err
}
