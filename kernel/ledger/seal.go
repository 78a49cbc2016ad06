package ledger

import (
	"crypto/ed25519"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/jos-workstation/jos/kernel/internal/ids"
	"github.com/jos-workstation/jos/kernel/internal/jsontree"
)

const sealFormat = 1

// Seal is the signed statement that a ledger ends at a given entry.
type Seal struct {
	Format     int    `json:"format"`
	Run        string `json:"run"`
	Head       string `json:"head"`
	Count      int    `json:"count"`
	Artifact   string `json:"artifact"`
	Capability string `json:"capability"`
	Runtime    string `json:"runtime"`
	// Key is the signer's public key, as [KeyText] writes it.
	Key       string `json:"key"`
	Signature string `json:"signature"`
}

// KeyText is a public key as seals name it: "ed25519:" and its bytes in base64.
func KeyText(key ed25519.PublicKey) string { return ids.Key(key) }

// ParseKey reads a key that [KeyText] wrote.
func ParseKey(text string) (key ed25519.PublicKey, ok bool) { return ids.ParseKey(text) }

// sign returns the seal's file. The signature is over the canonical seal with
// an empty signature.
func (s Seal) sign(key ed25519.PrivateKey) []byte {
	public := ed25519.PublicKey(key[ed25519.SeedSize:])
	tree := jsontree.NewObject().With(jsontree.NewNumber(sealFormat), "format").With(jsontree.NewNumber(float64(s.Count)), "count")
	for name, text := range map[string]string{
		"run": s.Run, "head": s.Head, "artifact": s.Artifact, "capability": s.Capability,
		"runtime": ids.Stable("rt", public), "key": ids.Key(public), "signature": "",
	} {
		tree = tree.With(jsontree.NewText(text), name)
	}
	return append(tree.With(jsontree.NewText(ids.Sign(key, tree.Canonical())), "signature").Canonical(), '\n')
}

// checkSeal reads a seal's file, and checks that it is signed and ends at last.
func checkSeal(source []byte, last Entry) (Seal, *Break) {
	var seal Seal
	tree, problem := jsontree.Parse(source)
	if format := tree.Get("format"); format.Is(jsontree.Number) && format.Number > sealFormat {
		return seal, &Break{last.Seq, "newer_format", fmt.Sprintf("the seal has format %v, from a newer jos: upgrade to check it", format.Number)}
	}
	if problem != nil || json.Unmarshal(source, &seal) != nil {
		return seal, &Break{last.Seq, "bad_seal", "its seal cannot be read"}
	}
	switch {
	case !ids.Signed(seal.Key, seal.Signature, tree.With(jsontree.NewText(""), "signature").Canonical()):
		return seal, &Break{last.Seq, "bad_signature", "the signature on its seal is wrong"}
	case seal.Head != last.Hash || seal.Count != last.Seq || seal.Run != last.Run:
		return seal, &Break{last.Seq, "seal_mismatch", fmt.Sprintf("it is not the entry that was sealed (the seal counts %d): the ledger was rewritten", seal.Count)}
	}
	return seal, nil
}
