package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jos-workstation/jos/kernel/internal/fault"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 64

// Parse reads one JSON value under the format's rules: UTF-8 with no byte
// order mark, no repeated or forbidden name, at most MaxDepth levels, and only
// numbers that survive the canonical form.
func Parse(source []byte) (*Value, *fault.Problem) {
	if problem := checkEncoding(source); problem != nil {
		return nil, problem
	}
	p := parser{decoder: jsontext.NewDecoder(bytes.NewBuffer(source)), cursor: newCursor(source)}
	value, problem := p.value(1)
	if problem != nil {
		return nil, problem
	}
	end := int(p.decoder.InputOffset())
	if rest := bytes.TrimLeft(source[end:], " \t\r\n"); len(rest) > 0 {
		return nil, diagnose(source, len(source)-len(rest), "there is more text after the closing bracket")
	}
	return value, nil
}

type parser struct {
	decoder *jsontext.Decoder
	cursor  cursor
}

// token reads the next token, and returns a Value that holds only its position.
func (p *parser) token() (jsontext.Token, *Value, *fault.Problem) {
	source := p.cursor.source
	start := int(p.decoder.InputOffset())
	start = len(source) - len(bytes.TrimLeft(source[start:], " \t\r\n,:"))
	token, err := p.decoder.ReadToken()
	if err != nil {
		return token, nil, p.syntaxProblem(err)
	}
	line, column := p.cursor.advance(start)
	return token, &Value{Line: line, Column: column}, nil
}

func (p *parser) value(depth int) (*Value, *fault.Problem) {
	token, v, problem := p.token()
	if problem != nil {
		return nil, problem
	}
	switch token.Kind() {
	case '{', '[':
		if depth > MaxDepth {
			return nil, tooDeep(v)
		}
		if token.Kind() == '[' {
			return v, p.items(v, depth)
		}
		return v, p.members(v, depth)
	case '"':
		v.Kind, v.Text = String, token.String()
	case '0':
		number, err := ParseNumber(token.String())
		if err != nil {
			return nil, new(v.Problem(string(p.decoder.StackPointer()), err.Error(), numberHint))
		}
		v.Kind, v.Number = Number, number
	case 't', 'f':
		v.Kind, v.Bool = Bool, token.Bool()
	default:
		v.Kind = Null
	}
	return v, nil
}

func (p *parser) items(array *Value, depth int) *fault.Problem {
	array.Kind = Array
	for p.decoder.PeekKind() != ']' {
		item, problem := p.value(depth + 1)
		if problem != nil {
			return problem
		}
		array.Items = append(array.Items, item)
	}
	_, _, problem := p.token()
	return problem
}

func (p *parser) members(object *Value, depth int) *fault.Problem {
	object.Kind = Object
	for p.decoder.PeekKind() != '}' {
		token, at, problem := p.token()
		if problem != nil {
			return problem
		}
		name := token.String()
		if name == forbiddenName {
			return forbidden(at, string(p.decoder.StackPointer()))
		}
		value, problem := p.value(depth + 1)
		if problem != nil {
			return problem
		}
		value.Line, value.Column = at.Line, at.Column
		object.Members = append(object.Members, Member{name, value})
	}
	_, _, problem := p.token()
	return problem
}

func (p *parser) syntaxProblem(err error) *fault.Problem {
	source := p.cursor.source
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return problemAt(source, len(source), "document is not valid JSON: it ends too early", "close each quote, { and [ that is still open")
	case !ok:
		return problemAt(source, 0, "document is empty", "`jos init NAME` writes one to start from")
	case errors.Is(err, jsontext.ErrDuplicateName):
		problem := problemAt(source, int(syntax.ByteOffset), duplicateMessage(syntax.JSONPointer.LastToken()), duplicateHint)
		problem.Pointer = string(syntax.JSONPointer.Parent())
		return problem
	}
	return diagnose(source, int(syntax.ByteOffset), syntax.Err.Error())
}

// forbiddenName would change an object's prototype in a JavaScript reader, so
// the format refuses it everywhere.
const forbiddenName = "__proto__"

const duplicateHint = "keep one of the two; readers disagree on which would win"

func duplicateMessage(name string) string { return fmt.Sprintf("duplicate key %q", name) }

func forbidden(at *Value, pointer string) *fault.Problem {
	return new(at.Problem(pointer, "the name "+forbiddenName+" is forbidden", "choose another name"))
}

func tooDeep(at *Value) *fault.Problem {
	return new(at.Problem("", fmt.Sprintf("nesting is deeper than %d levels", MaxDepth), "move the inner part to a document of its own"))
}

// cursor turns growing byte offsets into lines and columns in one pass.
type cursor struct {
	source       []byte
	offset       int
	line, column int32
}

func newCursor(source []byte) cursor { return cursor{source: source, line: 1, column: 1} }

func (c *cursor) advance(to int) (line, column int32) {
	for ; c.offset < to; c.offset++ {
		switch b := c.source[c.offset]; {
		case b == '\n':
			c.line, c.column = c.line+1, 1
		case utf8.RuneStart(b):
			c.column++
		}
	}
	return c.line, c.column
}

func problemAt(source []byte, offset int, message, hint string) *fault.Problem {
	c := newCursor(source)
	line, column := c.advance(min(offset, len(source)))
	return &fault.Problem{Line: int(line), Column: int(column), Message: message, Hint: hint}
}
