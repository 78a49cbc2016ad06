package tracker

import (
	"errors"
	"fmt"
)

// Refusal is a change or a question that the rules do not allow. Nothing was changed.
type Refusal struct {
	// Invalid is set when what was asked is malformed or names nothing, and
	// not when it only cannot be done as things stand.
	Invalid      bool
	Reason, Hint string
}

func (r *Refusal) Error() string { return r.Reason }

func refused(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *Refusal {
	return &Refusal{Invalid: true, Reason: fmt.Sprintf(format, args...)}
}

func (r *Refusal) try(format string, args ...any) *Refusal {
	r.Hint = fmt.Sprintf(format, args...)
	return r
}

func isRefusal(err error) bool {
	_, is := errors.AsType[*Refusal](err)
	return is
}
