package feed

import (
	"path/filepath"

	"github.com/jos-workstation/jos/kernel"
	"github.com/jos-workstation/jos/tui/internal/ui"
)

// edits tells when the document on screen breaks, and when it is mended.
type edits struct {
	// document was last seen with this source, and was invalid or not.
	document, source string
	invalid          bool
}

func (e *edits) check(f *Feeds, scene Scene) {
	document := scene.Subject.Document
	if document != e.document {
		e.document, e.source, e.invalid = document, scene.Source, scene.Subject.Run == "" && scene.Err != nil
	}
	if scene.Source == e.source || scene.Source == "" { // an editor may empty the file before it writes
		return
	}
	validation, err := f.seat.Documents.Validate(document, kernel.PlanOptions{})
	invalid, name := err == nil && !validation.Valid, filepath.Base(document)
	switch {
	case invalid && !e.invalid:
		f.send(ui.Notice{Err: kernel.Errorf(kernel.CodeInvalid, "%s is no longer valid", name).Try("%s edits it", f.editKey)})
	case e.invalid && !invalid:
		f.send(ui.Notice{Text: "The document is valid again"})
	}
	e.source, e.invalid = scene.Source, invalid
}
