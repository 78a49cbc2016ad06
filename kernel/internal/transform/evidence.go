package transform

import (
	"crypto/ed25519"
	"fmt"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jos-workstation/jos/kernel/internal/fault"
	"github.com/jos-workstation/jos/kernel/internal/ids"
	"github.com/jos-workstation/jos/sandbox"
)

const (
	format = 1
	domain = "jos evidence 1\n"
)

// Evidence is all that is needed to check one transform, anywhere and later.
type Evidence struct {
	Format    int    `json:"jos_evidence"`
	Run       string `json:"run"`
	Step      string `json:"step"`
	Operation string `json:"operation"`
	Worker    Worker `json:"worker"`

	InputHash  string `json:"input_hash"`
	OutputHash string `json:"output_hash"`
	// Output is the file that was written, if one was.
	Output string        `json:"output,omitempty"`
	Proof  sandbox.Proof `json:"proof"`
	// Input is as it was read.
	Input []byte `json:"input"`

	Key       string `json:"key"`
	Signature string `json:"signature"`
}

// Worker is the code that ran, and the hash of the binary that held it.
type Worker struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

// Subject is what the proof must have been made for.
func (e Evidence) Subject() string {
	return fmt.Sprint("transform ", e.Run, " ", e.Operation, " ", e.InputHash, " ", e.Worker.Name, " ", e.Worker.Hash)
}

// signed is the domain and the file's canonical JSON with no signature.
func signed(source []byte) ([]byte, error) {
	var members map[string]jsontext.Value
	err := json.Unmarshal(source, &members)
	delete(members, "signature")
	message, _ := json.Marshal(members) // they were just read
	canonical := jsontext.Value(message)
	if err == nil {
		err = canonical.Canonicalize()
	}
	return append([]byte(domain), canonical...), err
}

// Sign returns the evidence's file.
func (e Evidence) Sign(key ed25519.PrivateKey) ([]byte, error) {
	e.Format, e.Key = format, ids.Key(ed25519.PublicKey(key[ed25519.SeedSize:]))
	source, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		source, err = signed(source)
	}
	if err != nil {
		return nil, err
	}
	e.Signature = ids.Sign(key, source)
	source, err = json.Marshal(e, jsontext.AllowInvalidUTF8(true), jsontext.Multiline(true))
	return append(source, '\n'), err
}

// Finding is the outcome of checking evidence. Whether to trust its Signer is the caller's to say.
type Finding struct {
	OK         bool   `json:"ok"`
	Run        string `json:"run"`
	Operation  string `json:"operation"`
	Worker     Worker `json:"worker"`
	InputHash  string `json:"input_hash"`
	OutputHash string `json:"output_hash"`
	Output     string `json:"output,omitempty"`
	Signer     string `json:"signer"`
	Reason     string `json:"reason,omitempty"`
	Detail     string `json:"detail,omitempty"`
}

// Verify checks evidence, and computes its result anew. The error is for a file that is none, or is of a newer format.
func Verify(source []byte) (Finding, error) {
	var e Evidence
	malformed := json.Unmarshal(source, &e, json.RejectUnknownMembers(true))
	switch {
	case e.Format > format:
		return Finding{}, fault.New(fault.Unexecutable, "the evidence has format %d, and this jos reads up to %d", e.Format, format).Try("upgrade jos")
	case e.Format != format && e.Operation == "":
		return Finding{}, fault.New(fault.Invalid, "that is not the evidence of a transform").Try("name the file that `jos transform` printed, or its run")
	}
	f := Finding{Run: e.Run, Operation: e.Operation, Worker: e.Worker, InputHash: e.InputHash, OutputHash: e.OutputHash, Output: e.Output, Signer: e.Key}
	message, err := signed(source)
	operation, known := Find(e.Operation)
	switch unproved := e.Proof.Check(e.Subject(), true); {
	case malformed != nil || err != nil || e.Format != format || !ids.Signed(e.Key, e.Signature, message):
		f.Reason, f.Detail = "bad_signature", "it is not as it was signed"
	case !known:
		f.Reason, f.Detail = "unknown_operation", fmt.Sprintf("there is no operation %.40q", e.Operation)
	case e.Worker.Name != operation.Worker || !regexp.MustCompile(`^sha256:[0-9a-f]{64}$`).MatchString(e.Worker.Hash):
		f.Reason, f.Detail = "wrong_worker", e.Operation+" is done by "+operation.Worker+", in a binary named by its hash"
	case len(e.Input) > MaxBytes || ids.Hash(e.Input) != e.InputHash:
		f.Reason, f.Detail = "input_mismatch", "its input does not have the hash that it gives"
	case unproved != nil:
		f.Reason, f.Detail = "bad_proof", "its proof does not hold: "+unproved.Error()
	case ids.Hash(operation.Apply(e.Input)) != e.OutputHash:
		f.Reason, f.Detail = "wrong_result", "its output is not what "+e.Operation+" makes of its input"
	default:
		f.OK = true
	}
	return f, nil
}
