package guard

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// parse reads a script as bash, or else as zsh, which is some runners' shell.
func parse(script string) (*syntax.File, error) {
	file, err := parseAs(script, syntax.LangBash)
	if _, ofAnotherShell := errors.AsType[syntax.LangError](err); ofAnotherShell {
		if file, err := parseAs(script, syntax.LangZsh); err == nil {
			return file, nil
		}
	}
	return file, err
}

func parseAs(script string, language syntax.LangVariant) (*syntax.File, error) {
	source := &waryReader{Reader: strings.NewReader(script), began: time.Now()}
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(source, "")
	if source.refusal != nil {
		return nil, source.refusal
	}
	return file, err
}

// waryReader stops a parser that has gone too deep, or on too long. The parser
// recurses without a limit, and a full stack cannot be recovered from; but it
// reads a little at a time, and each read can see how deep its caller is.
type waryReader struct {
	io.Reader
	began   time.Time
	refusal error
}

func (r *waryReader) Read(buffer []byte) (int, error) {
	const mostFrames, longest = 4000, 3 * time.Second
	switch {
	case runtime.Callers(mostFrames, make([]uintptr, 1)) > 0:
		r.refusal = errors.New("it is nested too deep")
	case time.Since(r.began) > longest:
		r.refusal = errors.New("it takes too long to read")
	default:
		return r.Reader.Read(buffer)
	}
	return 0, r.refusal
}
