package kernel

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/document"
	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/jsontree"
	"github.com/jos-workstation/jos/kernel/internal/plan"
	"github.com/jos-workstation/jos/kernel/internal/record"
)

// DefaultStepSeconds limits a step for which no document sets a time.
const DefaultStepSeconds = 3600

// PlanOptions is what a caller adds to a document. The zero value is fine.
type PlanOptions struct {
	// Flow picks a flow other than main.
	Flow string
	// Input is the run's input, and With the slots of a template, as JSON text.
	Input, With string
	// Env names variables that every step sees besides those that it declares.
	Env []string
	// StepSeconds replaces [DefaultStepSeconds].
	StepSeconds float64
	// Libraries are folders in which `use` looks, after the .jos/ folders.
	Libraries []string
	// UserManifest is the path of a manifest that, if it exists, applies above all others.
	UserManifest string
}

// Plan is all that a run will do. It needs none of its documents any more.
type Plan struct{ plan *plan.Plan }

// IsDocument reports whether a file is named as a document.
func IsDocument(name string) bool { return document.HasExtension(name) }

// Load reads and resolves the document at path, a file or a folder with a
// .jos/manifest.jos. A valid document that cannot run here still gives a Plan,
// whose run ends at once with a receipt that says why.
func Load(path string, options PlanOptions) (*Plan, error) {
	doc, invalid := load(path)
	if invalid != nil {
		return nil, invalid
	}
	p, invalid := build(doc, options)
	if invalid != nil {
		return nil, invalid
	}
	return &Plan{p}, nil
}

func load(path string) (*document.Document, *Error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return &document.Document{Path: path}, fault.From(err)
	}
	return document.Load(absolute)
}

func build(doc *document.Document, options PlanOptions) (*plan.Plan, *Error) {
	input, badInput := parseOption("--input", options.Input)
	with, badWith := parseOption("--with", options.With)
	switch {
	case badInput != nil || badWith != nil:
		return nil, cmp.Or(badInput, badWith)
	case with != nil && !with.Is(jsontree.Object):
		return nil, fault.New(fault.Usage, "--with must be a JSON object").Try(`name each slot: --with '{"name": "value"}'`)
	case with != nil && document.Kind(doc.Root) != "template":
		return nil, fault.New(fault.Usage, "--with fills a template's slots, and this document is of kind %s", document.Kind(doc.Root)).Try("--input gives any document its input")
	}
	libraries := make([]string, len(options.Libraries))
	for i, library := range options.Libraries {
		libraries[i], _ = filepath.Abs(library) // the Stat that follows fails too
		if info, err := os.Stat(libraries[i]); err != nil || !info.IsDir() {
			return nil, fault.New(fault.Invalid, "--library %s: there is no such folder", library).Try("name a folder of .jos documents")
		}
	}
	p, invalid := plan.Build(doc, plan.Options{
		Flow: options.Flow, Input: input, With: with, Env: options.Env, Libraries: libraries,
		StepSeconds: cmp.Or(options.StepSeconds, DefaultStepSeconds), UserManifest: options.UserManifest,
	})
	if invalid != nil {
		invalid.InputVersion = doc.InputVersion
	}
	return p, invalid
}

func parseOption(flag, text string) (*jsontree.Value, *Error) {
	if text == "" {
		return nil, nil
	}
	if len(text) > document.MaxBytes {
		return nil, fault.New(fault.Usage, "%s is larger than 1 MiB", flag).Try("put the data in a file, and pass its name")
	}
	value, problem := jsontree.Parse([]byte(text))
	if problem != nil {
		cause := strings.TrimPrefix(strings.TrimPrefix(problem.Message, "document is not valid JSON: "), "document ")
		return nil, fault.New(fault.Usage, "%s is not valid JSON at %d:%d: %s", flag, problem.Line, problem.Column, cause).
			Try(`plain text needs quotes of its own: %s '"text"'`, flag)
	}
	return value, nil
}

// State is the run as it would begin, with every step pending.
func (p *Plan) State() State { return (&Run{record: record.Preview(p.plan)}).State() }
