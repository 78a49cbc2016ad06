package document

import (
	"strings"

	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/ids"
	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

const artifactPrefix = "art_"

// Artifact is the content identifier of a normalised document.
func Artifact(doc *jsontree.Value) string {
	return artifactPrefix + ids.Hex(blanked(doc, "integrity", true).Canonical())
}

// blanked empties the hash and signature inside the member that holds a seal,
// since a seal cannot cover itself.
func blanked(doc *jsontree.Value, holder string, insertSignature bool) *jsontree.Value {
	if !doc.Has(holder) {
		return doc
	}
	doc = doc.With(jsontree.NewText(""), holder, "hash")
	if insertSignature || doc.Has(holder, "signature") {
		doc = doc.With(jsontree.NewText(""), holder, "signature")
	}
	return doc
}

// Hash is what integrity.hash must be for a document with this art_.
func Hash(artifact string) string {
	return ids.HashPrefix + strings.TrimPrefix(artifact, artifactPrefix)
}

// CheckSeal refuses a document or folder that has changed since it was sealed.
func (d *Document) CheckSeal() *fault.Error {
	declared := d.Root.Get("integrity", "hash").Str()
	switch {
	case declared == "" || declared == Hash(d.Artifact):
		return nil
	case d.Folder:
		return fault.New(fault.Blocked, "integrity: declared hash does not match the directory hash (SPEC-2.0 §9.3)").
			Try("something under .jos/ changed after the folder was sealed; if that was meant, run `jos seal` on it again")
	case d.Form == formShort && declared == ids.Hash(blanked(d.written, "sig", false).Canonical()):
		return nil
	case d.Form == formFirst && !d.Root.Has("integrity", "signature") && declared == ids.Hash(blanked(d.Root, "integrity", false).Canonical()):
		return nil
	}
	return SealBroken()
}

// SealBroken is the refusal of a document whose hash is not the declared one.
func SealBroken() *fault.Error {
	return fault.New(fault.Blocked, "integrity: declared hash does not match the computed hash").
		Try("the document changed after it was sealed; if that was meant, run `jos seal` on it again")
}
