// Package transform is the function engine: a fixed list of operations on bytes,
// each run by a confined worker, and the evidence that one leaves.
package transform

import (
	"bytes"
	"io"
	"slices"
)

// MaxBytes bounds an input, and so an output.
const MaxBytes = 1 << 20

// Operation is one that a caller can name. It can name nothing else about the worker.
type Operation struct {
	Name, Worker string
	Apply        func(input []byte) []byte
}

// Operations lists them. Stored evidence is checked against this, so none may ever change.
func Operations() []Operation {
	return []Operation{
		{"uppercase_ascii", "jos-case-1", shift('a', 'A')},
		{"lowercase_ascii", "jos-case-1", shift('A', 'a')},
		{"reverse_bytes", "jos-reverse-1", func(input []byte) []byte {
			output := bytes.Clone(input)
			slices.Reverse(output)
			return output
		}},
	}
}

// Find is the operation of a name.
func Find(name string) (Operation, bool) {
	for _, operation := range Operations() {
		if operation.Name == name {
			return operation, true
		}
	}
	return Operation{}, false
}

// Names lists those of all.
func Names() (names []string) {
	for _, operation := range Operations() {
		names = append(names, operation.Name)
	}
	return names
}

func shift(from, to byte) func([]byte) []byte {
	const letters = 26
	return func(input []byte) []byte {
		output := bytes.Clone(input)
		for i, b := range output {
			if b-from < letters {
				output[i] = b - from + to
			}
		}
		return output
	}
}

// Work is the body of a worker. It reports whether it has done its job.
func Work(name string, stdin io.Reader, stdout io.Writer) bool {
	operation, known := Find(name)
	input, err := io.ReadAll(io.LimitReader(stdin, MaxBytes+1))
	if !known || err != nil || len(input) > MaxBytes {
		return false
	}
	_, err = stdout.Write(operation.Apply(input))
	return err == nil
}
